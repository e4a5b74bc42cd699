"""Substances and reactions: telling them from algebra, and reading them."""
