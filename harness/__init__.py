"""Golden-transcript tests for interactive terminal programs."""
