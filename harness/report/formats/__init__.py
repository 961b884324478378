"""The reports that are files or are read by other tools: a module for each format."""
