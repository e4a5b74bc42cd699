"""What stands in one paragraph of a Word file: its runs of text, fields, equations and objects."""

import re
from itertools import groupby

from formulas.characters import HAN
from loaders.documents.elements import Element, mathml, name_of, parse_xml, tex
from loaders.limits import Unreadable
from loaders.office import omml, symbol_font
from loaders.office.blanks import with_blanks
from loaders.office.package import Package, attribute, setting
from loaders.office.pictures import Pictures
from loaders.office.word_objects import carried_source, field_to_latex
from loaders.text.delimiters import mask
from loaders.text.manuscript import Manuscript
from loaders.text.marks import script

SKIPPED = ("del", "moveFrom", "Fallback", "pPr", "rPr", "rt", "sdtPr", "txbxContent")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_EMU_IN_A_LINE = 30 * 12_700
_MATHTYPE = (
    "it is a MathType or Equation Editor object that carries no LaTeX or MathML; in Word choose MathType > "
    "Convert Equations, convert to TeX text or Office Math, and save again"
)
_PICTURE = "it is a picture in the line of text, probably a formula; type it again with Insert > Equation"

Run = tuple[str, str]
"""Text, and whether it is `superscript`, `subscript` or neither."""


class Runs:
    """Reads the paragraphs of one part of the package."""

    def __init__(self, package: Package, part: str, manuscript: Manuscript) -> None:
        self._package = package
        self._manuscript = manuscript
        self._links = package.links(part)
        self._pictures = Pictures(package, self._links, manuscript)
        self._fields: list[list[str]] = []
        self._unread: list[str] = []
        self._paragraphs = 0

    def text(self, paragraph: Element, label: str) -> str:
        self._paragraphs += 1
        parts = [label]
        for position, runs in groupby(self._runs(paragraph, ""), key=lambda run: run[1]):
            parts.append(_positioned("".join(text for text, _ in runs), position))
        text = mask("".join(parts), self._manuscript).strip()
        self._fields.clear()
        words = " ".join(self._manuscript.source(text).split())[:20]
        for cause in self._unread:
            self._manuscript.report(
                "formula", f"paragraph {self._paragraphs}" + (f" ({words}…)" if words else ""), cause
            )
        self._unread.clear()
        return text

    def _runs(self, element: Element, position: str) -> list[Run]:
        name = name_of(element)
        if name in SKIPPED:
            return []
        if name == "oMath":
            latex = omml.to_latex(element)
            if not latex.strip():
                self._unread.append("the equation is empty")
            return [(self._manuscript.maths(latex, name_of(element.getparent()) == "oMathPara"), "")]
        if name in ("object", "pict", "drawing"):
            return [(self._object(element), "")]
        if name in ("fldChar", "instrText", "fldSimple") and (formula := self._field(element, name, position)):
            return [(formula, "")]
        if name in ("t", "sym") or name in _CHARACTERS:
            return [(with_blanks(_characters(element, name), element), position)]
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
        return self._manuscript.maths(field_to_latex(equation[1])) if equation else ""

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
        if re.fullmatch(rf"(?s)\s*(?:\$.+\$|\\[(\[].+|[^:{HAN}]*\\(?:frac|sqrt).*)\s*", description):
            return tex(description, self._manuscript)
        if is_equation:
            self._unread.append(_MATHTYPE)
            return self._pictures.unread(element)
        height = attribute(element.find("{*}inline/{*}extent"), "cy")
        if pictures and re.fullmatch("[0-9]{5,9}", height) and _EMU_IN_A_LINE / 5 < int(height) <= _EMU_IN_A_LINE:
            self._unread.append(_PICTURE)
            return self._pictures.unread(element)
        return self._pictures.figures(element)

    def _carried(self, part: str) -> str:
        latex, tree = carried_source(self._package.read(part))
        if latex or not tree:
            return latex and tex(latex, self._manuscript)
        try:
            return mathml(parse_xml(tree, recover=True), self._manuscript)
        except Unreadable:
            return ""


def _positioned(text: str, position: str) -> str:
    return script(text, position == "superscript") if position in ("superscript", "subscript") else text


def _characters(element: Element, name: str) -> str:
    if name == "sym":
        return symbol_font.symbol(attribute(element, "char")) if attribute(element, "font") == "Symbol" else " "
    if name != "t":
        return _CHARACTERS[name]
    in_symbol_font = attribute(element.getparent().find("{*}rPr/{*}rFonts"), "ascii") == "Symbol"
    return str(element.text or "").translate(symbol_font.CODES if in_symbol_font else symbol_font.PRIVATE_CODES)
