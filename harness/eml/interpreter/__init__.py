"""The interpreter: compiles the tree to closures. It never sees the projection."""
