"""`run`, `list` and `review`: choosing cases, playing them in parallel, and playing them again."""
