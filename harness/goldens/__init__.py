"""The only code that reads, writes or deletes a golden."""
