"""Any accepted source as LaTeX that a renderer takes."""

from formulas.notation.mathml import is_mathml, mathml_to_latex


def display_latex(source: str) -> str:
    return mathml_to_latex(source) if is_mathml(source) else source
