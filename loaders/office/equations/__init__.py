"""The equations of Office files as LaTeX: MathType objects, Office Math, EQ fields, and the text typed between them."""
