"""The private copy of the project, in which a run plays.

`scope` says what a case needs copied, `plan` lists the copy's files, and `copy` makes them and puts back what a run
changed.
"""
