"""Results as styled lines of text, and the console that prints them."""
