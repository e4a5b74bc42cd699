"""Rows to records, for CSV and spreadsheets: where is the header, and which rows are data?"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from loaders.banks.columns import fields_of, has_text, no_text_column
from loaders.piece import Options, Record, Rejected

HEADER_ROWS = 30
"""How far down the header may stand, below titles and notes."""


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]


def header_score(cells: Sequence[str], options: Options) -> int:
    """How many columns this row names, if it names the text's."""
    columns = tuple(cell[:100] for cell in cells)
    return sum(map(bool, fields_of(columns, options))) if has_text(columns, options) else 0


def records_of_rows(rows: Iterable[Row], options: Options, place: str) -> Iterator[Record | Rejected]:
    """`place` is the word before a row's number."""
    filled = (row for row in rows if any(cell.strip() for cell in row.cells))
    top = list(islice(filled, HEADER_ROWS))
    if not top:
        return
    header = max(top, key=lambda row: header_score(row.cells, options))
    if not header_score(header.cells, options):
        raise no_text_column(max(top, key=lambda row: sum(map(bool, row.cells))).cells)
    columns = [cell.strip() or f"column {number}" for number, cell in enumerate(header.cells, 1)]
    for line, cells in chain(top[top.index(header) + 1 :], filled):
        if any(cell.strip() for cell in cells[len(columns) :]):
            cause = f"it has {len(cells)} cells under {len(columns)} columns; quote text that holds the separator"
            yield Rejected(f"{place} {line}", cause)
        elif cells != header.cells:  # Joined exports repeat their header.
            padded = chain(cells, [""] * len(columns))
            yield Record(tuple(zip(columns, padded, strict=False)), line, f"{place} {line}")
