"""Question banks in Excel workbooks: every sheet that has a header, with the pictures that stand on its rows."""

import base64
import datetime
import io
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import IO, Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText

from loaders import limits
from loaders.banks.tables import Row, records_of_rows
from loaders.documents.elements import name_of
from loaders.limits import Unreadable
from loaders.office.package import Package, attribute
from loaders.piece import Options, Record, Rejected

_COLUMNS = 500
_ROWS = 1 << 20
_SCRIPT_TAGS = {"superscript": "sup", "subscript": "sub"}


def records(stream: IO[bytes], options: Options) -> Iterator[Record | Rejected]:
    data = limits.read_limited(stream)
    package = Package(data, ".xlsx")
    refusals = []
    sheets = [(title, rows) for title, rows in _sheets(data, package) if rows]
    for title, rows in sheets:
        pictures = _pictures(package, title)
        try:
            for record in records_of_rows(rows, options, f"sheet {title}, row"):
                if isinstance(record, Record):
                    record = record._replace(cells=(*record.cells, *pictures.get(record.line, ())))
                yield record
        except Unreadable as error:
            refusals.append(Rejected(f"sheet {title}", str(error), "note"))
    if refusals and len(refusals) == len(sheets):
        raise Unreadable(refusals[0].cause)
    yield from refusals  # Templates have a sheet of instructions beside the questions.


def _sheets(data: bytes, package: Package) -> list[tuple[str, list[Row]]]:
    try:
        # openpyxl warns of each feature that it drops, and prints some errors.
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, rich_text=True)
            return [(sheet.title, list(_rows(sheet))) for sheet in book.worksheets]
    except Exception as error:  # openpyxl meets a damaged part with whatever error its code happens to run into.
        raise package.damaged() from error


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Many programs write a wrong size.
    for number, cells in zip(range(1, _ROWS + 1), sheet.iter_rows(), strict=False):
        if any(cell.value is not None for cell in cells[:_COLUMNS]):
            yield Row(number, tuple(map(_shown, cells[:_COLUMNS])))


def _shown(cell: Any) -> str:
    """The value much as Excel shows it."""
    value = cell.value
    if isinstance(value, CellRichText):
        return "".join(map(_run, value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        style = cell.number_format or ""
        return (
            f"{value * 100:.15g}%"
            if style.endswith("%")
            else f"{value:.15g}".zfill(0 if style.strip("0") else len(style))
        )
    return "" if value is None else str(value).replace("_x000D_", "")


def _run(run: Any) -> str:
    tag = None if isinstance(run, str) else _SCRIPT_TAGS.get(run.font.vertAlign)
    return f"<{tag}>{run}</{tag}>" if tag else str(run)


def _pictures(package: Package, title: str) -> dict[int, list[tuple[str, str]]]:
    """Cells for the pictures of a sheet, by the row of each one's top left corner."""
    book = package.xml("xl/workbook.xml")
    sheets = () if book is None else book.iterfind(".//{*}sheet")
    link = next((attribute(sheet, "id") for sheet in sheets if sheet.get("name") == title), "")
    pictures: dict[int, list[tuple[str, str]]] = {}
    room = limits.FILE_BYTES
    for part in package.links(package.links("xl/workbook.xml").get(link, ""), "/drawing").values():
        drawing, media = package.xml(part), package.links(part)
        for anchor in () if drawing is None else drawing:
            row = anchor.findtext("{*}from/{*}row", "") if name_of(anchor) else ""
            for picture in anchor.iterfind(".//{*}blip") if row.isdecimal() and len(row) < 8 else ():
                data = package.read(media.get(attribute(picture, "embed"), ""))
                room -= len(data)
                limits.check_size(limits.FILE_BYTES - room)
                pictures.setdefault(int(row) + 1, []).append(
                    ("figure", "data:;base64," + base64.b64encode(data).decode())
                )
    return pictures
