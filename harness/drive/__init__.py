"""From one implementation of one case to a transcript. Nothing here sees a golden.

It all runs in a worker: a single-threaded process whose descendants belong to the current run.
"""
