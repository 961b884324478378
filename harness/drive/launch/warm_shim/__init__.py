"""The folder that goes first on the PYTHONPATH of a warm interpreter."""
