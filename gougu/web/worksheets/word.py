"""A worksheet as a Word file, whose formulas are equations that can be edited."""

from io import BytesIO

from docx import Document as new_document
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Cm, Pt
from docx.text.paragraph import Paragraph

from gougu.web.mathml import convert
from gougu.web.runs import Run
from gougu.web.worksheets.equations import equation
from gougu.web.worksheets.sheet import Block, Picture, Sheet

_INDENT = Cm(0.9)


def word(sheet: Sheet, pictures: dict[str, Picture]) -> bytes:
    document = _blank()
    document.core_properties.title, document.core_properties.author = sheet.title[:255], ""
    document.core_properties.comments = ""
    _heading(document, sheet.title, 18)
    line = document.add_paragraph(sheet.say("Name ____________  Class ____________  Date ____________"))
    line.alignment, line.paragraph_format.space_after = WD_ALIGN_PARAGRAPH.CENTER, Pt(14)
    for number, item in enumerate(sheet.items, 1):
        _numbered(document, number, item.question, pictures).paragraph_format.space_after = Cm(
            4 if sheet.has_room else 0.4
        )
    if sheet.key:
        _heading(document, sheet.say("Answer key"), 14).paragraph_format.page_break_before = True
    for number, answer in sheet.key:
        _numbered(document, number, answer, pictures)
    content = BytesIO()
    document.save(content)
    return content.getvalue()


def _blank() -> Document:
    """A4, in the fonts of a Chinese exam paper."""
    document = new_document()
    page, style = document.sections[0], document.styles["Normal"]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.2)
    style.font.name, style.font.size = "Times New Roman", Pt(11)
    style.element.rPr.rFonts.set(qn("w:eastAsia"), "宋体")
    style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(4), 1.2
    return document


def _heading(document: Document, text: str, points: int) -> Paragraph:
    paragraph = document.add_paragraph()
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    font = paragraph.add_run(text).font
    font.size, font.bold = Pt(points), True
    return paragraph


def _numbered(document: Document, number: int, blocks: list[Block], pictures: dict[str, Picture]) -> Paragraph:
    """Returns the last paragraph."""

    def indented() -> Paragraph:
        added = document.add_paragraph()
        added.paragraph_format.left_indent = _INDENT
        return added

    paragraph = indented()
    paragraph.paragraph_format.first_line_indent = -_INDENT
    paragraph.add_run(f"{number}.\t")
    for at, block in enumerate(blocks):
        paragraph = indented() if at and block.runs else paragraph
        for place, run in enumerate(block.runs):
            if place and "display" in (block.runs[place - 1].kind, run.kind):
                paragraph = indented()
            _add(paragraph, run)
        for picture in (pictures[name] for name in block.figures if name in pictures):
            paragraph.paragraph_format.keep_with_next = True
            paragraph = indented()
            paragraph.add_run().add_picture(BytesIO(picture.content), width=Cm(picture.centimetres))
    return paragraph


def _add(paragraph: Paragraph, run: Run) -> None:
    math = None if run.kind == "prose" else convert(run.text)
    if math is None:
        paragraph.add_run(run.words)
    else:
        paragraph.paragraph_format.element.append(equation(math, run.kind == "display"))
