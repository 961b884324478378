"""What surrounds a running program, whichever back end runs it: imports, the recursion limit, crashes."""
