"""Question banks in Excel 97, WPS and OpenDocument workbooks, and the web pages that sites export as .xls."""

import io
from collections.abc import Iterator
from typing import IO

from loaders import limits
from loaders.banks import csv, xlsx
from loaders.conversion.libreoffice import convert
from loaders.office.package import OLE_SIGNATURE, Package
from loaders.piece import Options, Record, Rejected


def records(stream: IO[bytes], options: Options) -> Iterator[Record | Rejected]:
    data = limits.read_limited(stream)
    if data.startswith(b"PK"):
        package = Package(data, ".xlsx")
        if not package.read("xl/workbook.xml"):
            data = convert(data, ".ods" if package.read("content.xml") else ".xlsb", ".xlsx")
    elif data.startswith(OLE_SIGNATURE) or data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        data = convert(data, ".xls", ".xlsx")
    else:
        return csv.records(io.BytesIO(data), options)
    return xlsx.records(io.BytesIO(data), options)
