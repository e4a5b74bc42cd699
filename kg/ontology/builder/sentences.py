"""A paragraph as sentences in which each formula is one placeholder."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from formulas.characters import HAN
from kg.ontology.builder.headings import language_of
from loaders.model import UNREAD_FIGURE, Paragraph

FORMULA = "\ufffc"
_MARKS = re.compile(f"{FORMULA}|{UNREAD_FIGURE}")

_SENTENCE = re.compile(
    rf".+?(?:[。．！？!?]+[」”]?|(?<![A-Z])(?<!\bi\.e)(?<!\be\.g)(?<!\bk\.a)\.(?=\s+[A-Z{HAN}]|\s*$)|$)",
    re.DOTALL,
)
_RUNS_ON = re.compile(r"[a-z，,的为是称叫就被成则那其式]")
_STYLED = re.compile(r"^\{\\(?:display|text)style\s*(.*)\}$", re.DOTALL)
_CITATION = re.compile(r"\[(?:\d+|\^[\w-]+)\]")
_FULL_STOP = re.compile(r"(?<!\\right)(?<!\.)\.\s*(?:\\tag\*?\{[^{}]*\}|\\end\{\w+\*?\})?\s*$")


class Sentence(NamedTuple):
    text: str
    formulas: tuple[str, ...]

    def places(self) -> Iterator[tuple[str, str, str]]:
        """Each formula, with the text before and after it."""
        spots = (at for at, mark in enumerate(self.text) if mark == FORMULA)
        return ((self.text[:at], latex, self.text[at + 1 :]) for at, latex in zip(spots, self.formulas, strict=True))

    def written(self) -> str:
        formulas = iter(self.formulas)
        return " ".join(re.sub(FORMULA, lambda _: f"${next(formulas).rstrip('.')}$", self.text).split())


def passages_of(paragraphs: Iterable[Paragraph]) -> list[list[Sentence]]:
    """The sentences of each paragraph. A sentence that runs on after a displayed formula is put together again."""
    passages: list[list[Sentence]] = []
    for first, *rest in filter(None, map(_sentences_of, paragraphs)):
        last = passages[-1][-1] if passages else None
        if last and (
            (last.text.endswith(FORMULA) and _RUNS_ON.match(first.text))
            or (first.text.startswith(FORMULA) and last.text[-1] not in "。．.！？!?")
        ):
            passages[-1][-1:] = [Sentence(f"{last.text} {first.text}", last.formulas + first.formulas), *rest]
        else:
            passages.append([first, *rest])
    return passages


def _sentences_of(paragraph: Paragraph) -> list[Sentence]:
    text, done, pieces, formulas = _MARKS.sub(lambda mark: " " * len(mark[0]), paragraph.text), 0, [], []
    stop = "。" if language_of(paragraph.heading + text) == "zh" else "."
    for start, end, origin in paragraph.formulas:
        width = 2 if text[max(start - 2, done) : start] == "$$" else int(text[max(start - 1, done) : start] == "$")
        latex = _STYLED.sub(r"\1", text[start:end].strip())
        if origin == "prose" and not width and not re.search(r"[=<>≤≥≡→^_]", latex):
            continue
        pieces += [text[done : start - width], FORMULA + (stop if _FULL_STOP.search(latex) else "")]
        formulas.append(latex)
        done = end + width
    found, waiting = [], iter(formulas)
    for sentence in _SENTENCE.findall(_CITATION.sub("", "".join([*pieces, text[done:]]))):
        own = tuple(next(waiting) for _ in range(sentence.count(FORMULA)))
        if sentence.strip():
            found.append(Sentence(sentence.strip(), own))
    return found
