"""Renders results for people and for other tools. A program's output stays text in every format."""
