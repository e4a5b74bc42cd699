"""Splits a query into formulas and prose.

The loaders find the formulas, just as they do in a document. A few typed words are no running text, though: whatever
stands between them and has a sign of maths is meant as a formula, so it is taken whole, and a fault in it is an error.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from formulas.characters import HAN, HAN_CHARACTER, has_han
from formulas.errors import FormulaError
from formulas.notation import parse_formula, read_span, to_latex
from formulas.tree import Node
from kg.text.words import STOP_WORDS
from loaders.documents.markdown import read_text
from loaders.model import Paragraph

# With more Chinese characters than this (an English word counts as two), a query is a pasted problem, and its faulty
# formulas are read as a document's are.
SENTENCE_LENGTH = 16

# What takes the place of words, since the formula reader ends a statement there.
_BREAK = "；"

# A query with none of these is read as it stands, since the marks of Markdown also occur in bare LaTeX.
_MARKUP = re.compile(r"\$|\\[(\[]|</\w|/>|<img\b|!\[|&#?\w+;")
_WORD = re.compile(
    r"(?<![\\\w?])(?:[A-Za-z]-(?=[a-z]{4}))?[A-Za-zÀ-ÖØ-öø-ž]{2,}(?:(?:['’]|-(?=[A-Za-z]{3}))[A-Za-z]*)*"
    r"(?:(?<=[a-z]{4})\d+)?(?![\w(²³])",
    re.ASCII,
)
# F=ma v=at is two formulas, though a space inside one means nothing.
_BETWEEN_FORMULAS = re.compile(r"((?<![^\s；])[^\s=\\]+=[^\s=\\]*[\w)²³]) (?=\s*[\w(][^\s=]*=[^\s=])")
_SIGNS = "=+-−*/^_<>≤≥≠≈×·÷±→⇌√∠△⊥∥∈|\\＝＋＜＞∫∑"
_FUNCTIONS = re.compile(r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|lg|exp|sqrt|lim|pi|mod|d[xyzt]")
_SENTENCE_END = re.compile(rf"(?:(?<=[{HAN}；])|(?<=[A-Za-z]{{3}}))\s*[?？!！]+(?=\s|$|[{HAN}])")
# Between words, a hyphen is a minus only beside a small letter: x-y, but not A-B or 2019-2020.
_MATHS = re.compile(
    rf"[a-zα-ω] ?-|- ?[a-zα-ω(]|[{re.escape(_SIGNS.replace('-', ''))}²³⁰-₉{{]"
    rf"|\w\(|\d[A-Za-z]|[A-Za-z] ?\d|\b(?:{_FUNCTIONS.pattern}) \w|\w!|\?\w"
)


class Formula(NamedTuple):
    latex: str
    tree: Node


# A formula, with where it starts and ends.
Placed = tuple[Formula, int, int]


class Parts(NamedTuple):
    formulas: list[Formula]
    prose: str


def split_query(text: str, forgives: Callable[[str], bool]) -> Parts:
    """Raises FormulaError for a faulty formula, unless it stands in a sentence or `forgives` says so."""
    # Dollars inside \ce are its own.
    is_marked_up = _MARKUP.search(text) and not (text.startswith("\\") and "\\ce{" in text)
    stretches = list(_stretches(read_text(text), ("markup",))) if is_marked_up else [(text, False)]
    masks = [stretch if is_formula else _without_words(stretch) for stretch, is_formula in stretches]
    prose = "".join(mask for mask, (_, is_formula) in zip(masks, stretches, strict=True) if not is_formula)
    words = len(HAN_CHARACTER.findall(text)) + 2 * prose.count(_BREAK)
    if words > SENTENCE_LENGTH and not _is_one_formula(text):
        return split_paragraphs(read_text(text))
    is_alone = len(stretches) == 1 and not words
    found: list[tuple[str, list[Placed]]] = []
    for (stretch, is_formula), masked in zip(stretches, masks, strict=True):
        is_maths = is_formula or _MATHS.search(masked) or (is_alone and "-" in masked)
        try:
            placed = list(_read_strictly(masked)) if is_maths else []
        except FormulaError as error:
            if not forgives(masked):
                raise FormulaError(error.fault, stretch, error.position) from None
            placed = _read_forgivingly(masked)
        if not (is_formula or is_alone):
            placed = [(formula, start, end) for formula, start, end in placed if _MATHS.search(masked, start, end)]
        found.append((stretch, placed))
    return _parts(found, keeps_symbols=is_alone and len(found[0][1]) == 1)


def split_paragraphs(paragraphs: Iterable[Paragraph]) -> Parts:
    """Of a stored or pasted problem, by the spans that the loaders found in it."""
    stretches = _stretches(paragraphs, ("markup", "prose"))
    found = [(stretch, _read_forgivingly(stretch) if is_formula else []) for stretch, is_formula in stretches]
    return _parts(found, keeps_symbols=False)


def _is_one_formula(text: str) -> bool:
    """Long LaTeX has many names and words of its own, and is still no sentence."""
    reading = read_span(text)
    return "\\" in text and reading.parsed and not reading.words


def _stretches(paragraphs: Iterable[Paragraph], origins: tuple[str, ...]) -> Iterator[tuple[str, bool]]:
    """The text in order, without delimiters, and whether each stretch is a span of one of these origins."""
    for number, paragraph in enumerate(paragraphs):
        text, done = paragraph.text, 0
        if number:
            yield "\n", False
        for start, end, origin in paragraph.formulas:
            if origin in origins:
                if before := text[done:start].strip("$"):
                    yield before, False
                yield text[start:end], True
                done = end
        if rest := text[done:].strip("$"):
            yield rest, False


def _parts(found: list[tuple[str, list[Placed]]], keeps_symbols: bool) -> Parts:
    """Among words, a lone letter or number is a word too, as in α粒子 and 2016年, unless `keeps_symbols`."""
    formulas: list[Formula] = []
    prose: list[str] = []
    for stretch, placed in found:
        done = 0
        for formula, start, end in placed:
            if formula.tree.children or keeps_symbols:
                formulas.append(formula)
                names = [node.name for node in formula.tree.walk() if len(HAN_CHARACTER.findall(node.name)) > 1]
                prose += [stretch[done:start], "|".join(["", *names, ""])]
                done = end
        prose.append(stretch[done:])
    return Parts(list(dict.fromkeys(formulas)), re.sub(r"\\[A-Za-z]+", " ", "".join(prose)))


def _read_forgivingly(source: str) -> list[Placed]:
    return [(Formula(found.latex, found.tree), found.start, found.end) for found in read_span(source).statements]


def _without_words(text: str) -> str:
    """English words, blanked so that offsets stay. A run of letters beside a sign, or in braces, is maths."""

    def blank(word: re.Match[str]) -> str:
        before, after = text[: word.start()], text[word.end() :]
        neighbours = before.rstrip()[-1:] + after.lstrip()[:1]
        if word[0].lower() in STOP_WORDS and len(word[0]) > 2 and word[0][1:].islower():
            neighbours = before[-1:] + after[:1]
        is_maths = (
            any(mark in _SIGNS for mark in neighbours)
            or before.count("{") > before.count("}")
            or _FUNCTIONS.fullmatch(word[0])
            or (len(word[0]) == 2 and word[0].lower() not in STOP_WORDS)
        )
        return word[0] if is_maths else _BREAK.ljust(len(word[0]))

    masked = _SENTENCE_END.sub(lambda mark: _BREAK.ljust(len(mark[0])), _WORD.sub(blank, text))
    return _BETWEEN_FORMULAS.sub(rf"\1{_BREAK}", masked)


def _read_strictly(source: str) -> Iterator[Placed]:
    if not read_span(source).statements and "?" not in source:
        return
    whole = parse_formula(source)
    for tree in sorted(whole.children if whole.op == "list" else [whole], key=lambda node: node.start):
        start, end = tree.start, tree.end
        candidates = [source.strip()] if tree is whole and not has_han(source) and _BREAK not in source else []
        latex = next((s for s in [*candidates, source[start:end]] if _reads_as(s, tree)), None) or to_latex(tree)
        yield Formula(latex, tree), start, end


def _reads_as(latex: str, tree: Node) -> bool:
    try:
        return parse_formula(latex) == tree
    except FormulaError:
        return False
