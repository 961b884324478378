"""Code that runs inside the program under test, before the program's own. It imports nothing of the harness."""
