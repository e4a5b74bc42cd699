"""Structural similarity: the widest common subtrees of two formulas, and the formulas most like a query."""
