"""The ontology: reading its files, reasoning over it, checking it, and building entries from an encyclopedia."""
