"""Word documents, read straight from their XML so that every equation is either converted or reported."""

import re

from loaders.documents.elements import Element, name_of
from loaders.office.numbering import Numbering
from loaders.office.package import Package, attribute, setting
from loaders.office.runs import SKIPPED, Runs
from loaders.piece import Piece
from loaders.text.manuscript import Manuscript


def read(piece: Piece, manuscript: Manuscript) -> None:
    assert isinstance(piece.content, bytes)
    package = Package(piece.content, ".docx")
    main = next(iter(package.links("", "/officeDocument").values()), "word/document.xml")
    document = package.xml(main)
    if document is None or name_of(document) != "document":
        raise package.damaged()
    properties = package.xml("docProps/core.xml")
    reader = _Reader(package, manuscript)
    reader.read_part(main, document)
    for part in ("word/footnotes.xml", "word/endnotes.xml"):
        if (notes := package.xml(part)) is not None:
            reader.read_part(part, notes)
    # The stored title is often a template's, so the page's own heading comes first.
    if properties is not None and not any(block.level for block in manuscript.blocks[:3]):
        manuscript.title = properties.findtext("{*}title") or ""


class _Reader:
    def __init__(self, package: Package, manuscript: Manuscript) -> None:
        self._package = package
        self._manuscript = manuscript
        self._numbering = Numbering(package.xml("word/numbering.xml"))
        styles = package.xml("word/styles.xml")
        self._styles = (
            {}
            if styles is None
            else {attribute(style, "styleId"): setting(style, "name") for style in styles.iterfind("{*}style")}
        )

    def read_part(self, part: str, root: Element) -> None:
        self._runs = Runs(self._package, part, self._manuscript)
        for text, level in self._blocks(root):
            self._manuscript.add(text, level=level)

    def _blocks(self, container: Element) -> list[tuple[str, int]]:
        blocks = []
        for element in container:
            name = name_of(element)
            if name in ("p", "oMath", "oMathPara"):
                blocks.append((self._runs.text(element, self._numbering.label(element)), self._level(element)))
                for box in _text_boxes(element):
                    blocks += self._blocks(box)
            elif name == "tr":
                cells = ["\n".join(text for text, _ in self._blocks(cell) if text) for cell in element]
                blocks.append((" | ".join(filter(None, cells)), 0))
            elif name == "altChunk":
                self._manuscript.report(
                    "note", "", "a part pasted in another format was not read; save the file again in Word"
                )
            elif name not in SKIPPED:
                blocks += self._blocks(element)
        return blocks

    def _level(self, paragraph: Element) -> int:
        style = setting(paragraph, "pPr/pStyle")
        if heading := re.fullmatch(r"(?:heading|标题) ?([1-9])|title", self._styles.get(style, style).lower()):
            return int(heading[1] or 1)
        outline = setting(paragraph, "pPr/outlineLvl")
        return int(outline) + 1 if re.fullmatch("[0-8]", outline) else 0


def _text_boxes(element: Element) -> list[Element]:
    """Word writes each box twice, the second time as a fallback for old readers."""
    if next(element.iter("{*}txbxContent"), None) is None or name_of(element) in ("Fallback", "del"):
        return []
    return [element] if name_of(element) == "txbxContent" else [box for inner in element for box in _text_boxes(inner)]
