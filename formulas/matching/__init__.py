"""How alike are two formulas, and which of many match one? See docs/matching.md."""
