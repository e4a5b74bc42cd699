"""Word documents, read straight from their XML so that every equation is either converted or reported."""

import re
from collections import Counter
from itertools import groupby

from loaders.documents.elements import Element, mathml, name_of, parse_xml, tex
from loaders.limits import Unreadable
from loaders.office import omml, symbol_font
from loaders.office.package import Package, attribute, setting
from loaders.office.word_objects import carried_source, field_to_latex
from loaders.piece import Piece
from loaders.text.delimiters import mask
from loaders.text.manuscript import Draft
from loaders.text.marks import script

_SKIPPED = ("del", "moveFrom", "Fallback", "pPr", "rPr", "rt", "sdtPr", "txbxContent")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_EMU_IN_A_LINE = 30 * 12_700
_MATHTYPE = (
    "it is a MathType or Equation Editor object that carries no LaTeX or MathML; in Word choose MathType > "
    "Convert Equations, convert to TeX text or Office Math, and save again"
)
_PICTURE = "it is a picture in the line of text, probably a formula; type it again with Insert > Equation"

Run = tuple[str, str]
"""Text, and whether it is `superscript`, `subscript` or neither."""


def read(piece: Piece, draft: Draft) -> None:
    assert isinstance(piece.content, bytes)
    package = Package(piece.content, ".docx")
    main = next(iter(package.links("", "/officeDocument").values()), "word/document.xml")
    document = package.xml(main)
    if document is None or name_of(document) != "document":
        raise package.damaged()
    properties = package.xml("docProps/core.xml")
    reader = _Reader(package, draft)
    reader.read_part(main, document)
    for part in ("word/footnotes.xml", "word/endnotes.xml"):
        if (notes := package.xml(part)) is not None:
            reader.read_part(part, notes)
    # The stored title is often a template's, so the page's own heading comes first.
    if properties is not None and not any(block.level for block in draft.blocks[:3]):
        draft.title = properties.findtext("{*}title") or ""


class _Numbering:
    """The numbers and letters that Word puts before list items, and so before problems and their options."""

    def __init__(self, numbering: Element | None) -> None:
        self._levels: dict[tuple[str, str], Element] = {}
        self._counts: dict[str, Counter[str]] = {}
        if numbering is not None:
            schemes = {attribute(scheme, "abstractNumId"): scheme for scheme in numbering.iterfind("{*}abstractNum")}
            for instance in numbering.iterfind("{*}num"):
                for level in schemes.get(setting(instance, "abstractNumId"), instance).iterfind("{*}lvl"):
                    self._levels[attribute(instance, "numId"), attribute(level, "ilvl")] = level

    def label(self, paragraph: Element) -> str:
        name, depth = setting(paragraph, "pPr/numPr/numId"), setting(paragraph, "pPr/numPr/ilvl", "0")
        level = self._levels.get((name, depth))
        if level is None or setting(level, "numFmt") in ("bullet", "none"):
            return ""
        counts = self._counts[name] = Counter({key: n for key, n in self._counts.get(name, {}).items() if key <= depth})
        counts[depth] += 1
        return (
            re.sub("%([1-9])", lambda slot: self._number(name, str(int(slot[1]) - 1)), setting(level, "lvlText")) + " "
        )

    def _number(self, name: str, depth: str) -> str:
        level = self._levels.get((name, depth))
        start, style = ("1", "") if level is None else (setting(level, "start"), setting(level, "numFmt"))
        number = max(self._counts[name][depth], 1) + (int(start) - 1 if re.fullmatch("[0-9]{1,4}", start) else 0)
        if style.endswith("Letter"):
            return chr(ord("A" if style == "upperLetter" else "a") + (number - 1) % 26)
        return "一二三四五六七八九十"[number - 1] if "Counting" in style and 0 < number <= 10 else str(number)


class _Reader:
    def __init__(self, package: Package, draft: Draft) -> None:
        self._package = package
        self._draft = draft
        self._numbering = _Numbering(package.xml("word/numbering.xml"))
        styles = package.xml("word/styles.xml")
        self._styles = (
            {}
            if styles is None
            else {attribute(style, "styleId"): setting(style, "name") for style in styles.iterfind("{*}style")}
        )
        self._links: dict[str, str] = {}
        self._pictures: dict[str, str] = {}
        self._fields: list[list[str]] = []
        self._unread: list[str] = []
        self._paragraphs = 0

    def read_part(self, part: str, root: Element) -> None:
        self._links = self._package.links(part)
        for text, level in self._blocks(root):
            self._draft.add(text, level=level)

    def _blocks(self, container: Element) -> list[tuple[str, int]]:
        blocks = []
        for element in container:
            name = name_of(element)
            if name in ("p", "oMath", "oMathPara"):
                blocks.append((self._paragraph(element), self._level(element)))
                for box in _text_boxes(element):
                    blocks += self._blocks(box)
            elif name == "tr":
                cells = ["\n".join(text for text, _ in self._blocks(cell) if text) for cell in element]
                blocks.append((" | ".join(filter(None, cells)), 0))
            elif name == "altChunk":
                self._draft.report(
                    "note", "", "a part pasted in another format was not read; save the file again in Word"
                )
            elif name not in _SKIPPED:
                blocks += self._blocks(element)
        return blocks

    def _level(self, paragraph: Element) -> int:
        style = setting(paragraph, "pPr/pStyle")
        if heading := re.fullmatch(r"(?:heading|标题) ?([1-9])|title", self._styles.get(style, style).lower()):
            return int(heading[1] or 1)
        outline = setting(paragraph, "pPr/outlineLvl")
        return int(outline) + 1 if re.fullmatch("[0-8]", outline) else 0

    def _paragraph(self, paragraph: Element) -> str:
        self._paragraphs += 1
        parts = [self._numbering.label(paragraph)]
        for position, runs in groupby(self._runs(paragraph, ""), key=lambda run: run[1]):
            parts.append(_positioned("".join(text for text, _ in runs), position))
        text = mask("".join(parts), self._draft).strip()
        self._fields.clear()
        words = " ".join(self._draft.source(text).split())[:20]
        for cause in self._unread:
            self._draft.report("formula", f"paragraph {self._paragraphs}" + (f" ({words}…)" if words else ""), cause)
        self._unread.clear()
        return text

    def _runs(self, element: Element, position: str) -> list[Run]:
        name = name_of(element)
        if name in _SKIPPED:
            return []
        if name == "oMath":
            latex = omml.to_latex(element)
            if not latex.strip():
                self._unread.append("the equation is empty")
            return [(self._draft.maths(latex, name_of(element.getparent()) == "oMathPara"), "")]
        if name in ("object", "pict", "drawing"):
            return [(self._object(element), "")]
        if name in ("fldChar", "instrText", "fldSimple") and (formula := self._field(element, name, position)):
            return [(formula, "")]
        if name in ("t", "sym") or name in _CHARACTERS:
            return [(_characters(element, name), position)]
        if name == "r":
            position = setting(element, "rPr/vertAlign")
        return [run for inner in element for run in self._runs(inner, position) if run[0]]

    def _field(self, element: Element, name: str, position: str) -> str:
        """A field's code is spread over runs, between marks of its beginning and end."""
        code = attribute(element, "instr")
        if attribute(element, "fldCharType") == "begin":
            self._fields.append([])
        elif name == "instrText" and self._fields:
            switch = {"superscript": "up", "subscript": "do"}.get(position)
            self._fields[-1].append(rf"\s\{switch}({element.text or ''})" if switch else element.text or "")
        elif attribute(element, "fldCharType") == "end" and self._fields:
            code = "".join(self._fields.pop())
        equation = re.match(r"(?is)\s*eq\s+(?!\\\*)(.*)", code)
        return self._draft.maths(field_to_latex(equation[1])) if equation else ""

    def _object(self, element: Element) -> str:
        inside = {name_of(inner): inner for inner in element.iter()}
        pictures = [
            self._links.get(attribute(inner, "embed") or attribute(inner, "id"), "")
            for inner in element.iter("{*}blip", "{*}imagedata")
        ]
        embedded = inside.get("OLEObject")
        is_equation = re.match("(?i)equation|mathtype|dsequation", attribute(embedded, "ProgID"))
        metafiles = [part for part in pictures if part.lower().endswith((".wmf", ".emf"))]
        for part in (self._links.get(attribute(embedded, "id"), "") if is_equation else "", *metafiles):
            if formula := self._carried(part):
                return formula
        description = attribute(inside.get("docPr"), "descr") or attribute(inside.get("shape"), "alt")
        if re.fullmatch(r"(?s)\s*(?:\$.+\$|\\[(\[].+|[^:\u4e00-\u9fff]*\\(?:frac|sqrt).*)\s*", description):
            return tex(description, self._draft)
        if is_equation:
            self._unread.append(_MATHTYPE)
            return " "
        height = attribute(element.find("{*}inline/{*}extent"), "cy")
        if pictures and re.fullmatch("[0-9]{5,9}", height) and _EMU_IN_A_LINE / 5 < int(height) <= _EMU_IN_A_LINE:
            self._unread.append(_PICTURE)
        return "".join(map(self._picture, pictures))

    def _picture(self, part: str) -> str:
        if part not in self._pictures:
            self._pictures[part] = self._draft.picture(part, self._package.read(part))
        return self._pictures[part]

    def _carried(self, part: str) -> str:
        latex, tree = carried_source(self._package.read(part))
        if latex or not tree:
            return latex and tex(latex, self._draft)
        try:
            return mathml(parse_xml(tree, recover=True), self._draft)
        except Unreadable:
            return ""


def _text_boxes(element: Element) -> list[Element]:
    """Word writes each box twice, the second time as a fallback for old readers."""
    if next(element.iter("{*}txbxContent"), None) is None or name_of(element) in ("Fallback", "del"):
        return []
    return [element] if name_of(element) == "txbxContent" else [box for inner in element for box in _text_boxes(inner)]


def _positioned(text: str, position: str) -> str:
    return script(text, position == "superscript") if position in ("superscript", "subscript") else text


def _characters(element: Element, name: str) -> str:
    if name == "sym":
        return symbol_font.symbol(attribute(element, "char")) if attribute(element, "font") == "Symbol" else " "
    if name != "t":
        return _CHARACTERS[name]
    in_symbol_font = attribute(element.getparent().find("{*}rPr/{*}rFonts"), "ascii") == "Symbol"
    return str(element.text or "").translate(symbol_font.CODES if in_symbol_font else symbol_font.PRIVATE_CODES)
