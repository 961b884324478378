"""What exists before the program does: its folders, its environment and its pins."""
