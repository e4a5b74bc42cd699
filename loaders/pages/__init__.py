"""Formats that place glyphs on pages."""
