r"""EQ fields (ECMA-376 part 4, §14.10.4.6), such as `eq \f(1,2)`, with which Chinese papers set much of their maths."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from formulas.characters import has_han
from loaders import limits, symbol_font
from loaders.office.equations import latex


class Code(NamedTuple):
    """A run of a field's code. `position` is `superscript`, `subscript` or "". A nested equation `is_latex`."""

    text: str
    position: str = ""
    font: str = ""
    is_latex: bool = False


@dataclass
class _Call:
    """A switch whose arguments are being read. Plain brackets are a call with no switch."""

    switch: str
    options: str
    arguments: list[list[Code]] = field(default_factory=lambda: [[]])


_KEYWORD = re.compile(r"\s*eq(?![a-z])\s*", re.IGNORECASE)
_TOKEN = re.compile(
    r"\\([A-Za-z])((?:\s*\\(?:[lrbfv]c\s*\\.|[A-Za-z]{2}(?:\s*-?\d+)?)){0,12})\s*\("
    r'|(\\\*\s*(?:"[^"]{0,80}"|\w+)\s*)|\\?(.)',
    re.DOTALL | re.IGNORECASE,
)
_NESTED = "\ufffc"
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_CIRCLED = "⓪①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳㉑㉒㉓㉔㉕㉖㉗㉘㉙㉚㉛㉜㉝㉞㉟"
_MIRRORED = str.maketrans("([{<", ")]}>")
_ANGLES = str.maketrans("<>", "⟨⟩")


def circled(number: str) -> str:
    """A number in a circle, or in brackets where Unicode has no such character that formulas know."""
    return _CIRCLED[int(number)] if number.isdecimal() and len(number) < 3 and int(number) < 36 else f"({number})"


def field_to_latex(runs: Sequence[Code]) -> str | None:
    """None if the field is no EQ field."""
    code = "".join(_NESTED if run.is_latex else run.text for run in runs)
    keyword = _KEYWORD.match(code)
    if not keyword:
        return None
    run_at = [run for run in runs for _ in (_NESTED if run.is_latex else run.text)]
    # A field that is raised as a whole is an exponent, and its own runs are not raised again.
    outside = run_at[code.lower().index("eq")].position
    separator = ";" if "," not in code else ","
    calls = [_Call("", "")]
    for token in _TOKEN.finditer(code.rstrip(), keyword.end()):
        switch, options, layout, character = token.groups()
        if switch or token[0] == "(":
            calls.append(_Call((switch or "").lower(), (options or "").lower()))
            limits.check_depth(len(calls))
        elif token[0] == ")" and len(calls) > 1:
            _close(calls)
        elif token[0] == separator and calls[-1].switch:
            calls[-1].arguments.append([])
        elif not layout:
            run = run_at[token.end() - 1]
            text = run.text if run.is_latex else symbol_font.shown(character, run.font)
            calls[-1].arguments[-1].append(
                Code(text, "" if run.position == outside else run.position, "", run.is_latex)
            )
    while len(calls) > 1:
        _close(calls)
    written = latex.trimmed(_written(calls[0].arguments[0]))
    return written if written.startswith(("_", "^")) else latex.positioned(written, outside)


def _close(calls: list[_Call]) -> None:
    call = calls.pop()
    if call.switch:
        arguments = [latex.trimmed(_written(argument)) for argument in call.arguments]
        calls[-1].arguments[-1].append(Code(_SWITCHES.get(call.switch, _list)(call.options, arguments), is_latex=True))
    else:
        inside = call.arguments[0]
        position = inside[0].position if inside and inside[0].position == inside[-1].position else ""
        calls[-1].arguments[-1] += (Code("(", position), *inside, Code(")", position))


def _written(argument: list[Code]) -> str:
    parts = []
    for (position, is_latex), runs in groupby(argument, lambda run: (run.position, run.is_latex)):
        texts = [run.text for run in runs]
        written = latex.join(texts) if is_latex else latex.characters(_PRIVATE.sub("", "".join(texts)))
        parts.append(latex.positioned(written, position))
    return latex.join(parts)


def _script(written: str) -> tuple[str, str]:
    """The mark and the content of LaTeX that is one script; otherwise no mark, and the LaTeX."""
    depth = 0
    if written.startswith(("^{", "_{")):
        for brace in re.finditer(r"(?<!\\)[{}]", written):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                return (written[0], written[2:-1]) if brace.end() == len(written) else ("", written)
    return "", written


def _list(options: str, arguments: list[str]) -> str:
    return ",".join(arguments)


def _shift(options: str, arguments: list[str]) -> str:
    contents = [_script(argument)[1] for argument in arguments]
    if len(contents) > 1:
        return latex.scripts(contents[-1], contents[0])
    shift = re.search(r"(up|do)\s*(-?)(\d*)", options)
    if shift and shift[3] and not shift[3].strip("0"):
        return arguments[0]
    is_lowered = shift is not None and (shift[1] == "do") != (shift[2] == "-")
    return f"{'_' if is_lowered else '^'}{{{contents[0]}}}" if contents[0] else ""


def _integral(options: str, arguments: list[str]) -> str:
    below, above, body = [*arguments, "", ""][:3]
    own = re.search(r"[fv]c\s*\\(.)", options)
    sign = own[1] if own else "∑" if "su" in options else "∏" if "pr" in options else "∫"
    return latex.large_operator(latex.characters(sign), _script(below)[1], _script(above)[1], body)


def _box(options: str, arguments: list[str]) -> str:
    content = ",".join(arguments)
    sides = set(re.findall("to|bo|le|ri", options))
    if sides == {"le", "ri"}:
        return latex.fence("|", content, "|")
    if sides == {"to"}:
        return latex.accent("¯", content)
    return latex.underline(content) if sides == {"bo"} else rf"\boxed{{{content}}}" if content else r"\square"


def _bracket(options: str, arguments: list[str]) -> str:
    sides = dict(re.findall(r"\\([lrb])c\s*\\(.)", options)) or {"b": "("}
    both = sides.get("b", "")
    left, right = (
        symbol_font.shown(side, "").translate(_ANGLES)
        for side in (sides.get("l", both), sides.get("r", both.translate(_MIRRORED)))
    )
    return latex.fence(left, ",".join(arguments), right)


def _array(options: str, cells: list[str]) -> str:
    columns = re.search(r"co\s*([1-9]\d?)", options)
    width = int(columns[1]) if columns else 1
    if width == 1:
        return latex.pile(cells)
    return latex.matrix([cells[start : start + width] for start in range(0, len(cells), width)])


def _overstrike(options: str, layers: list[str]) -> str:
    """Layers printed on each other. Which are raised or lowered tells what they make."""
    levels: dict[str, list[str]] = {"^": [], "_": [], "": []}
    for mark, content in map(_script, layers):
        levels[mark] += [content] if content else []
    above, below, bases = latex.join(levels["^"]), latex.join(levels["_"]), levels[""]
    if r"\bigcirc" in bases and len(layers) == 2:
        content = above + below + "".join(base for base in bases if base != r"\bigcirc")
        return circled(content)
    if "ad" in options and bases:  # A phonetic guide, of which only the guided word is text.
        return bases[0]
    if len(layers) == 2 and not (above or below) and "al" in options:
        return latex.scripts(layers[1], layers[0])
    if len(bases) == 2 and latex.is_accent(bases[1]):
        return latex.accent(bases[1], bases[0])
    if bases == ["=", "/"]:
        return r"\ne"
    if bases:
        return latex.stack(latex.join(bases), above, below)
    if latex.is_long_sign(below):
        return latex.stack(below, above, "")
    if below and latex.is_accent(above) and "al" not in options:
        return latex.accent(above, below)
    if "" in layers and has_han(above) and "al" not in options:
        # The sign of a reversible reaction is a private character of a typesetter's font, and was dropped.
        return latex.stack(r"\rightleftharpoons", above, below)
    return latex.scripts(below, above)


_SWITCHES: dict[str, Callable[[str, list[str]], str]] = {
    "a": _array,
    "b": _bracket,
    "d": lambda options, arguments: latex.underline("") if "li" in options else ",".join(arguments),
    "f": lambda _, arguments: latex.fraction(arguments[0], ",".join(arguments[1:])),
    "i": _integral,
    "o": _overstrike,
    "r": lambda _, arguments: latex.root(arguments[-1], _script(arguments[0])[1] if len(arguments) > 1 else ""),
    "s": _shift,
    "x": _box,
}
