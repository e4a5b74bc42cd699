"""A worksheet as a Word file, whose formulas are equations that can be edited."""

from io import BytesIO

from docx import Document as new_document
from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Cm, Pt
from docx.text.paragraph import Paragraph

from gougu.web.blocks import Block, column_widths, grid_of, lines_of
from gougu.web.mathml import convert
from gougu.web.runs import Run
from gougu.web.worksheets.equations import equation
from gougu.web.worksheets.sheet import LINE_CENTIMETRES, Pictures, Sheet

_INDENT = Cm(0.9)


def word(sheet: Sheet, pictures: Pictures) -> bytes:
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


def _numbered(document: Document, number: int, blocks: list[Block], pictures: Pictures) -> Paragraph:
    """Returns the last paragraph."""

    def indented() -> Paragraph:
        added = document.add_paragraph()
        added.paragraph_format.left_indent = _INDENT
        return added

    paragraph = indented()
    paragraph.paragraph_format.first_line_indent = -_INDENT
    paragraph.add_run(f"{number}.\t")
    lines = lines_of(blocks)
    for at, line in enumerate(lines):
        if line[0].rows:
            paragraph.paragraph_format.keep_with_next = True
            _table(document, line[0], pictures)
            # Word joins tables that touch, and the room after a problem needs a paragraph to hold it.
            paragraph = indented() if at + 1 == len(lines) or lines[at + 1][0].rows else paragraph
            continue
        if at:
            paragraph.paragraph_format.keep_with_next = bool(line[0].runs and line[0].runs[0].figure) or None
            paragraph = indented()
        for place, block in enumerate(line):
            if place:
                paragraph.paragraph_format.tab_stops.add_tab_stop(
                    Cm(_INDENT.cm + LINE_CENTIMETRES * place / block.across)
                )
                paragraph.add_run("\t")
            for index, run in enumerate(block.runs):
                if index and "display" in (block.runs[index - 1].kind, run.kind):
                    paragraph = indented()
                _add(paragraph, run, pictures)
    return paragraph


def _table(document: Document, block: Block, pictures: Pictures) -> None:
    grid = grid_of(block.rows)
    widths = column_widths(grid, LINE_CENTIMETRES)
    table = document.add_table(len(block.rows), len(widths), style="Table Grid")
    table.alignment, table.autofit = WD_TABLE_ALIGNMENT.CENTER, False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Cm(width)
    boxes = [row.cells for row in table.rows]
    for (row, at), cell in grid.items():
        box = boxes[row][at]
        if max(cell.rows, cell.columns) > 1:
            box = box.merge(boxes[row + cell.rows - 1][at + cell.columns - 1])
        box.width, box.vertical_alignment = Cm(sum(widths[at : at + cell.columns])), WD_CELL_VERTICAL_ALIGNMENT.CENTER
        box.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        for run in cell.runs:
            _add(box.paragraphs[0], run, pictures)


def _add(paragraph: Paragraph, run: Run, pictures: Pictures) -> None:
    if picture := run.figure and pictures.get(run.figure):
        paragraph.add_run().add_picture(BytesIO(picture.content), Cm(picture.width), Cm(picture.height))
    elif run.kind in ("inline", "display") and (math := convert(run.text)) is not None:
        paragraph.paragraph_format.element.append(equation(math, run.kind == "display"))
    else:
        paragraph.add_run(run.words)
