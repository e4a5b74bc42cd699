"""Turns an encyclopedia into entries, by rules that prefer missing a fact to stating a wrong one."""
