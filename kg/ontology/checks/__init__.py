"""Proves about the ontology what a program can prove, and lists what it cannot decide."""
