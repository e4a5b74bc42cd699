"""What HTML and XML share: walking a tree of elements into blocks, and reading a `math` element."""

import re
from html import escape
from typing import Any

from lxml import etree

from formulas.errors import GouguError
from formulas.notation import mathml_to_latex
from loaders import limits
from loaders.model import Role
from loaders.text.delimiters import mask
from loaders.text.manuscript import Manuscript
from loaders.text.marks import script
from loaders.text.tokens import unwrap

Element = Any
"""lxml ships no types."""

_DELIMITED = re.compile(r"\$\$(.*)\$\$|\\\[(.*)\\\]|\$(.*)\$|\\\((.*)\\\)", re.DOTALL)
_TEX_DOCUMENT = re.compile(r"\\begin\{document\}(.*)\\end\{document\}", re.DOTALL)
_ATTRIBUTE_NAME = re.compile(r"[a-z]+")


def name_of(element: Element) -> str:
    """The tag without namespace or prefix; "" for comments and the like."""
    tag = element.tag
    return tag.rpartition("}")[2].rpartition(":")[2] if isinstance(tag, str) else ""


def text_of(element: Element) -> str:
    return "".join(element.itertext())


def descendant(element: Element, name: str) -> Element | None:
    return next((inner for inner in element.iter() if name_of(inner) == name), None)


def line_of(element: Element) -> str:
    return f"line {element.sourceline}" if element.sourceline else ""


def tex(source: str, manuscript: Manuscript, display: bool = False) -> str:
    """The token for LaTeX that an element holds, with or without delimiters."""
    if whole := _TEX_DOCUMENT.search(source):
        source = whole[1]
    source = source.strip()
    if delimited := _DELIMITED.fullmatch(source):
        group = delimited.lastindex or 0
        source, display = delimited[group], display or group <= 2
    return manuscript.maths(source, display)


def mathml(math: Element, manuscript: Manuscript, display: bool = False) -> str:
    """The token for a `math` element: from the author's LaTeX where it carries that."""
    display = display or math.get("display") == "block" or math.get("mode") == "display"
    for inner in math.iter():
        if (
            name_of(inner) == "annotation"
            and "tex" in inner.get("encoding", "").lower().replace("text", "")
            and text_of(inner).strip()
        ):
            return tex(text_of(inner), manuscript, display)
    alternative = math.get("alttext", "")  # Some publishers put spoken words there.
    if source := math.get("data-latex") or (alternative if re.search(r"[\\^_]", alternative) else ""):
        return tex(source, manuscript, display)
    try:
        latex = mathml_to_latex(_plain_xml(math, 0))
    except GouguError as error:
        manuscript.report("formula", line_of(math), f"its MathML cannot be read: {str(error).splitlines()[0]}")
        return f" {text_of(math)} "
    if not latex.strip():
        manuscript.report("formula", line_of(math), "the math element is empty")
    return manuscript.maths(latex, display)


def _plain_xml(element: Element, depth: int) -> str:
    """Without the prefixes and odd attributes that an HTML parser lets through and an XML parser would refuse."""
    limits.check_depth(depth)
    name = name_of(element)
    attributes = "".join(
        f' {key}="{escape(value)}"'
        for key, value in element.items()
        if _ATTRIBUTE_NAME.fullmatch(key) and key != "xmlns"
    )
    inner = "".join(
        (_plain_xml(child, depth + 1) if name_of(child) else "") + escape(child.tail or "") for child in element
    )
    return f"<{name}{attributes}>{escape(element.text or '')}{inner}</{name}>"


class Walker:
    """Writes a tree's text to a manuscript. A format says which elements are blocks, headings or something special."""

    def __init__(self, manuscript: Manuscript) -> None:
        self.manuscript = manuscript
        self.role: Role = ""
        self._parts: list[str] = []
        self._line = 0
        self._level = 0
        self._cells = 0

    def replacement(self, element: Element, name: str) -> str | None:
        """The text that stands for the whole element, or None to read its content."""
        raise NotImplementedError

    def is_block(self, element: Element, name: str) -> bool:
        raise NotImplementedError

    def level(self, element: Element, name: str) -> int:
        """The level of a heading; 0 for any other block."""
        raise NotImplementedError

    def enter(self, element: Element, name: str) -> str:
        """Called as a block begins; returns its label."""
        return ""

    def leave(self, element: Element, name: str) -> None:
        """Called after a block has ended."""

    def walk(self, root: Element) -> None:
        # Not recursive: pages with unclosed tags nest very deeply.
        pending: list[tuple[Element, bool | None]] = [(root, None)]
        while pending:
            element, was_block = pending.pop()
            name = name_of(element)
            if was_block is None and name and (whole := self._whole(element, name)) is None:
                pending.append((element, self._open(element, name)))
                pending += ((child, None) for child in reversed(element))
                continue
            if was_block is None:
                self._write(whole or "" if name else "", element)
            elif name in ("td", "th", "entry"):
                self._cells -= 1
            elif was_block:
                self._end_block()
                self.leave(element, name)
            if element is not root:
                self._write(element.tail or "", element)
        self._flush()

    def _whole(self, element: Element, name: str) -> str | None:
        whole = self.replacement(element, name)
        if whole is not None or name not in ("sub", "sup"):
            return whole
        inside = set(map(name_of, element.iter()))
        if not inside.isdisjoint(("math", "tex-math", "img", "script")):
            return None
        if not inside.isdisjoint(("a", "xref")):  # A footnote's mark, which must not join the formula before it.
            return self.manuscript.literal(text_of(element))
        return script(text_of(element), name == "sup")

    def _open(self, element: Element, name: str) -> bool:
        is_block = False
        if name in ("td", "th", "entry"):
            self._cells += 1
            self._parts.append(" | " if self._line else "")
        elif is_block := self.is_block(element, name):
            self._end_block()
            self._level = self.level(element, name)
            self._parts.append(self.enter(element, name))
        self._write(element.text or "", element)
        return is_block

    def _write(self, text: str, element: Element) -> None:
        if not self._line and text.strip():
            self._line = element.sourceline or 1
        self._parts.append(text)

    def _end_block(self) -> None:
        """A table's row is one paragraph, unless its cells are long enough to be the page's layout."""
        if self._cells and sum(map(len, self._parts[-50:])) < 200 and len(self._parts) < 50 and not self._level:
            self._parts.append(" ")
        elif self._line:
            self._flush()

    def _flush(self) -> None:
        text = unwrap(mask("".join(self._parts), self.manuscript)).replace("\\$", "$")
        self.manuscript.add(text, self._line, role=self.role, level=self._level)
        self._parts, self._line, self._level = [], 0, 0


def check_nesting(parser: Element) -> None:
    """libxml2 stops at its own depth limit, and in recovery would drop the rest of the file without a word."""
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise limits.too_deep()


def parse_xml(data: bytes, encoding: str | None = None, recover: bool = False) -> Element:
    """No entity is expanded and no DTD is loaded, so nothing reads a file or the network."""
    parser = etree.XMLParser(
        encoding=encoding,
        recover=recover,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        check_nesting(parser)
        raise limits.Unreadable(f"it is not well-formed XML ({error.msg}); correct it there") from error
    check_nesting(parser)
    if root is None:
        raise limits.Unreadable("it holds no XML element; check its extension")
    return root
