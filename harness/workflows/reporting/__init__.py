"""`report` and `show`, and the files that a run leaves for them."""
