"""Worksheets: chosen problems, for the printer or as a file."""
