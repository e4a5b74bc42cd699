"""What a worksheet holds. All of its state is in its address, as a list of picks."""

import re
from dataclasses import dataclass
from io import BytesIO
from typing import NamedTuple

from formulas.errors import GouguError
from gougu.web.language import phrase
from gougu.web.problems import ANSWER_ROLES, guess_question, is_heading, is_record, problems_of
from gougu.web.runs import Run, runs_of
from gougu.web.visits import Visit
from kg.documents import has_document, read_document
from kg.store.generations import Generation, Store
from kg.triples import writable
from loaders.model import Paragraph
from loaders.text.roles import number_of

MAX_PICKS = 200
MAX_PIXELS = 2000
# The widest that a figure is printed.
FIGURE_CENTIMETRES = 8.0
_PICK = re.compile(r"(\d{1,9})(?:\+(\d{1,9}))?:(.+)", re.DOTALL)
_OWN_NUMBER = re.compile(r"\s*(?:第 ?\d+ ?题|(?i:problem|question|exercise) ?\d+|\d+(?= ?[.．、]))[\s.．、:：]*")


class Pick(NamedTuple):
    """Written `start:id`, or `start+length:id` where the user has said how many paragraphs the question takes."""

    id: str
    start: int
    length: int = 0

    def __str__(self) -> str:
        return f"{self.start}+{self.length}:{self.id}" if self.length else f"{self.start}:{self.id}"


class Block(NamedTuple):
    runs: list[Run]
    figures: list[str]


@dataclass(frozen=True)
class Item:
    pick: Pick
    title: str
    question: list[Block]
    answer: list[Block]
    # Whether the document leaves it to a guess where the question ends.
    is_unmarked: bool


@dataclass(frozen=True)
class Sheet:
    title: str
    items: list[Item]
    # Ids of picks whose documents are gone.
    missing: list[str]
    has_key: bool
    has_room: bool
    language: str

    @property
    def key(self) -> list[tuple[int, list[Block]]]:
        """The answers to print, by their problems' numbers."""
        return [(number, item.answer) for number, item in enumerate(self.items, 1) if self.has_key and item.answer]

    @property
    def figures(self) -> list[str]:
        parts = [item.question for item in self.items] + [answer for _, answer in self.key]
        return list(dict.fromkeys(name for blocks in parts for block in blocks for name in block.figures))

    def say(self, english: str) -> str:
        return phrase(self.language, english)


class Picture(NamedTuple):
    file: str
    content: bytes
    centimetres: float


def picks_of(visit: Visit) -> list[Pick]:
    picks = {}
    for text in visit.every("pick"):
        if not (found := _PICK.fullmatch(text)):
            raise GouguError(f"{text!r} picks no problem; tick problems on a results page")
        picks[found[3], int(found[1])] = Pick(found[3], int(found[1]), int(found[2] or 0))
    if len(picks) > MAX_PICKS:
        raise GouguError(f"a worksheet holds at most {MAX_PICKS} problems; untick some")
    return list(picks.values())


def edited(picks: list[Pick], edit: str) -> list[Pick]:
    """`edit` is "clear", or "up", "remove" or a question's new length, and then the place of a pick."""
    action, _, place = edit.partition(" ")
    if action == "clear":
        return []
    if place not in map(str, range(len(picks))):
        return picks
    at = int(place)
    rest = picks[:at] + picks[at + 1 :]
    if action == "up":
        rest.insert(max(at - 1, 0), picks[at])
    elif action != "remove":
        rest.insert(at, picks[at]._replace(length=int(action)) if re.fullmatch(r"[0-9]{1,9}", action) else picks[at])
    return rest


def sheet_of(generation: Generation, visit: Visit) -> Sheet:
    picks = picks_of(visit)
    missing = [pick.id for pick in picks if not has_document(generation.triples, pick.id)]
    return Sheet(
        title=" ".join(writable(visit.one("title")).split()) or phrase(visit.language, "Worksheet"),
        items=[_item(generation, pick) for pick in picks if pick.id not in missing],
        missing=missing,
        has_key=visit.one("answers") == "key",
        has_room=bool(visit.one("room")),
        language=visit.language,
    )


def _item(generation: Generation, pick: Pick) -> Item:
    document, origin = read_document(generation.triples, pick.id)
    problems = problems_of(document, origin.name)
    start, end = next((problem for problem in problems if pick.start < problem.end), problems[-1])
    own = document.paragraphs[start:end]
    paragraphs = tuple(paragraph for paragraph in own if not is_heading(paragraph)) or own
    is_unmarked = len(paragraphs) > 1 and not any(paragraph.role for paragraph in paragraphs)
    length = len(paragraphs)
    if is_unmarked:
        # A problem from a paper is seldom followed by an unmarked solution; a record of a bank often is.
        length = pick.length or (guess_question(paragraphs) if is_record(origin.name) else length)
    is_answer = [at >= length or paragraph.role in ANSWER_ROLES for at, paragraph in enumerate(paragraphs)]
    question, answer = (
        _blocks([paragraph for paragraph, found in zip(paragraphs, is_answer, strict=True) if found == wanted])
        for wanted in (False, True)
    )
    return Item(pick, document.title, question, answer, is_unmarked)


def _blocks(paragraphs: list[Paragraph]) -> list[Block]:
    """Without the number that the problem had in its own paper."""
    blocks = [Block(runs_of(p.text, p.formulas), [figure.name for figure in p.figures]) for p in paragraphs]
    if blocks and (runs := blocks[0].runs) and runs[0].kind == "prose" and number_of(runs[0].text) is not None:
        number = _OWN_NUMBER.match(runs[0].text)
        runs[0] = runs[0]._replace(text=runs[0].text[number.end() if number else 0 :])
    return blocks


def pictures_of(store: Store, sheet: Sheet) -> dict[str, Picture]:
    """By figure, as PNG or JPEG, which are what both Word and LaTeX take. A damaged one is left out."""
    from PIL import Image

    pictures = {}
    for number, name in enumerate(sheet.figures, 1):
        kind, content = ("jpeg" if name.endswith(".jpg") else "png"), BytesIO()
        try:
            with Image.open(store.figure(name) or BytesIO()) as image:
                width = min(FIGURE_CENTIMETRES, FIGURE_CENTIMETRES * image.width / image.height, image.width / 38)
                image.thumbnail((MAX_PIXELS, MAX_PIXELS))
                image.convert("RGB" if kind == "jpeg" else "RGBA").save(content, kind, quality=92)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            continue
        pictures[name] = Picture(f"figures/{number}.{kind}", content.getvalue(), width)
    return pictures
