"""Frozen records and errors that the stages share. Nothing here opens a file or starts a process."""
