"""Formats that are text with markup, one module each."""
