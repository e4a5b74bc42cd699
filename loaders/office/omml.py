"""Word's equations (Office Math, ECMA-376 part 1, §22.1) as LaTeX. Every property has a default, and may be absent."""

import re
from collections.abc import Callable

from formulas.characters import HAN
from loaders.documents.elements import Element, name_of
from loaders.office.package import attribute, setting
from loaders.office.symbol_font import symbol

_FUNCTIONS = "arcsin arccos arctan sinh cosh tanh coth sin cos tan cot sec csc log ln lg exp lim max min det gcd"
_FUNCTION = re.compile(rf"(?<![A-Za-z\\])({'|'.join(_FUNCTIONS.split())})(?![a-z])")
_CHINESE = re.compile(f"[{HAN}]+")
_CHARACTERS = str.maketrans(
    {"{": r"\{", "}": r"\}", "%": r"\%", "#": r"\#", "$": r"\$", "〖": "{", "〗": "}", "−": "-"}
    | dict.fromkeys("\u2061\u2062\u2063▒\u200b", "")
)
_OPERATORS = {
    "∑": "sum", "∏": "prod", "∐": "coprod", "∫": "int", "∬": "iint", "∭": "iiint", "∮": "oint",
    "⋃": "bigcup", "⋂": "bigcap", "⋁": "bigvee", "⋀": "bigwedge",
}  # fmt: skip
_ACCENTS = {
    "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "¯": "bar", "\u0307": "dot",
    "\u0308": "ddot", "\u20db": "dddot", "\u20d7": "vec", "\u20d1": "vec", "→": "vec", "\u20d6": "overleftarrow",
    "\u030c": "check", "\u0301": "acute", "\u0300": "grave", "\u0306": "breve", "\u20e1": "overleftrightarrow",
}  # fmt: skip
_FENCES = {
    "": ".", "{": r"\{", "}": r"\}", "⟨": r"\langle ", "⟩": r"\rangle ", "〈": r"\langle ", "〉": r"\rangle ",
    "‖": r"\|", "⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil ",
}  # fmt: skip
# Word numbers an equation by making it an array of one row that ends in #(1).
_EQUATION_NUMBER = re.compile(r"\\#\s*(?:(?:\\left)?\([^()]*\))?\s*$")
_FONTS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}


def to_latex(element: Element | None) -> str:
    if element is None:
        return ""
    name = name_of(element)
    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return ""
    if name in _TEMPLATES:
        return re.sub("@([a-z]+)", lambda slot: _part(element, slot[1]), _TEMPLATES[name])
    return _BUILDERS[name](element) if name in _BUILDERS else "".join(map(to_latex, element))


def _part(element: Element, name: str) -> str:
    """`base` is the part `e`, braced where a script would otherwise hold only its end."""
    latex = to_latex(element.find("{*}" + ("e" if name == "base" else name))).strip()
    whole = len(latex) == 1 or re.fullmatch(r"\\[a-z]+|\d+|[A-Z]+|\\left(?:(?!\\left).)*\\right.", latex)
    return f"{{{latex}}}" if name == "base" and not whole else latex


def _parts(element: Element, name: str = "e") -> list[str]:
    return [to_latex(part) for part in element.iterfind("{*}" + name)]


def _run(run: Element) -> str:
    text = "".join(
        symbol(attribute(inner, "char")) if name_of(inner) == "sym" else inner.text or ""
        for inner in run
        if name_of(inner) in ("t", "sym")
    )
    if re.search(r"\\[A-Za-z]|[_^]\{", text):  # LaTeX that was typed and never built up.
        return text + " "
    text = text.translate(_CHARACTERS)
    if (
        setting(run, "rPr/nor") in ("on", "1", "true")
        and re.search("[A-Za-z]{3}", text)
        and not _FUNCTION.fullmatch(text.strip())
    ):
        return rf"\text{{{text}}}"
    if font := _FONTS.get(setting(run, "rPr/scr")):
        return re.sub("[A-Za-z]+", lambda letters: rf"\{font}{{{letters[0]}}}", text)
    return _CHINESE.sub(r"\\text{\g<0>}", _FUNCTION.sub(r"\\\1 ", text))


def _fraction(element: Element) -> str:
    above, below = _part(element, "num"), _part(element, "den")
    return rf"{{{above} \atop {below}}}" if setting(element, "fPr/type") == "noBar" else rf"\frac{{{above}}}{{{below}}}"


def _radical(element: Element) -> str:
    degree = _part(element, "deg")
    return rf"\sqrt{f'[{degree}]' if degree else ''}{{{_part(element, 'e')}}}"


def _delimited(element: Element) -> str:
    opener, closer = setting(element, "dPr/begChr", "("), setting(element, "dPr/endChr", ")")
    inside = element.findall("{*}e/{*}f")
    if opener == "(" and len(inside) == 1 and setting(inside[0], "fPr/type") == "noBar":
        return rf"\binom{{{_part(inside[0], 'num')}}}{{{_part(inside[0], 'den')}}}"
    content = setting(element, "dPr/sepChr", "|").join(_parts(element))
    return rf"\left{_FENCES.get(opener, opener)}{content}\right{_FENCES.get(closer, closer)}"


def _large_operator(element: Element) -> str:
    sign = setting(element, "naryPr/chr", "∫")
    limits = "".join(
        f"{mark}{{{limit}}}" for mark, name in (("_", "sub"), ("^", "sup")) if (limit := _part(element, name))
    )
    return (f"\\{_OPERATORS[sign]}" if sign in _OPERATORS else sign) + f"{limits} {_part(element, 'e')}"


def _function(element: Element) -> str:
    name, argument = _part(element, "fName"), _part(element, "e")
    name = rf"\operatorname{{{name}}}" if len(name) > 1 and name.isalpha() else name
    return name + (argument if argument.startswith((r"\left", "(")) else f"{{{argument}}}")


def _limit(element: Element) -> str:
    base, limit = _part(element, "e"), _part(element, "lim")
    below = name_of(element) == "limLow"
    if re.fullmatch(r"\\(?:lim|max|min)|\\(?:under|over)brace.*", base):
        return f"{base}{'_' if below else '^'}{{{limit}}}"
    return rf"\{'underset' if below else 'overset'}{{{limit}}}{{{base}}}"


def _grouped(element: Element) -> str:
    """A brace over or under its content, or an arrow with a reaction's conditions."""
    sign, content = setting(element, "groupChrPr/chr", "⏟"), _part(element, "e")
    if sign in ("⏟", "⏞"):
        return rf"\{'underbrace' if sign == '⏟' else 'overbrace'}{{{content}}}"
    if setting(element, "groupChrPr/pos") == "top" and sign == "→" and content.isalpha() and content.isascii():
        return rf"\overrightarrow{{{content}}}"
    return rf"\overset{{{content}}}{{{sign}}}"


def _rows(name: str, rows: list[str]) -> str:
    rows = [_EQUATION_NUMBER.sub("", row) for row in rows]
    if len(rows) == 1 and "&" not in rows[0]:
        return rows[0]
    return rf"\begin{{{name}}}" + r" \\ ".join(rows) + rf"\end{{{name}}}"


_TEMPLATES = {
    "sSup": "@base^{@sup}",
    "sSub": "@base_{@sub}",
    "sSubSup": "@base_{@sub}^{@sup}",
    "sPre": "{}_{@sub}^{@sup}@base",
}
_BUILDERS: dict[str, Callable[[Element], str]] = {
    "r": _run,
    "f": _fraction,
    "rad": _radical,
    "d": _delimited,
    "nary": _large_operator,
    "func": _function,
    "limLow": _limit,
    "limUpp": _limit,
    "groupChr": _grouped,
    "acc": lambda accent: rf"\{_ACCENTS.get(setting(accent, 'accPr/chr'), 'hat')}{{{_part(accent, 'e')}}}",
    "bar": lambda bar: rf"\{'overline' if setting(bar, 'barPr/pos') == 'top' else 'underline'}{{{_part(bar, 'e')}}}",
    "eqArr": lambda array: _rows("aligned", _parts(array)),
    "m": lambda matrix: _rows("matrix", [" & ".join(_parts(row)) for row in matrix.iterfind("{*}mr")]),
}
