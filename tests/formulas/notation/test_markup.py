"""MathML in, and LaTeX out."""

import pytest
from math_core import LatexToMathML

from formulas.errors import FormulaError
from formulas.notation import display_latex, mathml_to_latex, parse_formula, to_latex

MATHML = [
    ("<mfrac><mi>a</mi><msqrt><mi>b</mi><mo>&minus;</mo><mn>1</mn></msqrt></mfrac>", r"\frac{a}{\sqrt{b-1}}"),
    ("<mi>sin</mi><mo>&ApplyFunction;</mo><msup><mi>&theta;</mi><mn>2</mn></msup>", r"\sin\theta^2"),
    ("<mi>s</mi><mi>i</mi><mi>n</mi>", "s*i*n"),
    ("<mi>f</mi><mfenced><mi>x</mi><mi>y</mi></mfenced>", "f(x,y)"),
    ("<mroot><mi>x</mi><mn>3</mn></mroot>", r"\sqrt[3]{x}"),
    ("<mover><mrow><mi>A</mi><mi>B</mi></mrow><mo>→</mo></mover>", r"\vec{AB}"),
    ("<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><msub><mi>a</mi><mi>i</mi></msub>", r"\sum_i^na_i"),
    ('<mo>(</mo><mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac><mo>)</mo>', r"\binom nk"),
    ("<mmultiscripts><mi>U</mi><mprescripts/><mn>92</mn><mn>238</mn></mmultiscripts>", r"\ce{^{238}_{92}U}"),
    (
        "<mtext>Pb(</mtext><msub><mrow><msub><mtext>NO</mtext><mn>3</mn></msub><mo>)</mo></mrow><mn>2</mn></msub>",
        "Pb(NO3)2",
    ),
    (
        "<mo>{</mo><mtable><mtr><mtd><mi>x</mi><mo>=</mo><mn>1</mn></mtd></mtr><mtr><mtd><mi>y</mi></mtd></mtr></mtable>",
        r"\begin{cases}x=1\\y\end{cases}",
    ),
    ("<semantics><msub><mi>F</mi><mtext>浮</mtext></msub><annotation>other</annotation></semantics>", "F_浮"),
]
PRINTED = {
    "x=(-b±sqrt(b^2-4*a*c))/(2*a)": r"x=\frac{-b\pm\sqrt{b^{2}-4a c}}{2a}",
    "a>b≥0": r"a>b\ge 0",
    "2H2+O2=2H2O": r"\ce{2H2 + O2 -> 2H2O}",
    "f^-1(x)": "f^{-1}(x)",
}
DISPLAYED = {
    "E_{k1}": "E_{k1}",
    "y'_{j}{}^{o}G": "y'_{j}{}^{o}G",
    "v=sqrt(2*g*h)": r"v=\sqrt{2\cdot g\cdot h}",
    "b^(1+2)+a^-1>2^10": "b^{1+2}+a^{-1}>2^{10}",
    r"x\textless{}1&lt;y": "x<1<y",
    "alnx": r"a\ln x",
    "F_浮": r"F_{\text{浮}}",
    "v=0.6 m/s": r"v=0.6\,\mathrm{m}/\mathrm{s}",
    r"\ce{Fe^3+ <=> Fe(OH)3 v}": r"\mathrm{Fe}^{3+}\rightleftharpoons\mathrm{Fe}(\mathrm{OH})_{3}\downarrow",
    r"\ce{C ->[点燃] CO2}": r"\mathrm{C}\overset{\text{点燃}}{\longrightarrow}\mathrm{CO}_{2}",
    r"\Spec(A)\leqslant{a\over b}": r"\operatorname{Spec}(A)\leqslant{\frac{a}{b}}",
}


def render(latex):
    return LatexToMathML().convert_with_local_state(latex, displaystyle=False)


@pytest.mark.parametrize(("markup", "latex"), MATHML)
def test_mathml_gives_the_tree_of_its_latex(markup, latex):
    prefixed = "<m:math>" + markup.replace("<", "<m:").replace("<m:/", "</m:") + "</m:math>"
    assert parse_formula(f"<math>{markup}</math>") == parse_formula(prefixed) == parse_formula(latex)
    assert "<merror" not in render(mathml_to_latex(prefixed))


def test_deep_mathml_is_refused():
    with pytest.raises(FormulaError, match="nested"):
        parse_formula("<math>" + "<mrow>" * 5000)


@pytest.mark.parametrize(("source", "latex"), PRINTED.items())
def test_trees_print_readably(source, latex):
    assert to_latex(parse_formula(source)) == latex


@pytest.mark.parametrize(("source", "latex"), DISPLAYED.items())
def test_display_keeps_the_written_order(source, latex):
    assert display_latex(source) == latex
    assert render(latex)


@pytest.mark.parametrize("source", ["", r"\frac{a}{", "(" * 200, "(" * 40 + "x" + ")" * 40, "[0,1)" * 60, "%&#\\"])
def test_anything_can_be_displayed(source):
    assert render(display_latex(source))
