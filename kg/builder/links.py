"""Finds the formulas that state an entry, its symbol, their equivalents and parts, and what their letters mean.

Most formulas on a page are conditions, examples or steps of a proof. So a formula is taken only from the opening of an
entry, outside conditional clauses, and from a sentence that states the entry.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from formulas.errors import FormulaError
from formulas.notation import parse_formula, read_span, to_latex
from formulas.tree import SYMBOL_OPS, Node
from kg.builder.headings import is_law
from kg.builder.outline import Entry
from kg.builder.sentences import FORMULA, Sentence
from kg.checks.algebra import compare

OPENING_SENTENCES = 8
# A dictionary's entry is this short, and all of it is statement.
SHORT_ENTRY = 4
MAX_FORMS = 4
MAX_NODES = 120
# In letters and numbers.
SMALLEST_PART = 4

_RELATIONS = {"eq", "equiv", "approx", "le", "lt", "chain", "reaction", "iff", "propto"}
_PROCEDURE = re.compile(r"(?i)(?:算法|方法|测试|筛|algorithm|method)$")
_BRACKETS = re.compile(r"\s*[(（][^()（）]*[)）]")
_CONDITION = re.compile(
    r"^\W*(?:且|并且|并|而|再|又|那么)?\s*(?:设|假设|假定|若|如果|对于?|当|令|记(?![作为做])|给定|给出|考虑|已知|其中|式中|这里|取|由于|因为|只要|不妨|任|在|集合)"
    r"|给[出定]|任取|(?i:\b(?:let|if|when|whenever|where|suppose|assume|assuming|for|with|since|consider)\b|^given)"
)
_CONCLUSION = re.compile(r"(?i)(?:[有则]|成立|定义为|如下|\b(?:then|is|have|by|as|holds))[\s:：，,]*$")
_QUALIFIES = re.compile(r"\s*(?:的|时|且|是|成立时|[，,]\s*(?:则|那么|就|(?i:then)))")
_OF_THE_FORM = re.compile(r"形如\s*$")
_EXAMPLE = re.compile(
    r"(?i)例如|比如|举例|譬如|为例|前几|前 ?\ufffc ?[个项]|特别地|复杂度|for example|for instance|e\.g\.|in particular"
)
_STATES = re.compile(
    r"(?i)(?:定义为|定义如下|公式|表达式|表示为|递推|方程式|写作|\bdefined (?:as|by)|\bgiven by|formula|equation"
    r"|(?:expressed|written)(?: \w+ly)? as|states that)[^，,。；;\ufffc]{0,12}[，,]?\s*$"
)
_DEFINED_AS = re.compile(r"(?i)(?:定义|公式|表达式|方程式|\bdefine|\bformula|\bgiven by)[^，,。；;\ufffc]{0,8}$")
_DEFINES = re.compile(r"(?i)定义(?!域)|[又也亦]称|称[为作]|\bdefine|\bcalled\b")
# Between a name and the formula that follows it, and the reverse.
_THEN_STATES = r"\s*\ufffc?\s*(?:的?(?:计算|递推|通项)?(?:公式|表达式|定义)|(?:就|被|可以?)?定义|[是指]+形如|满足(?:如下|以下|下列|递推)|is defined|is given by|states)[^，,。；;\ufffc]{0,14}$"
_THEN_NAMES = r"[\s，,]*(?:的\w{1,6}\s*)?[，,]?\s*(?:这?就是|即为|被?称为|称作|叫做|(?:which )?is (?:called|known as))"
_RESTATES = re.compile(
    r"(?i)(?:(?P<surely>等价于|等价地|[写化]成|[写化]作|变形[为得]|equivalently|rewritten as)|即|或者?|\bor)[\s,，:：]*$"
)
_DENOTES = re.compile(
    r"(?i)(?:记作|记为|记做|符号[为是]|(?:denoted|represented)(?: by| as)?(?: the \w+(?: letter)?)?)[\s:：]*$"
)
_DENOTES_AROUND = re.compile(r"用(?:符号|希腊字母|字母)?\s*$"), re.compile(r"\s*来?表示")
_MEANS = re.compile(
    r"\s*(?:(?:表示|代表|是|为)\s*([\u4e00-\u9fff]{1,10})(?=[，,。．.；;、)）]|$)"
    r"|(?:is|denotes|represents) the ((?:[a-z-]+ ?){1,5}?)(?=[,.;(]| and\b|$))"
)
_WHERE = re.compile(r"(?i)其中|式中|这里|\b(?:where|here)\b")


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
    stated = list({form.tree: (form, restated) for form, restated in _stating_forms(entry)}.values())[:MAX_FORMS]
    symbol = next(_symbols(entry), None)
    if not stated:
        return Links(symbol.latex if symbol else "")
    main = stated[0][0]
    links = Links(main.latex, symbols=dict(_meanings(entry, [form.tree for form, _ in stated])))
    written = {
        form.tree: form for sentence in entry.sentences for maths in sentence.formulas for form in _forms(maths.latex)
    }
    for form, restated in stated[1:]:
        (links.equivalents if _is_equivalent(main.tree, form.tree, restated) else links.others).append(form.latex)
    taken = {form.tree for form, _ in stated}
    rearranged = (form for tree, form in written.items() if tree not in taken and _is_statement(tree))
    links.equivalents += [form.latex for form in rearranged if _is_equivalent(main.tree, form.tree, False)][:MAX_FORMS]
    links.parts = _parts(main.tree, written, symbol)
    return links


def _forms(latex: str) -> Iterator[Form]:
    reading = read_span(latex)
    for statement in reading.statements if reading.parsed else ():
        source = " ".join(statement.latex.split())
        try:
            yield Form(source, parse_formula(source))
        except FormulaError:
            continue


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


def _stating_forms(entry: Entry) -> Iterator[tuple[Form, bool]]:
    """Those of the first sentence that has any, and their restatements; each with whether it is called equivalent."""
    is_found = was_last = False
    previous = ""
    for number, sentence in enumerate(entry.statement[:OPENING_SENTENCES]):
        found: list[tuple[Form, bool]] = []
        for before, maths, after in sentence.places():
            lead = before if before.strip() else previous
            restated = _RESTATES.search(lead) if was_last or found else None
            if not _is_aside(lead, after) and (restated or (not is_found and _states(entry, number, lead, after))):
                forms = (form for form in _forms(maths.latex) if _is_statement(form.tree))
                found += [(form, bool(restated and restated["surely"])) for form in forms]
        yield from found
        was_last, previous = bool(found), sentence.text
        is_found |= was_last


def _is_aside(before: str, after: str) -> bool:
    """Whether a formula is a condition, a piece of notation or an example."""
    clause = re.split(r"[，,；;]", before.rstrip("，, \n"))[-1]
    is_condition = any(map(_CONDITION.search, (clause, clause.rpartition(FORMULA)[2]))) and not _CONCLUSION.search(
        clause
    )
    return bool(
        _EXAMPLE.search(before) or is_condition or (_QUALIFIES.match(after) and not _OF_THE_FORM.search(before))
    )


def _states(entry: Entry, number: int, before: str, after: str) -> bool:
    name = "|".join(map(re.escape, entry.names))
    before = _BRACKETS.sub("", before)
    if re.match(rf"(?i){_THEN_NAMES}(?:[^，,。]{{0,12}}[的 ]|\s*)(?:{name})(?![\w])", after):
        return True
    if re.search(rf"(?i)(?:{name}){_THEN_STATES}", before) or (
        number < 3 and entry.is_named_in(before) and _STATES.search(before)
    ):
        return True
    if _DEFINES.search(before + after) and not entry.is_named_in(before + after):
        return False
    if is_law(entry.names[0]):
        return True
    return number < 2 and (_is_short(entry) or (not entry.is_minor and bool(_DEFINED_AS.search(before))))


def _is_short(entry: Entry) -> bool:
    return len(entry.sentences) <= SHORT_ENTRY and not entry.is_minor


def _symbols(entry: Entry) -> Iterator[Form]:
    for sentence in entry.statement[:OPENING_SENTENCES]:
        for before, maths, after in sentence.places():
            if _DENOTES.search(before) or (_DENOTES_AROUND[0].search(before) and _DENOTES_AROUND[1].match(after)):
                if _is_about(entry, sentence, before):
                    yield from (form for form in _forms(maths.latex) if _is_telling_symbol(form.tree))


def _is_about(entry: Entry, sentence: Sentence, before: str) -> bool:
    is_opening = sentence is entry.statement[0] and _is_short(entry) and not re.search("称|叫|called", before)
    named = [clause for clause in re.split("[，,；;]", _BRACKETS.sub("", before)) if clause.strip()][-2:]
    return is_opening or any(_ends_in_name(entry, clause) for clause in named)


def _ends_in_name(entry: Entry, clause: str) -> bool:
    names = "|".join(map(re.escape, entry.names))
    return bool(re.search(rf"(?i)(?:^|[\s的为作做称叫])(?:{names})[\s」”]*(?:$|[通一常可也记用]| is )", clause))


def _is_telling_symbol(tree: Node) -> bool:
    """A lone Latin letter would match in every document."""
    return tree.op not in _RELATIONS and _size(tree) < 12 and (bool(tree.children) or not tree.name.isascii())


def _is_equivalent(main: Node, form: Node, restated: bool) -> bool:
    if not restated and (form.op != main.op or _letters(form) != _letters(main) or _is_identity(form)):
        return False
    verdict, _ = compare(main, form)
    return verdict == "passed" or (restated and verdict == "undecided")


def _is_identity(tree: Node) -> bool:
    """Sampling finds any two identities equivalent."""
    return compare(parse_formula("x=x"), tree)[0] == "passed"


def _is_telling_part(node: Node) -> bool:
    leaves = [part for part in node.walk() if not part.children and part.name != "1"]
    return node.op not in SYMBOL_OPS and len(leaves) >= SMALLEST_PART and len(_letters(node)) > 1


def _parts(main: Node, written: dict[Node, Form], symbol: Form | None) -> list[str]:
    """The subexpressions that the entry also writes on their own."""
    inside = {node: None for child in main.children for node in child.walk() if node.op not in _RELATIONS}
    parts = [
        node for node in inside if (node in written and _is_telling_part(node)) or (symbol and node == symbol.tree)
    ]
    return [written[node].latex if node in written else to_latex(node) for node in parts[:2]]


def _meanings(entry: Entry, trees: list[Node]) -> Iterator[tuple[str, str]]:
    used = {node for tree in trees for node in tree.walk() if _size(node) <= 4}
    for sentence in reversed(entry.statement[: OPENING_SENTENCES + 2]):
        for before, maths, after in sentence.places():
            if (
                (meaning := _MEANS.match(after))
                and _WHERE.search(before)
                and before.rstrip()[-1:] not in (FORMULA, "和", "与", "、")
            ):
                forms = (form for form in _forms(maths.latex) if form.tree in used and "|" not in form.latex)
                yield from ((form.latex, (meaning[1] or meaning[2]).strip()) for form in forms)
