"""Web pages. Of the copies of a formula that a renderer left on the page, only the best is read."""

import re
from urllib.parse import unquote

from lxml import etree

from formulas.characters import HAN
from loaders.documents import rendered
from loaders.documents.elements import (
    Element,
    Walker,
    check_nesting,
    descendant,
    line_of,
    mathml,
    name_of,
    tex,
    text_of,
)
from loaders.piece import Piece
from loaders.text.manuscript import Manuscript
from loaders.text.tokens import LINE_BREAK

_BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend",
    "li", "main", "ol", "p", "pre", "section", "summary", "table", "tr", "ul",
}  # fmt: skip
_NOT_TEXT = {
    "title", "style", "nav", "noscript", "template", "button", "select", "textarea", "iframe", "object", "svg",
    "canvas", "dialog", "rt", "rp",
}  # fmt: skip
_NOT_TEXT_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "toolbar"}
_NOT_TEXT_CLASSES = {
    "nav", "navbar", "navbox", "navigation", "menu", "sidebar", "breadcrumb", "breadcrumbs", "toc", "headerlink",
    "mw-editsection", "mw-jump-link", "mw-cite-backlink", "catlinks", "printfooter", "vector-dropdown", "vector-menu",
    "vector-page-toolbar", "noprint", "MathJax_Preview", "MathJax_Message",
}  # fmt: skip
_TEX_CLASSES = {
    "math", "arithmatex", "math-tex", "math-inline", "math-display", "math-container", "ztext-math", "ql-formula",
    "latex", "tex",
}  # fmt: skip
_TEX_TAGS = ("d-math", "dt-math", "math-renderer", "math-field")
_TEX_ATTRIBUTES = ("data-latex", "data-tex", "data-math", "data-formula", "data-expr")
_RENDERED_CLASSES = {
    "katex", "katex-display", "mwe-math-element", "MathJax", "MathJax_Display", "MathJax_SVG", "MathJax_SVG_Display",
    "MathJax_CHTML", "MJXc-display", "MathJax_MathML",
}  # fmt: skip
_FORMULA_IMAGE = re.compile(r"(?i)\b(?:(?:la)?tex|math\w*|equation|formula|kfformula|wirisformula)\b")
_TEX_ADDRESS = re.compile(r"(?:\.latex\?|[?&](?:tex|latex|math|formula|chl)=)([^&]+)")
_SENTENCE = re.compile(rf"[{HAN}]{{2}}|[a-z]{{4}}")
_SCRIPTS = re.compile(r"(?:%\s*)?<!\[CDATA\[|(?:%\s*)?\]\]>")
# Authors write $a<b$ unescaped. A browser would swallow the text up to the next ">".
_NOT_A_TAG = re.compile(r"<(?=[A-Za-z])(?![A-Za-z][\w:-]*+(?:/?>|\s++(?:/?>|[\w:@.-]++(?:\s*+=|[\s/>]))))")


def read(piece: Piece, manuscript: Manuscript) -> None:
    root = _parse(str(piece.content))
    if root is None:
        return
    manuscript.title = root.findtext(".//title") or ""
    mains = root.xpath("//main | //*[@role='main']")
    _Page(manuscript).walk(mains[0] if len(mains) == 1 and text_of(mains[0]).strip() else root)


def read_fragment(html: str, manuscript: Manuscript) -> str:
    """What stands for one `math`, `code`, `pre`, `script`, `style` or `svg` element in Markdown."""
    root = _parse(f"<body>{html}")
    body = root.find("body") if root is not None else None
    if body is None or not len(body):
        return ""
    replacement = _Page(manuscript).replacement(body[0], name_of(body[0]))
    return manuscript.literal(text_of(body)) if replacement is None else replacement


def _parse(html: str) -> Element | None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Text after a premature </body> is still shown by browsers.
    html = re.sub(r"(?i)</(?:body|html)\s*>", "", _NOT_A_TAG.sub("&lt;", html))
    root = etree.fromstring(html.encode("utf-8", "replace") or b" ", parser)
    check_nesting(parser)
    return root


class _Page(Walker):
    def __init__(self, manuscript: Manuscript) -> None:
        super().__init__(manuscript)
        self._counts: dict[Element, int] = {}

    def is_block(self, element: Element, name: str) -> bool:
        return name in _BLOCKS

    def level(self, element: Element, name: str) -> int:
        return int(name[1]) if name[0] == "h" and name[1:].isdigit() else 0

    def enter(self, element: Element, name: str) -> str:
        """The number or letter that a browser shows before an item of an ordered list."""
        parent = element.getparent()
        if name != "li" or parent is None or parent.tag != "ol":
            return ""
        start = parent.get("start", "")
        number = self._counts[parent] = (
            self._counts.get(parent, int(start) - 1 if re.fullmatch("[0-9]{1,4}", start) else 0) + 1
        )
        if parent.get("type") == "A":
            return f"{chr(ord('A') + (number - 1) % 26)}. "
        return f"({number}) " if next(parent.iterancestors("ol"), None) is not None else f"{number}. "

    def replacement(self, element: Element, name: str) -> str | None:
        classes = element.get("class", "").split()
        if name == "math":
            return mathml(element, self.manuscript)
        if name == "script":
            return self._script(element)
        if name == "mjx-container" or not _RENDERED_CLASSES.isdisjoint(classes):
            return self._rendered(element, classes)
        if _is_furniture(element, name, classes):
            return ""
        if name == "img":
            return self._image(element)
        if name in _TEX_TAGS or not _TEX_CLASSES.isdisjoint(classes) or "language-math" in classes:
            return self._marked(element, name, classes)
        if name in ("code", "pre", "kbd", "samp") and not element.xpath(".//math | .//*[contains(@class, 'math')]"):
            return self.manuscript.literal(code) if (code := text_of(element).strip("\n")).strip() else ""
        return LINE_BREAK if name == "br" else None

    def _script(self, element: Element) -> str:
        kind, source = element.get("type", "").lower(), _SCRIPTS.sub("", element.text or "").replace("&lt;", "<")
        if kind.startswith("math/mml"):
            return read_fragment(source, self.manuscript)
        return tex(source, self.manuscript, "display" in kind) if kind.startswith("math/") else ""

    def _marked(self, element: Element, name: str, classes: list[str]) -> str | None:
        """An element that says it is maths. It may hold bare LaTeX, delimited LaTeX, a rendering, or a whole lesson."""
        display = name == "div" or any("display" in word for word in classes) or element.get("block") is not None
        for attribute in (*_TEX_ATTRIBUTES, "data-value"):
            if element.get(attribute):
                return tex(element.get(attribute), self.manuscript, display)
        source = text_of(element)
        is_wrapper = any(name_of(inner) != "br" for inner in element) or name in ("body", "a", "li")
        is_prose = _SENTENCE.search(source) and not re.search(r"[\\=^]", source)
        is_delimited = re.search(r"\$|(?<!\\)\\[(\[]", source)
        return None if is_wrapper or is_prose or is_delimited else tex(source, self.manuscript, display)

    def _rendered(self, element: Element, classes: list[str]) -> str:
        following = element.getnext()
        if following is not None and following.get("type", "").startswith("math/") and not (element.tail or "").strip():
            return ""  # MathJax 2 keeps the source in a script after its rendering.
        display = element.get("display") == "true" or any("display" in word.lower() for word in classes)
        if (math := descendant(element, "math")) is not None:
            return mathml(math, self.manuscript, display)
        for inner in element.iter():
            if inner.get("data-mathml"):
                return read_fragment(inner.get("data-mathml"), self.manuscript)
            if source := inner.get("data-latex") or inner.get("alt"):
                return tex(source, self.manuscript, display)
        if latex := rendered.katex_source(element):
            return self.manuscript.maths(latex, display)
        if (math := rendered.mathjax_source(element)) is not None:
            return mathml(math, self.manuscript, display)
        self.manuscript.report(
            "formula", line_of(element), "only its glyphs were saved; save the page's source instead"
        )
        return f" {text_of(element)} "

    def _image(self, element: Element) -> str:
        address, description = element.get("src", ""), element.get("alt", "").strip()
        is_formula = _FORMULA_IMAGE.search(element.get("class", "")) or re.fullmatch(r"\$.+\$|\\[(\[].+", description)
        in_address = _TEX_ADDRESS.search(address)
        source = next(filter(None, map(element.get, _TEX_ATTRIBUTES)), "")
        if source := source or (unquote(in_address[1]) if in_address else description if is_formula else ""):
            return tex(source, self.manuscript)
        if is_formula:
            self.manuscript.report(
                "formula", line_of(element), "it is a picture with no LaTeX in its alt text; type it in"
            )
        return self.manuscript.picture(address)


def _is_furniture(element: Element, name: str, classes: list[str]) -> bool:
    """Navigation, controls and the site's own header and footer. Hidden text stays: it is often the answer."""
    if name in _NOT_TEXT or element.get("role") in _NOT_TEXT_ROLES:
        return True
    if name in ("header", "footer"):
        in_content = next(element.iterancestors("article", "main", "section", "blockquote"), None) is not None
        return not in_content and (name == "footer" or element.find(".//h1") is None)
    named = not _NOT_TEXT_CLASSES.isdisjoint(classes) or element.get("id") in _NOT_TEXT_CLASSES
    if not named or name in ("html", "body", "main", "article") or name[1:].isdigit():
        return False
    # A sidebar with formulas in it is a lesson's box, or an encyclopedia's summary.
    return "MathJax_Preview" in classes or descendant(element, "math") is None
