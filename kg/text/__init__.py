"""Prose to terms."""
