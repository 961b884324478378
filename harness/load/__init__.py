"""From YAML files to fully resolved cases, with the place of every fault."""
