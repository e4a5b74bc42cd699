"""Cuts a paragraph into runs of prose and of maths, for pages and worksheets alike.

Question banks put whole sentences between dollars. Their words are taken out again here, so that they wrap and can be
highlighted like any others.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from formulas.characters import HAN
from loaders.model import Span

_WORDS = rf"[{HAN}①-⑳Ⅰ-Ⅻ。、？“”《》【】]"
_TOKEN = re.compile(
    rf"(?P<script>[_^]\s*{_WORDS})|(?P<words>(?:{_WORDS}|(?:\\_){{2,}}|_{{3,}})(?>(?:{_WORDS}|\\?_|[，；：])*))"
    r"|(?P<pause>[，；：]+)|(?P<open>\{|\\begin\b|\\left\b)|(?P<close>\}|\\end\b|\\right\b)"
    r"|\\.|(?P<bracket>[(\[（])|(?P<unbracket>[)\]）])",
    re.DOTALL,
)
_PUNCTUATION = re.compile(r"[\s\d.,;:?!()（）．，；：！]*")


class Run(NamedTuple):
    kind: Literal["prose", "inline", "display"]
    text: str
    # Where it stands in the paragraph.
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def words(self) -> str:
        """Of prose, as it is read."""
        return self.text.replace("\\_", "_")


def runs_of(text: str, spans: Sequence[Span]) -> list[Run]:
    """A formula's dollars belong to no run."""
    runs, done = [], 0
    for start, end, origin in spans:
        dollars = "$" if origin == "markup" else ""
        if dollars and text[done:start].endswith("$$") and text.startswith("$$", end):
            dollars = "$$"
        before, after = start - len(dollars), end + len(dollars)
        runs.append(Run("prose", text[done:before], done))
        parts = list(_without_words(text[start:end], start)) if dollars else [Run("inline", text[start:end], start)]
        is_alone = text[before - 1 : before] in "\n" and text[after : after + 1] in "\n"
        runs += [parts[0]._replace(kind="display")] if dollars == "$$" and is_alone and len(parts) == 1 else parts
        done = after
    runs.append(Run("prose", text[done:], done))
    # A displayed formula has its own line, so the breaks round it would add empty ones.
    for at in [at for at, run in enumerate(runs) if run.kind == "display"]:
        runs[at - 1] = runs[at - 1]._replace(text=runs[at - 1].text.removesuffix("\n"))
        runs[at + 1] = Run("prose", runs[at + 1].text[1:], runs[at + 1].start + 1)
    return [run for run in runs if run.text]


def _without_words(source: str, offset: int) -> Iterator[Run]:
    depth = brackets = done = 0
    for token in _TOKEN.finditer(source):
        kind = token.lastgroup
        depth = max(0, depth + (kind == "open") - (kind == "close"))
        brackets = max(0, brackets + (kind == "bracket") - (kind == "unbracket"))
        if not depth and (kind == "words" or (kind == "pause" and not brackets)):
            yield from _trimmed(source[done : token.start()], offset + done)
            yield Run("prose", token[0], offset + token.start())
            done = token.end()
    if done:
        yield from _trimmed(source[done:], offset + done)
    else:
        yield Run("inline", source, offset)


def _trimmed(source: str, offset: int) -> Iterator[Run]:
    """What stands between words is maths, but for the punctuation of the sentence."""
    if _PUNCTUATION.fullmatch(source):
        yield Run("prose", source, offset)
        return
    start = len(source) - len(source.lstrip(" .,;:)）．"))
    end = len(source.rstrip(" .,;:(（．"))
    end += source[:end].endswith(("\\", "\\right"))
    yield Run("prose", source[:start], offset)
    yield Run("inline", source[start:end], offset + start)
    yield Run("prose", source[end:], offset + end)
