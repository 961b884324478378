"""Filters, differences and the verdict. All of it is pure: the verdict is byte equality, and a diff only explains."""
