"""PowerPoint 97, WPS and OpenDocument presentations.

When LibreOffice 7.4 writes a .pptx, the embedded objects of every slide overwrite those of the others. So the objects
are decoded from its own format first, and each goes on as a picture that is described by its LaTeX.
"""

import posixpath
from dataclasses import replace

from lxml import etree

from loaders import figures
from loaders.conversion.libreoffice import convert
from loaders.documents.elements import Element, text_of
from loaders.formats import suffix_of
from loaders.model import UNREAD_FORMULA
from loaders.office.equations.objects import equation_stream, object_to_latex
from loaders.office.package import OLE_SIGNATURE, Package, attribute
from loaders.piece import Piece
from loaders.slides import pptx
from loaders.text.manuscript import Manuscript

_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_DESCRIPTION = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}desc"
_DATA = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}binary-data"
# A GIF of one pixel, since a frame with no picture would be dropped.
_PIXEL = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw=="


def read(piece: Piece, manuscript: Manuscript) -> None:
    assert isinstance(piece.content, bytes)
    data = piece.content
    if data.startswith(OLE_SIGNATURE):
        data = convert(data, suffix_of(piece.name), ".odp")
    package = Package(data, ".pptx")
    # WPS also saves the new format under the old extensions.
    if (content := package.xml("content.xml")) is not None:
        for embedded in list(content.iter(f"{_DRAW}object-ole")):
            _make_picture(embedded, package)
        data = convert(package.rewritten({"content.xml": etree.tostring(content)}), ".odp", ".pptx")
    pptx.read(replace(piece, content=data), manuscript)


def _make_picture(embedded: Element, package: Package) -> None:
    frame = embedded.getparent()
    if frame is None:
        return
    data = package.read(posixpath.normpath(attribute(embedded, "href"))) or figures.embedded(text_of(embedded))
    frame.remove(embedded)
    if not equation_stream(data):
        return
    latex = object_to_latex(data)
    if latex is not None or frame.find(f"{_DRAW}image") is None:
        frame[:] = []
        etree.SubElement(etree.SubElement(frame, f"{_DRAW}image"), _DATA).text = _PIXEL
    etree.SubElement(frame, _DESCRIPTION).text = UNREAD_FORMULA if latex is None else f"${latex} $"
