"""`mend`: fits cases to changed prompts, and moves the goldens of renamed cases."""
