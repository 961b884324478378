"""A person at the keyboard, whose keys become steps."""
