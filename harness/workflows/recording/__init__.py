"""`record`: from what a person plays to a case and its golden."""
