"""Tokens to the canonical tree."""
