"""`--update` and `review`: when an output may become a golden."""
