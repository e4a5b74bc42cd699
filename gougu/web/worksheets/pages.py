"""The worksheet's page, and its files."""

from io import BytesIO
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from formulas.errors import GouguError
from gougu.web.rendering import render
from gougu.web.visits import Visit
from gougu.web.worksheets import texts
from gougu.web.worksheets.sheet import pictures_of, sheet_of
from gougu.web.worksheets.word import word
from kg.store.generations import Generation

# By extension: the name, the media type and the writer.
FORMATS = {
    "docx": ("Word", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", word),
    "md": ("Markdown", "text/markdown", texts.markdown),
    "tex": ("LaTeX", "application/x-tex", texts.latex),
    "csv": ("CSV", "text/csv", texts.table),
}


class Download(NamedTuple):
    name: str
    media_type: str
    content: bytes


def worksheet_page(generation: Generation, visit: Visit) -> str:
    formats = {extension: name for extension, (name, _, _) in FORMATS.items()}
    return render(visit, "worksheet", sheet=sheet_of(generation, visit), formats=formats)


def worksheet_file(generation: Generation, visit: Visit) -> Download:
    """A text file with figures comes in a zip archive with them."""
    if (extension := visit.one("format")) not in FORMATS:
        raise GouguError(f"there is no format {extension!r}; choose from {', '.join(FORMATS)}")
    if not (sheet := sheet_of(generation, visit)).items:
        raise GouguError("the worksheet is empty; tick problems on a results page")
    _, media_type, write = FORMATS[extension]
    pictures = pictures_of(generation.store, sheet)
    content = write(sheet, pictures)
    if not pictures or write is word:
        return Download(f"{sheet.title[:60]}.{extension}", media_type, content)
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr(f"worksheet.{extension}", content)
        for picture in pictures.values():
            archive.writestr(picture.file, picture.content)
    return Download(f"{sheet.title[:60]}.zip", "application/zip", packed.getvalue())
