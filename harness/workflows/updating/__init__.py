"""When an output may become a golden. Every command that writes one follows these rules."""
