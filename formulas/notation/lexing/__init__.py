"""Source text to tokens, and the tokens of each statement with their brackets paired."""
