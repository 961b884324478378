"""One run of one program: the player, the senders, and the words for its failures."""
