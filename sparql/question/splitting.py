"""Splits what a user typed into formulas and prose. Nothing need mark where one ends and the other starts."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from formulas.characters import HAN, HAN_CHARACTER, has_han
from formulas.errors import FormulaError
from formulas.notation import mathml_to_latex, parse_formula, read_span, to_latex
from formulas.tree import Node
from kg.text.words import STOP_WORDS

# With more Chinese characters than this (an English word counts as two), a query is a pasted problem, and its faulty
# formulas are read as a document's are.
SENTENCE_LENGTH = 16

# What takes the place of words, since the formula reader ends a statement there.
_BREAK = "；"

_MARKED = re.compile(
    r"(?P<mathml><(?:\w+:)?math\b.*?</(?:\w+:)?math>)|\$\$(.+?)\$\$|(?<!\\)\$(.+?)(?<!\\)\$(?!\d)|\\\((.+?)\\\)|\\\[(.+?)\\\]",
    re.DOTALL,
)
_IMAGE = re.compile(r"!\[[^\]]*\]\([^)]*\)")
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
_MATHS = re.compile(
    rf"[{re.escape(_SIGNS)}²³⁰-₉{{]|\w\(|\d[A-Za-z]|[A-Za-z] ?\d|\b(?:{_FUNCTIONS.pattern}) \w|\w!|\?\w"
)


class Formula(NamedTuple):
    latex: str
    tree: Node


class Parts(NamedTuple):
    formulas: list[Formula]
    prose: str


def split_query(text: str, forgives: Callable[[str], bool]) -> Parts:
    """Raises FormulaError for a faulty formula, unless it stands in a sentence or `forgives` says so."""
    text = _IMAGE.sub(" ", text).strip()
    formulas: list[Formula] = []
    prose: list[str] = []
    stretches = [(stretch, is_marked) for stretch, is_marked in _stretches(text) if stretch]
    masks = [stretch if is_marked else _without_words(stretch) for stretch, is_marked in stretches]
    words = len(HAN_CHARACTER.findall(text)) + 2 * sum(masked.count(_BREAK) for masked in masks)
    for (stretch, is_marked), masked in zip(stretches, masks, strict=True):
        done = 0
        if is_marked or _MATHS.search(masked):
            try:
                found = list(_read_strictly(masked))
            except FormulaError as error:
                if words <= SENTENCE_LENGTH and not forgives(masked):
                    raise FormulaError(error.fault, stretch, error.position) from None
                found = [(Formula(s.latex, s.tree), s.start, s.end) for s in read_span(masked).statements]
            for formula, start, end in found:
                # Among words, a lone letter or number is a word too: α粒子, 2016年.
                if formula.tree.children or (len(stretches) == len(found) == 1 and not words):
                    formulas.append(formula)
                    names = [node.name for node in formula.tree.walk() if len(HAN_CHARACTER.findall(node.name)) > 1]
                    prose += [stretch[done:start], "|".join(["", *names, ""])]
                    done = end
        prose.append(stretch[done:])
    return Parts(list(dict.fromkeys(formulas)), re.sub(r"\\[A-Za-z]+", " ", "".join(prose)))


def _stretches(text: str) -> Iterator[tuple[str, bool]]:
    """The text in order, and whether each stretch was marked as maths."""
    if "\\ce{" in text and text.lstrip().startswith("\\"):
        yield text, False  # dollars inside \ce are its own
        return
    done = 0
    for found in _MARKED.finditer(text):
        yield text[done : found.start()], False
        yield mathml_to_latex(found[0]) if found["mathml"] else found[found.lastindex or 0], True
        done = found.end()
    yield text[done:], False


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


def _read_strictly(source: str) -> Iterator[tuple[Formula, int, int]]:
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
