"""Pieces of a Word paper, to be put together by `format_samples.docx`."""

import io

from PIL import Image

from tests.support.format_samples import word_run


def p(*parts, properties=""):
    runs = "".join(part if part.startswith("<") else word_run(part) for part in parts)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def table(*rows):
    def cell(content):
        text, properties = (content, "") if isinstance(content, str) else content
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{''.join(map(p, text.split('¶')))}</w:tc>"

    return f"<w:tbl>{''.join('<w:tr>' + ''.join(map(cell, row)) + '</w:tr>' for row in rows)}</w:tbl>"


def drawing(part, width=120, height=60, look=""):
    extent = f'<w:extent cx="{width * 12700}" cy="{height * 12700}"/>'
    picture = f'<w:pic><w:blipFill><w:blip r:embed="{part}"/>{look}</w:blipFill></w:pic>'
    return f"<w:r><w:drawing><w:inline>{extent}{picture}</w:inline></w:drawing></w:r>"


def picture(kind):
    """Black on the left and white on the right."""
    image, content = Image.new("RGB", (40, 20), "white"), io.BytesIO()
    image.paste("black", (0, 0, 20, 20))
    image.save(content, kind)
    return content.getvalue()
