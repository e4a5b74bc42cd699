"""Composes queries from the files in `queries/`, and runs them with the extension functions."""
