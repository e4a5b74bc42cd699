"""How a query is read."""

import json
import random

import pytest

from formulas.errors import FormulaError, GouguError
from formulas.notation import parse_formula, read_span
from kg.text.words import Segmenter
from sparql.question.understanding import MAX_QUERY_LENGTH, understand

NAMES = {
    "law_of_cosines": [
        "余弦定理",
        "餘弦定理",
        "余玄定理",
        "COSINE RULE",
        "cosines law",
        "用到余弦定理的题目",
        " 余 弦 定 理",
    ],
    "ohms_law": ["Ohm's law", "ohms law", "OHM’S LAW", "Ｏｈｍ's law", "What is Ohm's law?", "欧姆定律的应用"],
    "pythagorean_theorem": ["畢達哥拉斯定理", "勾股定里", "Pythagorean theorum", "勾股定律"],
    "velocity_time_graph": ["v-t图像"],
}
SPLITS = [
    ("斜面F=ma", ["F=ma"], ["斜面"]),
    ("incline F = m a", ["F=ma"], ["incline"]),
    ("F=ma v=at", ["F=ma", "v=at"], []),
    ("$F=ma$ 和 \\(v=at\\)", ["F=ma", "v=at"], ["和"]),
    ("sin A cos B", ["\\sin A\\cos B"], []),
    ("?a^2+?b^2", ["?a^2+?b^2"], []),
    ("F浮=ρ液gV排", ["F_{浮}=\\rho_{液}gV_{排}"], []),
    ("<math><mi>U</mi><mo>=</mo><mi>I</mi><mi>R</mi></math>", ["U=IR"], []),
    ("\\mathfrak{P}", ["\\mathfrak{P}"], []),
    ("S=a<sup>2</sup>", ["S=a^2"], []),
    ("因式分解 (a+b)(a-b)", ["(a+b)(a-b)"], ["因式分解"]),
    ("A-B", ["A-B"], []),
    ("route A-B in 2019-2020", [], ["route", "2019", "2020"]),
    ("chapter12", [], ["chapter12"]),
    ("a pen costs $3 and a ruler costs $2", [], ["pen", "cost", "ruler"]),
]


@pytest.mark.parametrize(("query", "concept"), [(query, name) for name, queries in NAMES.items() for query in queries])
def test_names_as_people_type_them(sample, query, concept):
    question = understand(sample.generation, query)
    assert [mention.iri for mention in question.named] == [f"urn:gougu:concept:{concept}"]
    assert not question.formulas
    assert not question.words


def test_real_words_are_not_taken_for_a_slip(sample):
    assert not understand(sample.generation, "正切定理").corrected


@pytest.mark.parametrize(("query", "formulas", "words"), SPLITS)
def test_words_and_formulas_are_told_apart(sample, query, formulas, words):
    question = understand(sample.generation, query)
    assert {formula.tree for formula in question.formulas} == set(map(parse_formula, formulas))
    assert all(parse_formula(formula.latex) == formula.tree for formula in question.formulas)
    assert question.terms == words


@pytest.mark.parametrize(
    "text",
    [
        "S=a<sup>2</sup>",
        r"$x+1 \text{ if $y>0$}$",
        "route A-B in 2019-2020",
        "2019-2020学年，一辆汽车沿公路A-B行驶，已知v=at且s=vt/2，求它在第3秒末的速度。",
    ],
)
def test_a_query_and_a_document_hold_the_same_formulas(sample, gougu, tmp_path, text):
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    [document] = json.loads(gougu("extract", tmp_path / "a.md", "--json").stdout)
    spans = [formula["latex"] for paragraph in document["paragraphs"] for formula in paragraph["formulas"]]
    stored = {statement.tree for span in spans for statement in read_span(span).statements}
    assert {formula.tree for formula in understand(sample.generation, text).formulas} == stored


def test_a_faulty_formula_is_pointed_at_unless_it_is_in_a_pasted_problem(sample):
    with pytest.raises(FormulaError, match="never closed"):
        understand(sample.generation, r"速度 v=\frac{s}{t")
    pasted = understand(
        sample.generation, r"一辆汽车在平直的公路上匀速行驶，已知 $v=\frac{s}{t$，且 $F=ma$，求它的速度。"
    )
    assert parse_formula("F=ma") in [formula.tree for formula in pasted.formulas]


@pytest.mark.parametrize(
    ("query", "cause"), [(" ", "empty"), ("a" * (MAX_QUERY_LENGTH + 1), "longer than")], ids=["empty", "long"]
)
def test_refusals(sample, query, cause):
    with pytest.raises(GouguError, match=cause):
        understand(sample.generation, query)


def test_any_text_is_answered_or_refused_and_stays_text(sample):
    pieces = [
        '"',
        "\\",
        "\\u0022",
        "}",
        "{",
        "#",
        "\n",
        "\0",
        "\ud800",
        "$",
        "{{end}}",
        " DROP ",
        "勾股定理",
        "a",
        "=",
        "^",
        "?",
        "(",
        "2",
    ]
    chance = random.Random(1)
    answered = 0
    for _ in range(300):
        query = "".join(chance.choices(pieces, k=chance.randint(1, 7)))
        try:
            sample.result(query, mode=chance.choice(["ranked", "paper", "sfe", "formula", "keyword"]), source=(query,))
            answered += 1
        except GouguError:
            pass
    assert answered > 100


def test_a_short_text_is_cut_alike_with_few_terms_and_with_all(sample):
    terms, chance = list(sample.generation.lexicon.terms), random.Random(5)
    whole = Segmenter(terms)
    whole.prepare()
    for _ in range(25):
        text = "".join(term + chance.choice(["", " ", "的", "s ", "-"]) for term in chance.sample(terms, 6))
        assert Segmenter(terms).cut(text) == whole.cut(text), text
