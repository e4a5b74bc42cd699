"""Cuts the body of a LaTeX `tabular` into rows and cells."""

import re
from collections.abc import Callable

from loaders.text.macros import Input
from loaders.text.manuscript import TableCell
from loaders.text.tokens import SWALLOWED_LINE

TABLES = ("tabular", "tabularx", "longtable", "tblr", "longtblr")
_EDGE = re.compile(r"\\\\\*?(?:\[[-\d. ]*\w\w\])?|\\(?:tabularnewline|begin|end)\b|\\.|[{}&]", re.DOTALL)
_RULE = re.compile(
    r"\\(?:(?:hline|(?:top|mid|bottom)rule|end(?:first)?head|end(?:last)?foot)\b(?:\[[^\]]{0,20}\])?"
    rf"|(?:cline|cmidrule|rowcolor|Xhline)(?:\(\w*\))?\{{[^{{}}]*\}})|{SWALLOWED_LINE}"
)
_SPAN = re.compile(r"\s*\\multi(column|row)\b")
_WIDEST_SPAN = 1_000


def read_rows(source: Input, text_of: Callable[[str], str]) -> list[list[TableCell]]:
    r"""Reads up to the table's `\end`. `text_of` turns a cell's LaTeX into text."""
    rows = []
    covered_until: dict[int, int] = {}
    for number, written in enumerate(_cut(source)):
        row, column = [], 0
        for latex in written:
            latex, columns, height = _unspanned(_RULE.sub("", latex))
            # The rows below a \multirow hold an empty cell in its place.
            if covered_until.get(column, 0) <= number or latex.strip():
                row.append(TableCell(text_of(latex), columns, height))
                covered_until[column] = number + height
            column += columns
        if len(written) > 1 or any(cell.text for cell in row):
            rows.append(row)
    return rows


def _cut(source: Input) -> list[list[str]]:
    rows: list[list[str]] = [[]]
    depth, start, end = 0, source.position, len(source.text)
    for edge in _EDGE.finditer(source.text, start):
        if edge[0] == r"\end" and depth <= 0:
            end = edge.start()
            break
        if edge[0] in ("{", r"\begin"):
            depth += 1
        elif edge[0] in ("}", r"\end"):
            depth -= 1
        elif depth <= 0 and edge[0].startswith(("&", "\\\\", r"\tabularnewline")):
            rows[-1].append(source.text[start : edge.start()])
            start = edge.end()
            if edge[0] != "&":
                rows.append([])
    rows[-1].append(source.text[start:end])
    source.position = end
    return rows


def _unspanned(latex: str) -> tuple[str, int, int]:
    """The content of a cell, and how many columns and rows it takes."""
    spans = {"column": 1, "row": 1}
    for _ in spans:
        if span := _SPAN.match(latex):
            source = Input(latex[span.end() :])
            source.group("[")
            count = source.argument().strip()
            source.argument()  # The alignment, or the width.
            spans[span[1]] = min(int(count), _WIDEST_SPAN) if re.fullmatch("[1-9][0-9]{0,5}", count) else 1
            latex = source.argument() + source.text[source.position :]
    return latex, spans["column"], spans["row"]
