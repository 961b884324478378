"""`run` and `list`: choosing cases, playing them in parallel, and watching for changes."""
