"""An entry's formulas or symbol, their equivalents and parts, and what their letters mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from formulas.characters import HAN
from formulas.errors import FormulaError
from formulas.notation import parse_formula, read_span
from formulas.tree import SYMBOL_OPS, Node
from kg.ontology.builder.outline import Entry
from kg.ontology.builder.sentences import FORMULA
from kg.ontology.builder.stating import OPENING_SENTENCES, denotes, is_aside, restates, spots_in, states
from kg.ontology.checks.algebra import compare

MAX_FORMS = 4
MAX_NODES = 120
# In letters and numbers.
SMALLEST_PART = 4
# Sampling takes some milliseconds a pair.
MAX_COMPARED = 20

_RELATIONS = {"eq", "equiv", "approx", "le", "lt", "chain", "reaction", "iff", "propto"}
_PROCEDURE = re.compile(r"(?i)(?:算法|方法|测试|筛|algorithm|method)$")
_MEANS = re.compile(
    rf"\s*(?:(?:表示|代表|是|为)\s*([{HAN}]{{1,10}})(?=[，,。．.；;、)）(（]|$)"
    r"|(?:is|denotes|represents) (?:the|its) ([a-z-]+(?: [a-z-]+){0,4}?)(?=[,.;]| \(| and\b|$))"
)
_WHERE = re.compile(r"(?i)其中|式中|这里|\b(?:where|here)\b")
_LISTED = re.compile(rf"{FORMULA}\s*(?:[和与、,，]|and)?\s*$")


class Form(NamedTuple):
    latex: str
    tree: Node


@dataclass
class Links:
    main: str = ""
    equivalents: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    # The meaning of each symbol.
    symbols: dict[str, str] = field(default_factory=dict)


def links_of(entry: Entry) -> Links:
    if _PROCEDURE.search(entry.names[0]):
        return Links()
    stated = list({form.tree: (form, surely) for form, surely in _stated(entry)}.values())[:MAX_FORMS]
    denoting = (form for spot in spots_in(entry) if denotes(entry, spot) for form in _forms(spot.latex))
    symbol = next((form for form in denoting if _is_telling_symbol(form.tree)), None)
    if not stated:
        return Links(symbol.latex if symbol else "")
    main, taken = stated[0][0], [form.tree for form, _ in stated]
    links = Links(main.latex, symbols=_meanings(entry, taken))
    for form, surely in stated[1:]:
        (links.equivalents if _is_equivalent(main.tree, form.tree, surely) else links.others).append(form.latex)
    written = {form.tree: form for line in entry.sentences for latex in line.formulas for form in _forms(latex)}
    alike = [form for tree, form in written.items() if tree not in taken and _is_alike(main.tree, tree)]
    links.equivalents += [form.latex for form in alike[:MAX_COMPARED] if _is_equivalent(main.tree, form.tree, False)]
    # A part is telling if the entry also writes it on its own.
    inside = dict.fromkeys(node for child in main.tree.children for node in child.walk() if node in written)
    links.parts = [written[node].latex for node in inside if _is_telling_part(node) or (symbol and node == symbol.tree)]
    return links


def _stated(entry: Entry) -> Iterator[tuple[Form, bool]]:
    """The first form, those listed with it, and restatements; each with whether it is called equivalent."""
    last = None
    for spot in spots_in(entry):
        is_restated, surely = restates(spot)
        is_restated &= last is not None and 0 <= spot.number - last.number <= 1
        is_listed = last is not None and last.sentence is spot.sentence and bool(_LISTED.search(spot.before))
        if is_aside(spot) or not (is_restated or is_listed or (last is None and states(entry, spot))):
            continue
        for form in _forms(spot.latex):
            if _is_statement(form.tree):
                yield form, is_restated and surely
                last = spot


@lru_cache(maxsize=1 << 12)
def _forms(latex: str) -> list[Form]:
    reading = read_span(latex)
    sources = [" ".join(statement.latex.split()) for statement in reading.statements] if reading.parsed else []
    try:
        return [Form(source, parse_formula(source)) for source in sources]
    except FormulaError:
        return []


def _size(tree: Node) -> int:
    return sum(1 for _ in tree.walk())


def _letters(tree: Node) -> set[str]:
    return {node.name for node in tree.walk() if node.op == "var"}


def _is_statement(tree: Node) -> bool:
    """A general relation, unlike n≥1, x=0 or a worked sum."""
    if tree.op not in _RELATIONS or not 5 <= _size(tree) <= MAX_NODES:
        return False
    if tree.op in ("le", "lt", "chain"):
        return _size(tree) >= 10 and any(node.op in ("add", "mul", "pow") for node in tree.walk())
    return tree.op == "reaction" or len(_letters(tree)) > 1 or (bool(_letters(tree)) and _size(tree) >= 9)


def _is_telling_symbol(tree: Node) -> bool:
    """A lone Latin letter would match in every document."""
    return tree.op not in _RELATIONS and _size(tree) < 12 and (bool(tree.children) or not tree.name.isascii())


def _is_telling_part(node: Node) -> bool:
    leaves = [part for part in node.walk() if not part.children and part.name != "1"]
    return node.op not in (*SYMBOL_OPS, *_RELATIONS) and len(leaves) >= SMALLEST_PART and len(_letters(node)) > 1


def _is_alike(main: Node, form: Node) -> bool:
    return form.op == main.op and _letters(form) == _letters(main) and _is_statement(form)


def _is_equivalent(main: Node, form: Node, surely: bool) -> bool:
    if surely:
        return compare(main, form)[0] != "failed"
    # Sampling finds any two identities equivalent, so they are left out.
    return _is_alike(main, form) and compare(main, form)[0] == "passed" != compare(parse_formula("x=x"), form)[0]


def _meanings(entry: Entry, trees: list[Node]) -> dict[str, str]:
    used = {node for tree in trees for node in tree.walk() if _size(node) <= 4}
    meanings: dict[str, str] = {}
    for spot in spots_in(entry):
        meaning = _MEANS.match(spot.after) if spot.number < OPENING_SENTENCES + 2 else None
        if meaning and _WHERE.search(spot.before) and not _LISTED.search(spot.before):
            for form in _forms(spot.latex):
                if form.tree in used and "|" not in form.latex:
                    meanings.setdefault(form.latex, meaning[1] or meaning[2])
    return meanings
