"""From the rows of a search to hits that a person can read."""
