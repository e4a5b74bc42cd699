"""Slides: what their shapes hold, and in which order a person reads them."""
