"""The older ways in which a Word file holds a formula: MathType objects and EQ fields."""

import io
import re

import olefile

from loaders import limits
from loaders.office.package import OLE_SIGNATURE

_TEX = re.compile(rb"TeX Input Language\0([^\0]{1,20000})\0")
_MATHML = re.compile(rb"<(?:\w{1,9}:)?math[\s>][^\0]{1,100000}?</(?:\w{1,9}:)?math>")
_SWITCH = re.compile(r"\\([A-Za-z])((?:\s*\\(?:[lrb]c\s*\\.|[A-Za-z]{2}\s*-?\d*))*)\s*\(|\\(.)|(.)", re.DOTALL)


def carried_source(data: bytes) -> tuple[str, bytes]:
    """The LaTeX and the MathML that MathType left in an object or in its preview picture; either may be empty."""
    if data.startswith(OLE_SIGNATURE) and (b"TeX Input" in data or b"math" in data):
        data = _equation_stream(data)
    tex, mathml = _TEX.search(data), _MATHML.search(data)
    return tex[1].decode("utf-8", "replace") if tex else "", mathml[0] if mathml else b""


def _equation_stream(data: bytes) -> bytes:
    """A stream's sectors need not be next to each other in the file."""
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as storage:
            return bytes(storage.openstream("Equation Native").read())
    except Exception:  # olefile meets damage with many kinds of error; the bytes may still show the source.
        return data


def field_to_latex(code: str) -> str:
    r"""An EQ field's code, such as `\f(1,2)`, which Chinese exam papers use for fractions, roots and vectors."""
    calls: list[tuple[str, str, list[str]]] = [("", "", [""])]
    for switch, options, escaped, character in _SWITCH.findall(code):
        if switch or character == "(":
            calls.append((switch.lower(), options.lower(), [""]))
            limits.check_depth(len(calls))
        elif character == ")" and len(calls) > 1:
            latex = _call(*calls.pop())
            calls[-1][2][-1] += latex
        elif character == "," and calls[-1][0]:
            calls[-1][2].append("")
        else:
            sign = escaped or character
            calls[-1][2][-1] += "\\" + sign if sign in "{}%" else sign
    return "(".join(",".join(arguments) for _, _, arguments in calls)


def _call(switch: str, options: str, arguments: list[str]) -> str:
    first, last = arguments[0].strip(), arguments[-1].strip()
    if switch == "f":
        return rf"\frac{{{first}}}{{{last}}}"
    if switch == "r":
        return rf"\sqrt[{first}]{{{last}}}" if len(arguments) > 1 and first else rf"\sqrt{{{last}}}"
    if switch == "s":
        return f"^{{{first}}}_{{{last}}}" if len(arguments) > 1 else f"{'_' if 'do' in options else '^'}{{{first}}}"
    if switch == "i" and len(arguments) == 3:
        sign = "sum" if "su" in options else "prod" if "pr" in options else "int"
        return rf"\{sign}_{{{first}}}^{{{arguments[1]}}} {last}"
    if switch == "x":
        return rf"\overline{{{first}}}" if "to" in options else first
    return {"b": _bracket, "a": _array, "o": _overstrike}.get(switch, _plain)(options if switch else "(", arguments)


def _plain(options: str, arguments: list[str]) -> str:
    return f"({arguments[0]})" if options == "(" else ",".join(arguments)


def _bracket(options: str, arguments: list[str]) -> str:
    sides = dict(re.findall(r"\\([lrb])c\s*\\(.)", options)) or {"b": "("}
    both = sides.get("b", "")
    pair = sides.get("l", both), sides.get("r", both.translate(str.maketrans("([{", ")]}")))
    left, right = ("\\" + side if side in ("{", "}") else side.strip() or "." for side in pair)
    return rf"\left{left}{','.join(arguments)}\right{right}"


def _array(options: str, cells: list[str]) -> str:
    columns = re.search(r"co\s*([1-9])", options)
    width = int(columns[1]) if columns else 1
    rows = (" & ".join(cells[start : start + width]) for start in range(0, len(cells), width))
    return cells[0] if len(cells) == 1 else r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"


def _overstrike(options: str, layers: list[str]) -> str:
    base, top = layers[0], layers[-1].strip()
    if len(layers) > 1 and top in ("^{→}", "^{-}", "^{－}"):
        return rf"\{'overrightarrow' if '→' in top else 'overline'}{{{base}}}"
    if len(layers) > 1 and top.startswith("^{") and not base.startswith(("_", "^")):
        return rf"\overset{top[1:]}{{{re.sub('=+', '=', base)}}}"
    return "".join(layers)
