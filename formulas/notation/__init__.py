"""What does this formula say? LaTeX, typed maths, MathML and chemistry, read into one tree and written back."""

from formulas.notation.display import display_latex
from formulas.notation.lexing.cursor import MAX_DEPTH, MAX_LENGTH
from formulas.notation.mathml import mathml_to_latex
from formulas.notation.reading import Reading, Statement, parse_formula, read_span, to_latex

__all__ = [
    "MAX_DEPTH",
    "MAX_LENGTH",
    "Reading",
    "Statement",
    "display_latex",
    "mathml_to_latex",
    "parse_formula",
    "read_span",
    "to_latex",
]
