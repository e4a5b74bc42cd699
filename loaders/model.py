"""The document model in which every format ends. All of it is plain data that can cross processes."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Origin = Literal["markup", "prose"]
Role = Literal["", "stem", "option", "answer", "solution"]


class Span(NamedTuple):
    """A formula in a paragraph: `text[start:end]` is its source, without delimiters."""

    start: int
    end: int
    origin: Origin = "markup"


@dataclass(frozen=True, slots=True)
class Figure:
    """A picture kept with the store. `name` is the SHA-256 of its bytes and its extension."""

    name: str
    data: bytes = b""


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Plain text in which marked-up maths stands as `$…$` or `$$…$$`, and maths found in prose as it was typed.

    Only `formulas` says what is maths, so a price needs no escape.
    """

    text: str
    formulas: tuple[Span, ...] = ()
    heading: str = ""
    line: int = 0
    page: int = 0
    role: Role = ""
    figures: tuple[Figure, ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    title: str
    paragraphs: tuple[Paragraph, ...]
    metadata: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Fault:
    """Something that could not be read. A skipped `file` or `record` makes an import partial; the rest do not."""

    kind: Literal["file", "record", "formula", "figure", "note"]
    file: str
    place: str
    cause: str
