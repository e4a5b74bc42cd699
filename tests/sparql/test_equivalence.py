"""A formula is found however it is rearranged, and a concept by any member of its family."""

import pytest

from formulas.equivalence.families import FAMILIES
from formulas.patterns import read_form
from sparql.engine.running import select

BANK = {
    "itself": "已知$x^2=4y$。",
    "moved": "已知抛物线$y=\\frac{x^2}{4}$的焦点和准线。",
    "renamed": "已知$u^2=4w$。",
    "other number": "已知抛物线$x^2=5y$的焦点和准线。",
    "chain": "可得$4y-x^2=0=z$。",
    "ellipse": "曲线$5x^2+9y^2-45=0$的焦点与顶点。",
    "ohm": "电阻两端的电压与电流满足$\\frac{IR}{U}=1$。",
}


@pytest.fixture(scope="module")
def bank(store_of):
    return store_of(dict(list(BANK.items())[:3]), dict(list(BANK.items())[3:]))


@pytest.mark.parametrize("mode", ["ranked", "formula"])
def test_a_rearrangement_comes_after_the_formula_and_before_look_alikes(bank, mode):
    hits = bank.result("x^2=4y", mode=mode, language="en")["hits"]
    assert [hit["id"] for hit in hits[:2]] == ["itself", "moved"]
    assert hits[0]["score"] > hits[1]["score"] > hits[2]["score"]
    reasons = {hit["id"]: hit["reasons"] for hit in hits}
    assert "has a rearrangement of the formula: $y=\\frac{x^2}{4}$" in reasons["moved"]
    assert "has a rearrangement of the formula: $4y-x^2=0=z$" in reasons["chain"]


def test_sfe_finds_no_rearrangement(bank):
    assert "moved" not in bank.ids("x^2=4y", mode="sfe")


@pytest.mark.parametrize(
    ("concept", "id", "reason"),
    [
        ("欧姆定律", "ohm", "用到欧姆定律的变形式：$\\frac{IR}{U}=1$"),
        ("椭圆", "ellipse", "有椭圆这一类的方程：$5x^2+9y^2-45=0$"),
    ],
)
def test_a_concept_is_found_by_a_rearrangement_or_by_its_family(bank, concept, id, reason):
    hit = bank.result(concept)["hits"][0]
    assert hit["id"] == id
    assert reason in hit["reasons"]


@pytest.mark.parametrize(
    ("formula", "concept"),
    [("IR/U=1", "欧姆定律"), ("7x^2=14-2y^2", "椭圆"), ("2y^2-7x^2=14", "双曲线"), ("x(x-7)=11", "一元二次方程")],
)
def test_a_formula_means_its_law_or_its_family(bank, formula, concept):
    assert bank.result(formula)["concepts"][0]["name"] == concept


def test_the_ontology_has_the_standard_form_of_every_family(bank):
    forms = set(map(read_form, bank.generation.forms.latex))
    assert [name for name, family in FAMILIES.items() if read_form(family.standard) not in forms] == []


def test_classes_are_triples_that_agree_with_the_functions(bank):
    query = """PREFIX gg: <urn:gougu:ns#> SELECT ?id WHERE {
      BIND(gg:class_of("4y=x^2") AS ?class)
      ?formula gg:equivalence_class ?class ; gg:latex ?latex .
      ?document gg:id ?id ; gg:has_paragraph/gg:has_formula ?formula
      FILTER(gg:equivalent(?latex, "x^2/y=4") && !gg:equivalent(?latex, "x^2=5y"))
    } ORDER BY ?id"""
    assert [row["id"] for row in select(bank.generation, query)] == ["itself", "moved"]
