"""Formulas of which a page kept only the rendering. The boxes that KaTeX and MathJax draw still show the structure."""

import re

from lxml import etree

from loaders import limits
from loaders.documents.elements import Element, name_of, text_of

_FONTS = ("mathbb", "mathcal", "mathfrak", "mathscr", "mathbf", "boldsymbol")
_ACCENTS = {"^": "hat", "ˆ": "hat", "ˉ": "bar", "~": "tilde", "˜": "tilde", "˙": "dot", "¨": "ddot", "": "vec"}
_GLYPHS = str.maketrans(
    {"{": r"\{", "}": r"\}", "%": r"\%", "#": r"\#", "&": r"\&", "_": r"\_", "$": r"\$", "\\": r"\backslash "}
    | {"−": "-", "∣": "|", "\u200b": "", "\xa0": " ", "\ue020": r"\not ", "\u0338": r"\not "}
)
_TOP = re.compile(r"top:\s*(-?\d+(?:\.\d+)?)em")
_HEIGHT = re.compile(r"height:\s*(\d+(?:\.\d+)?)em")
_MATHML_NAME = re.compile(
    r"m(?:ath|[ino]|text|row|frac|sqrt|root|su[bp]|subsup|under|over|underover|table|t[rd]|style)"
)


def katex_source(formula: Element) -> str:
    boxes = formula.xpath(".//*[@class='katex-html']")
    return _content(boxes[0], 0).replace(r"\not =", r"\ne ").strip() if boxes else ""


def _content(box: Element, depth: int) -> str:
    limits.check_depth(depth)
    return (box.text or "").translate(_GLYPHS) + "".join(_box(inner, depth + 1) for inner in box)


def _stack(box: Element, depth: int) -> list[tuple[float, str]]:
    """The rows of the first vertical list in a box, lowest first, each with its height above the baseline."""
    rows = []
    for row in box.xpath("(.//*[@class='vlist'])[1]/*"):
        top = _TOP.search(row.get("style", ""))
        strut = _HEIGHT.search(row[0].get("style", "")) if len(row) else None
        rows.append((-float(top[1]) - float(strut[1]) if top and strut else 0.0, _content(row, depth)))
    return rows


def _box(box: Element, depth: int) -> str:
    classes = box.get("class", "").split()
    if name_of(box) == "svg" or "tag" in classes:
        return ""
    if "msupsub" in classes:
        return "".join(f"{'^' if height > 0 else '_'}{{{row}}}" for height, row in _stack(box, depth)).replace(
            "^{′}", "'"
        )
    if "mtable" in classes:
        columns = [_stack(column, depth) for column in box if "col-align" in column.get("class", "")]
        heights = sorted({height for column in columns for height, _ in column}, reverse=True)
        lines = (" & ".join(dict(column).get(height, "") for column in columns) for height in heights)
        name = "aligned" if len(box) and "col-align-r" in box[0].get("class", "") else "matrix"
        return rf"\begin{{{name}}}" + r" \\ ".join(lines) + rf"\end{{{name}}}"
    if not {"mfrac", "sqrt", "op-limits", "accent", "overline"}.isdisjoint(classes):
        return _stacked(box, classes, depth)
    content = _content(box, depth)
    if "text" in classes:
        return rf"\text{{{content}}}"
    if content == "mod":
        return r"\bmod "
    if "mop" in classes and len(content) > 1 and content.isalpha():
        return rf"\operatorname{{{content}}}"
    return next((rf"\{font}{{{content}}}" for font in _FONTS if font in classes), content)


def _stacked(box: Element, classes: list[str], depth: int) -> str:
    if "sqrt" in classes and len(box) > 1:
        return rf"\sqrt[{_content(box[0], depth)}]{{{_content(box[1], depth)}}}"
    stack = _stack(box, depth) or [(0.0, "")]
    lowest, highest = stack[0][1], stack[-1][1]
    if "mfrac" in classes:
        return rf"\frac{{{highest}}}{{{lowest}}}" if len(stack) > 2 else rf"{{{highest} \atop {lowest}}}"
    if "op-limits" in classes:
        middle = min(range(len(stack)), key=lambda index: abs(stack[index][0]))
        below, above = "".join(row for _, row in stack[:middle]), "".join(row for _, row in stack[middle + 1 :])
        return stack[middle][1] + (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")
    command = _ACCENTS.get(highest, "hat") if "accent" in classes else "sqrt" if "sqrt" in classes else "overline"
    return rf"\{command}{{{lowest}}}"


def mathjax_source(formula: Element) -> Element | None:
    """The MathML that MathJax's HTML or SVG output mirrors element by element."""
    holder = etree.Element("holder")
    _mirror(formula, holder, 0)
    return holder[0] if len(holder) and text_of(holder).strip() else None


def _mirror(box: Element, parent: Element, depth: int) -> None:
    limits.check_depth(depth)
    name = (box.get("data-mml-node") or name_of(box).removeprefix("mjx-")).lower().replace("texatom", "mrow")
    is_html = name_of(box).startswith("mjx-")
    code = re.search(r"^([0-9A-F]{2,5})$|mjx-c([0-9A-F]{2,5})\b", box.get("data-c") or box.get("class", ""))
    glyph = chr(int(code[1] or code[2], 16)) if code else box.text if name in ("c", "utext", "text") else ""
    if glyph and glyph.isprintable() and (box.get("data-c") is None or not box.get("data-mml-node")):
        parent.text = (parent.text or "") + glyph
    grouped = is_html and name in ("num", "den", "box")
    node = etree.SubElement(parent, "mrow" if grouped else name) if grouped or _MATHML_NAME.fullmatch(name) else parent
    for inner in box:
        if name_of(inner) != "mjx-surd":
            _mirror(inner, node, depth + 1)
    _reorder(node if node is not parent else None, name, is_html)


def _reorder(node: Element | None, name: str, is_html: bool) -> None:
    """Boxes stand in the order of drawing, which for some elements is not MathML's."""
    if node is None or len(node) < 2:
        return
    if name == "msqrt" and not is_html:
        node.remove(node[-1] if text_of(node[-1]) == "√" else node[0])
    elif name == "mroot" and not is_html:
        node[:] = [inner for inner in node if text_of(inner) != "√"]
    elif name == "msubsup" and len(node) == 3:
        node[:] = [node[0], node[2], node[1]]
    elif is_html and name in ("mover", "mroot", "munderover"):
        node[:] = [*node[1:], node[0]]
