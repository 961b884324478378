"""Frozen records and errors that the stages share. Nothing here does I/O."""
