"""The published score on examples worked from its definitions, and the order that the default score gives."""

from collections import Counter
from math import log

import pytest

from formulas.matching.pairs import similarity
from formulas.matching.similarity.scoring import published
from formulas.notation import parse_formula
from formulas.tree import branch, leaf

BETAS = (0.6, 0.25, 0.15)

# Query, formula, the leaves and operators of each common subtree, and the Mark-and-Cross credit of all their leaves.
WORKED = [
    # The same tree: 3 leaves under + and ×.
    ("ab+c", "ab+c", [(3, 2)], 3),
    # Each symbol is renamed consistently, for 0.9 a leaf.
    ("ab+c", "xy+z", [(3, 2)], 2.7),
    # a comes first, as the most frequent, and takes x twice. b keeps its name.
    ("ab+a", "xb+x", [(3, 2)], 2.8),
    # a takes a under ×, so it cannot take y under + as well.
    ("ab+a", "ab+y", [(3, 2)], 2),
    # a takes x twice and crosses it out, which leaves nothing for b.
    ("ab+a", "xx+x", [(3, 2)], 1.8),
    # A part of a longer formula.
    ("a+b", "y=a+b+c", [(2, 1)], 2),
    # The tops differ, so the sum and the power are two subtrees.
    ("(a+b+c)x^2", r"\sin(a+b+c)=x^2", [(3, 1), (2, 1)], 5),
    # There are four common subtrees, and K is 3.
    (r"(a+b+c)x^2\sin t\cos t", r"a+b+c=x^2=\sin t=\cos t", [(3, 1), (2, 1), (1, 1)], 6),
    # A variable is not a number: the power keeps its base alone.
    ("x^n+y", "x^2+y", [(2, 2)], 2),
]


def count(tree):
    leaves = sum(not node.children for node in tree.walk())
    return leaves, len(list(tree.walk())) - leaves


@pytest.mark.parametrize("alpha", [0, 0.4, 0.5])
@pytest.mark.parametrize(("query", "source", "subtrees", "credit"), WORKED)
def test_the_published_score(query, source, subtrees, credit, alpha):
    query, tree = parse_formula(query), parse_formula(source)
    leaves, operators = count(query)
    gamma = sum(BETAS[i] * (alpha * inner + (1 - alpha) * outer) for i, (outer, inner) in enumerate(subtrees))
    structure = gamma / (leaves + operators if alpha else leaves)
    symbols = 1 / (1 + (1 - credit / leaves) ** 2)
    expected = structure * symbols / (structure + symbols) * (0.95 + 0.05 / log(1 + count(tree)[0]))
    assert similarity(query, tree, published(alpha, BETAS, theta=0.05)) == pytest.approx(expected, abs=1e-8)


def paths(node, above=()):
    if not node.children:
        return Counter([(*above, node.key)])
    return sum((paths(child, (*above, node.op)) for child in node.children), Counter())


@pytest.mark.parametrize("scoring", [{}, {"scoring": published()}])
def test_equal_paths_do_not_make_equal_trees(scoring):
    query, other = parse_formula("ab+cxyz"), parse_formula("abc+xyz")
    assert paths(query) == paths(other)
    assert similarity(query, other, **scoring) < similarity(query, query, **scoring)


# A query, then formulas from the most like it to the least.
ORDERS = [
    ("a^2+b^2=c^2", "c^2=b^2+a^2", "a^2+b^2=r^2", "x^2+y^2=r^2", "a^2+b^2", "x+y=r", r"\sin t"),
    ("a^2+b^2=c^2", "AB^2+BC^2=AC^2", "AB+BC=AC"),
    ("(1+1/n)^n", "(1+1/x)^x", "(1+1/x)^y", "(1+x)^y"),
    ("E=mc^2", "E=mc^2", "E_0=mc^2", "y=ax^2", "y=ax"),
    (r"n\log n", r"n\log n", r"T=n\log n", r"T=n\log n+an+b", "nm"),
    ("?a^2+?a", "(2x)^2+2x", "(2x)^2+y", "y=x"),
    ("?a^2+?a", "x^2+x", "x^2+y", "x^3+y"),
    (r"\ce{CO2}", r"\ce{CO2}", r"\ce{C + O2 -> CO2}", "x_2"),
    (r"\alpha", r"\alpha", r"\alpha+1", r"\beta+1"),
]


@pytest.mark.parametrize("row", ORDERS)
def test_closer_formulas_score_higher(row):
    query, *others = map(parse_formula, row)
    scores = [similarity(query, tree) for tree in others]
    assert scores == sorted(set(scores), reverse=True)
    assert 0 <= scores[-1] < scores[0] <= 1


def tokens(text):
    return branch("tokens", [leaf("text", token) for token in text.split()])


def test_an_unparsed_formula_is_found_by_its_tokens():
    query, unparsed = parse_formula(r"\lambda+\mu\sin 37"), tokens("λ + μ sin 37 ^ ^ +")
    assert similarity(query, unparsed) > 0.15
    assert (
        similarity(query, unparsed) > similarity(query, tokens("λ + x ^ ^")) > similarity(query, tokens("y ^ ^")) == 0
    )


def test_a_run_of_tokens_counts_for_more_than_the_same_tokens_shuffled():
    query = tokens("a ^ ^ b + c")
    assert 1 == similarity(query, query) > similarity(query, tokens("z a ^ ^ b + c"))
    assert similarity(query, tokens("z a ^ ^ b + c")) > similarity(query, tokens("z c b ^ a + ^"))
