"""Whose turn it is, by the real clock or the pinned one."""
