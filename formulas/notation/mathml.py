"""MathML to LaTeX. Content markup within it is written by `content_mathml`."""

import re
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, SubElement

from formulas.characters import HAN
from formulas.errors import FormulaError
from formulas.notation.content_mathml import CONTENT_TAGS, ContentWriter
from formulas.notation.lexing.cursor import MAX_DEPTH, TOO_DEEP
from formulas.notation.symbols import ACCENT_MARKS, ACCENTS, FUNCTIONS, KINDS, SPELLINGS, by_spelling

_MATHML = re.compile(r"\s*(?:<\?xml[^>]{0,200}>\s*)?<(?:\w{1,20}:)?(?:math|mrow|apply)(?:\s[^<>]*)?/?>")
_ACCENTS = {mark: ACCENTS[kind].split()[0] for mark, kind in by_spelling(ACCENT_MARKS).items()}
_WIDE = {r"\vec": r"\overrightarrow", r"\hat": r"\widehat", r"\tilde": r"\widetilde"}
_VARIANTS = {"normal": "mathrm", "bold": "mathbf", "bold-italic": "boldsymbol", "double-struck": "mathbb"}
_VARIANTS |= {"script": "mathcal", "fraktur": "mathfrak", "sans-serif": "mathsf", "monospace": "mathtt"}
_ESCAPES = {c: "\\" + c for c in "{}%#&$_"} | {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "−": "-", "′": "'"}
_ESCAPES |= dict.fromkeys("\u2061\u2062\u2063\u2064\u200b\ufeff", "") | {"\xa0": " "}
_HIDDEN = frozenset({"annotation", "annotation-xml", "mphantom", "none", "mprescripts", "maligngroup", "malignmark"})
_ARROWS = {"→": "xrightarrow", "⟶": "xrightarrow", "←": "xleftarrow", "⟵": "xleftarrow"}
_FENCES = frozenset({"(", ")", "[", "]", r"\{", r"\}", "|", r"\|", r"\langle", r"\rangle"})


def is_mathml(source: str) -> bool:
    return "<" in source and _MATHML.match(source) is not None


def mathml_to_latex(element_or_xml: str) -> str:
    """LaTeX for the markup of a <math> element or of a part of one. Raises FormulaError if it is nested too deeply."""
    builder = _Builder(element_or_xml)
    try:
        builder.feed(element_or_xml)
        builder.close()
    except AssertionError as error:  # How HTMLParser reports a malformed <![…]> section.
        raise FormulaError("this MathML is malformed; check its tags", element_or_xml, 0) from error
    return " ".join(_convert(builder.open[0]).split())


class _Builder(HTMLParser):
    """An HTML parser knows all of MathML's entities, needs no namespace declarations, and loads nothing."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.source = source
        self.open = [Element("math")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if len(self.open) > 3 * MAX_DEPTH:
            raise FormulaError(TOO_DEEP, self.source, 0)
        if tag.rpartition(":")[2] == "sep":
            self.handle_data(" ")
        self.open.append(SubElement(self.open[-1], tag.rpartition(":")[2], {k: v or "" for k, v in attrs}))

    def handle_endtag(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if any(element.tag == name for element in self.open[1:]):
            while self.open.pop().tag != name:
                pass

    def handle_data(self, data: str) -> None:
        self.open[-1].text = (self.open[-1].text or "") + data


def _convert(element: Element) -> str:
    tag = element.tag
    if tag in _HIDDEN:
        return ""
    if tag in ("mi", "mn", "mo", "mtext", "ms"):
        return _token(element)
    if tag in CONTENT_TAGS:
        return ContentWriter(_within_content).text(element)
    if tag == "mspace":
        return _space(element)
    if tag == "mtable":
        return _table(element)
    if tag == "math" and not len(element):
        return _text(element)
    parts = [_convert(child) for child in element]
    if tag in ("semantics", "maction"):
        return "".join(parts[:1])
    first, second, third = [*parts, "", "", ""][:3]
    match tag:
        case "mfrac" if re.fullmatch(r"0(\.0*)?[a-z]*", element.get("linethickness", "")):
            return rf"{{{first} \atop {second}}}"
        case "mfrac":
            return rf"\frac{{{first}}}{{{second}}}"
        case "msqrt":
            return rf"\sqrt{{{_join(parts)}}}"
        case "mroot":
            return rf"\sqrt[{second}]{{{first}}}"
        case "msub" | "msubsup":
            return _base(first) + _scripts(second, third)
        case "msup":
            return _base(first) + _scripts("", second)
        case "munder" | "munderover":
            return _stacked(element, first, second, third)
        case "mover":
            return _stacked(element, first, "", second)
        case "mmultiscripts":
            return _multiscripts(element, parts)
        case "mfenced":
            return _fenced(element, parts)
        case "menclose" if element.get("notation") in ("top", "bottom", "box"):
            command = {"top": "overline", "bottom": "underline", "box": "boxed"}[element.get("notation", "")]
            return rf"\{command}{{{_join(parts)}}}"
    return _row(parts)


def _within_content(element: Element) -> str:
    """Presentation markup, or a content token, which holds such markup or text."""
    if element.tag not in CONTENT_TAGS:
        return _convert(element)
    return _row([_convert(child) for child in element]) or _token(element)


def _text(element: Element) -> str:
    return "".join(element.itertext()).strip()


def _symbol(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    kind, value = SPELLINGS.get(character, ("", ""))
    if character.isascii() or not kind or kind in ("root", "prime", "comma", "stop"):
        return character
    spelling = KINDS[kind][value].split()[0]
    return spelling + " " if spelling[-1].isalpha() else spelling


def _token(element: Element) -> str:
    text = _text(element)
    if not text:
        return "\\ " if element.text and element.tag == "mtext" else ""
    if text in FUNCTIONS or text in ("lim", "limsup", "liminf"):
        return f"\\{text} " if text != "lcm" else r"\operatorname{lcm}"
    if text == "mod":
        return r"\bmod "
    is_text = element.tag in ("mtext", "ms") and re.search("[A-Za-z]", text)
    if is_text or re.search(f"[{HAN}]", text):
        raw = re.sub(r"[\\^~]", " ", "".join(element.itertext()))
        return r"\text{" + re.sub(r"[{}%#&$_]", r"\\\g<0>", raw) + "}"
    if element.tag == "mn":
        text = re.sub(r"(?<=\d)[,\s](?=\d{3})", "", text)
    latex = "".join(map(_symbol, text))
    is_word = len(text) > 1 and text.isascii() and text.isalpha()
    font = _VARIANTS.get(element.get("mathvariant", "normal" if is_word else ""))
    return rf"\{font}{{{latex}}}" if font and text.isalnum() and (text.isascii() or font != "mathrm") else latex


def _space(element: Element) -> str:
    if element.get("linebreak") == "newline":
        return r"\\ "
    width = re.fullmatch(r"(\d+(?:\.\d+)?)em", element.get("width", ""))
    return "" if not width or not float(width[1]) else r"\quad " if float(width[1]) >= 1 else r"\,"


def _join(parts: list[str]) -> str:
    """Letters in separate elements stay apart, so that s, i, n is no sine."""
    pieces: list[str] = []
    for part in filter(None, parts):
        if pieces and pieces[-1][-1].isalpha() and part[0].isalpha():
            pieces.append(" ")
        pieces.append(part)
    return "".join(pieces)


def _row(parts: list[str]) -> str:
    parts = [part for part in parts if part]
    if len(parts) == 3 and (parts[0], parts[2]) == ("(", ")") and re.fullmatch(r"\{[^{}]* \\atop .*\}", parts[1]):
        return parts[1].replace(r"\atop", r"\choose", 1)
    if len(parts) == 2 and parts[0] == r"\{" and parts[1].startswith(r"\begin"):
        return rf"\left\{{{parts[1]}\right."
    if len(parts) > 2 and parts[0].strip() in _FENCES and parts[-1].strip() in _FENCES:
        inner = _join(parts[1:-1])
        is_one_pair = not any(part.strip() in _FENCES for part in parts[1:-1])
        if is_one_pair and re.search(r"\\(frac|begin|sum|int)", inner):
            return rf"\left{parts[0]}{inner}\right{parts[-1]}"
    return _join(parts)


def _base(latex: str) -> str:
    is_closed = re.fullmatch(r"\\[A-Za-z]+ ?|\\[a-z]+\{[^{}]*\}|[\d.]+|.|.*[)\]]", latex)
    return latex if is_closed else f"{{{latex}}}"


def _scripts(below: str, above: str) -> str:
    raised = above if above and not above.strip("'") else (f"^{{{above}}}" if above else "")
    return (f"_{{{below}}}" if below else "") + raised


def _stacked(element: Element, base: str, below: str, above: str) -> str:
    if not len(element):
        return ""
    symbol, mark = _text(element[0]), _text(element[-1])
    if SPELLINGS.get(base.strip(), ("", ""))[0] in ("big", "function") or base.startswith(
        (r"\underbrace", r"\overbrace")
    ):
        return base + _scripts(below, above)
    if symbol in _ARROWS:
        return f"\\{_ARROWS[symbol]}" + (f"[{below}]" if below else "") + f"{{{above}}}"
    if len(element) == 2 and mark in ("⏟", "︸", "⏞", "︷"):
        return rf"\{'under' if below else 'over'}brace{{{base}}}"
    if element.tag == "mover" and mark in _ACCENTS:
        command = _ACCENTS[mark]
        return f"{_WIDE.get(command, command) if len(symbol) > 1 else command}{{{base}}}"
    if element.tag == "munder" and _ACCENTS.get(mark) == r"\overline":
        return rf"\underline{{{base}}}"
    base = rf"\underset{{{below}}}{{{base}}}" if below else base
    return rf"\overset{{{above}}}{{{base}}}" if above else base


def _multiscripts(element: Element, parts: list[str]) -> str:
    split = next((index for index, child in enumerate(element) if child.tag == "mprescripts"), len(parts))
    after, before = parts[1:split], parts[split + 1 :]
    prescripts = _scripts(_join(before[::2]), _join(before[1::2]))
    return (
        ("{}" if prescripts else "")
        + prescripts
        + _base("".join(parts[:1]))
        + _scripts(_join(after[::2]), _join(after[1::2]))
    )


def _fenced(element: Element, parts: list[str]) -> str:
    separators = "".join(element.get("separators", ",").split())
    inner = parts[:1]
    for index, part in enumerate(parts[1:]):
        inner += ["".join(map(_symbol, separators[index : index + 1] or separators[-1:])), part]
    opener, closer = (
        "".join(map(_symbol, element.get(side, usual))) for side, usual in (("open", "("), ("close", ")"))
    )
    return rf"\left{opener or '.'}{_join(inner)}\right{closer or '.'}"


def _table(table: Element) -> str:
    rows = [[_convert(cell) for cell in row][row.tag == "mlabeledtr" :] for row in table]
    is_aligned = any(len(row) > 1 and row[1].lstrip("{} ").startswith(("=", "<", ">", r"\le", r"\ge")) for row in rows)
    name = "aligned" if is_aligned else "matrix"
    return rf"\begin{{{name}}}" + r" \\ ".join(" & ".join(row) for row in rows) + rf"\end{{{name}}}"
