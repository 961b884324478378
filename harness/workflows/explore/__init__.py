"""`explore`: plays generated sessions, and reports the disagreements, crashes and hangs that they bring out."""
