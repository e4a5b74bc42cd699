"""Writes paragraphs and formulas as HTML. All of a document's own text is escaped here."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from markupsafe import Markup

from gougu.web.mathml import to_mathml
from gougu.web.runs import Run, runs_of
from gougu.web.visits import link
from loaders.model import Span
from sparql.results.hits import Highlight

# A longer formula would make an address that servers refuse.
MAX_LINKED = 1000
# What a line break costs in an excerpt, in characters.
LINE_WIDTH = 30
# Between two matched parts of a formula, this much is marked with them: the sign in F=ma.
_JOINT = re.compile(r"[^\w]{0,3}|\s*\\[a-z]+\s*")
_HAS_STRUCTURE = re.compile(r"[=<>≤≥≈→]|\\(?:frac|dfrac|sqrt|le|ge|ce|sum|int|textless|textgreater)|\w[+^]\S")
_STOPS = "，。；．,;\n"
_CLOSING = tuple("，。；：、？．）,.;:?)")
_PHRASE = re.compile(rf"[^{_STOPS}]{{1,80}}[A-Za-z]{{0,20}} ?[{_STOPS}]*|[{_STOPS}]+")
# Loaders write a table as lines whose cells stand between bars.
_TABLE = re.compile(r"(?:(?=[^\n]* \| )[^\n]*+(?:\n|\Z)){2,}")
_COMMAND = re.compile(r"\\[A-Za-z]+|[{}_^\s]")
_QUOTED_FORMULA = re.compile(r"(?<=[：:] )\$(.+)\$$|(?<=：)\$(.+)\$$", re.DOTALL)


def formula(
    source: str, is_display: bool = False, marks: tuple[tuple[int, int], ...] = (), is_tab_stop: bool = True
) -> Markup:
    """As a link to the search for it. MathML gives a link no name, so its source does."""
    return Markup('<a class="formula" href="{}" title="{}"{}>{}</a>').format(
        link("/", q=f"${source.strip()}$"),
        source.strip(),
        Markup("" if is_tab_stop else ' tabindex="-1"'),
        to_mathml(source, is_display, marks),
    )


def reason(text: str) -> Markup:
    """A reason ends with the formula that it quotes, if any."""
    if found := _QUOTED_FORMULA.search(text):
        return text[: found.start()] + to_mathml(found[1] or found[2])
    return Markup.escape(text)


def passage(text: str, spans: Sequence[Span], highlights: Sequence[Highlight] = (), length: int = 0) -> Markup:
    """With a `length`, only about so many characters, round the best highlight."""
    runs = runs_of(text, spans)
    shown = _excerpt(runs, highlights, length) if length else runs
    if shown is runs and _TABLE.fullmatch("".join(run.text if run.kind == "prose" else "x" for run in runs)):
        return _table(runs, highlights)
    before, after = ("…" if shown and shown[edge] != runs[edge] else "" for edge in (0, -1))
    return before + written(shown, highlights, is_excerpt=bool(length)).strip() + after


def written(
    runs: Sequence[Run], highlights: Sequence[Highlight] = (), is_excerpt: bool = False, is_linked: bool = True
) -> Markup:
    parts: list[Markup] = []
    for at, run in enumerate(runs):
        marks, is_after_maths = _marks(run, highlights), at and runs[at - 1].kind == "inline"
        if run.kind == "prose":
            prose = _prose(run, marks)
            if is_after_maths and prose.startswith(_CLOSING):
                # Or a line could begin with the comma that follows a formula.
                parts[-1], prose = Markup('<span class="unbroken">{}{}</span>').format(parts[-1], prose[0]), prose[1:]
            parts.append(prose)
            continue
        is_display = run.kind == "display"
        if is_linked and len(run.text) <= MAX_LINKED and _HAS_STRUCTURE.search(run.text):
            maths = formula(run.text, is_display, marks, is_tab_stop=bool(marks) or not is_excerpt)
        else:
            maths = to_mathml(run.text, is_display, marks)
        parts.append(Markup('<span class="display">{}</span>').format(maths) if is_display else maths)
    return Markup().join(parts)


def _table(runs: list[Run], highlights: Sequence[Highlight]) -> Markup:
    rows: list[list[list[Run]]] = [[[]]]
    for run in runs:
        start = run.start
        for text in re.split(r"(\n| \| )", run.text) if run.kind == "prose" else [run.text]:
            if text == "\n":
                rows.append([[]])
            elif text == " | ":
                rows[-1].append([])
            else:
                rows[-1][-1].append(Run(run.kind, text, start))
            start += len(text)
    box = Markup("<span>{}</span>")
    lines = (box.format(Markup().join(box.format(written(cell, highlights)) for cell in row)) for row in rows)
    return Markup('<span class="table">{}</span>').format(Markup().join(lines))


def _marks(run: Run, highlights: Sequence[Highlight]) -> tuple[tuple[int, int], ...]:
    marks: list[tuple[int, int]] = []
    for highlight in highlights:
        start, end = max(highlight["start"] - run.start, 0), min(highlight["end"] - run.start, len(run.text))
        if start >= end:
            continue
        if marks and (
            start == marks[-1][1] or (run.kind != "prose" and _JOINT.fullmatch(run.text, marks[-1][1], start))
        ):
            start = marks.pop()[0]
        marks.append((start, end))
    return tuple(marks)


def _prose(run: Run, marks: tuple[tuple[int, int], ...]) -> Markup:
    edges = [0, *(edge for mark in marks for edge in mark), len(run.text)]
    pieces = [run._replace(text=run.text[start:end]).words for start, end in pairwise(edges)]
    return Markup().join(Markup("<mark>{}</mark>").format(p) if at % 2 else p for at, p in enumerate(pieces))


def _phrases(runs: list[Run]) -> Iterator[Run]:
    """Prose in pieces, each of which an excerpt may begin with."""
    for run in runs:
        if run.kind == "prose":
            pieces = _PHRASE.finditer(run.text)
            yield from (Run("prose", piece[0], run.start + piece.start()) for piece in pieces)
        else:
            yield run


def _width(run: Run) -> int:
    """In Latin characters, of which a Chinese one is as wide as two."""
    if run.kind == "prose":
        return len(run.text) + sum(character > "\u2e80" for character in run.text) + LINE_WIDTH * run.text.count("\n")
    return len(_COMMAND.sub("", run.text)) + 1


def _excerpt(runs: list[Run], highlights: Sequence[Highlight], length: int) -> list[Run]:
    # Cutting off a few words saves nothing.
    if sum(map(_width, runs)) <= length * 1.2:
        return runs
    phrases = list(_phrases(runs))
    edges = [0, *accumulate(map(_width, phrases))]
    best = min(highlights, key=lambda h: (h["kind"] != "formula", h["start"] - h["end"]), default=None)
    centre = next((at for at, run in enumerate(phrases) if best and run.end > best["start"]), 0)
    start = min(edges[centre] - length // 3, edges[-1] - length)
    inside = [at for at in range(len(phrases)) if at == centre or start <= edges[at] < start + length]
    # Whole clauses, where some fit.
    clauses = [0, *(at + 1 for at, run in enumerate(phrases) if run.kind == "prose" and run.text[-1] in _STOPS)]
    first = next((at for at in clauses if inside[0] <= at <= centre), inside[0])
    ends = [at for at in (*clauses, len(phrases)) if centre < at <= inside[-1] + 1 and edges[at] > start + length * 0.6]
    return phrases[first : max(ends, default=inside[-1] + 1)]
