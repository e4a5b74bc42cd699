"""Maths spans as documents hold them: sentences, several statements, and damage."""

import pytest

from formulas.notation import parse_formula, read_span

# The span, the LaTeX of its statements, and its prose.
SPANS = [
    ("x", ["x"], []),
    ("由题意得v=at，所以t=2 s", ["v=at", "t=2 s"], ["由题意得", "所以"]),
    ("a＞0，b＞0", ["a＞0", "b＞0"], []),
    (r"\because AB=AC\therefore\angle B=\angle C.", ["AB=AC", r"\angle B=\angle C"], []),
    (r"y=\sqrt{x}(x\ge0)", [r"y=\sqrt{x}", r"x\ge0"], []),
    ("(2)求f(x)的最小值(其中x>0)", ["f(x)", "x>0"], ["求", "的最小值", "其中"]),
    (r"a=1\text{ for all }x\tag{3}", ["a=1", "x"], ["for all"]),
    (r"\text{当}x>0\text{时}", ["x>0"], ["当", "时"]),
    (r"\mathrm{a=1,b=2}", ["a=1", "b=2"], []),
    (r"\begin{aligned}a&=b+c\\&=d\\e&=f\end{aligned}", ["a =b+c =d", "e =f"], []),
    (r"b=\frac{a^2}{4}\quad(1)", [r"b=\frac{a^2}{4}"], []),
    (r"PA\perp 平面ABC", [r"PA\perp 平面ABC"], ["平面"]),
    ("速度为20千米/时", ["20"], ["速度为", "千米/时"]),
    (r"1000\times7=", [r"1000\times7= \square"], []),
    (r"A\cap", [r"A\cap \square"], []),
    (r"X\xrightarrow[b]{a}", [r"X\xrightarrow[b]{a} \square"], []),
    ("3+4=?", [r"3+4=\square"], []),
    ("x是多少？", ["x"], ["是多少"]),
    ("勾股定理", [], ["勾股定理"]),
]
# A damaged span and a formula that must still be found in it.
DAMAGED = [
    (r"v=\frac{s}{t", "v"),
    ("a^2+b^2=c^2)", "a^2+b^2=c^2"),
    ("x+y+", "x+y"),
    (r"F=ma=\frac{*}/+", "F=ma"),
    (r"E=mc^2，(a+*b", "E=mc^2"),
]


@pytest.mark.parametrize(("source", "statements", "words"), SPANS)
def test_statements_and_words(source, statements, words):
    reading = read_span(source)
    assert (reading.parsed, reading.fault) == (True, "")
    assert [statement.latex for statement in reading.statements] == statements
    assert [source[start:end] for start, end in reading.words] == words
    assert all(parse_formula(statement.latex) == statement.tree for statement in reading.statements)


@pytest.mark.parametrize(
    "source", [r"\begin{cases}a^2+b^2=c^2, & \text{若}x>0\\y=1\end{cases}", r"C=90^\circ\Rightarrow a^2+b^2=c^2"]
)
def test_equations_within_cases_and_implications_are_subtrees(source):
    (statement,) = read_span(source).statements
    assert parse_formula("a^2+b^2=c^2") in statement.tree.walk()


@pytest.mark.parametrize(("source", "kept"), DAMAGED)
def test_recovery_keeps_the_readable_parts(source, kept):
    reading = read_span(source)
    assert not reading.parsed
    assert reading.fault
    assert any(parse_formula(kept) in statement.tree.walk() for statement in reading.statements)


def test_what_cannot_be_read_keeps_its_tokens():
    (statement,) = read_span("a+*b").statements
    assert (statement.parsed, statement.latex, statement.tree.op) == (False, "a+*b", "tokens")
    assert [token.name for token in statement.tree.children] == ["a", "+", "ast", "b"]
