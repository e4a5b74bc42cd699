"""The same problems written in every format, for the format benchmark, the fuzzer and the tests."""

import csv
import gzip
import io
import json
import zipfile
from collections.abc import Callable
from html import escape
from typing import NamedTuple

import openpyxl


class Exercise(NamedTuple):
    words: str
    latex: str
    mathml: str
    omml: str


def math_run(text: str) -> str:
    return f"<m:r><m:t>{escape(text)}</m:t></m:r>"


def word_run(text: str, properties: str = "") -> str:
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


EXERCISES = (
    Exercise(
        "一辆汽车在平直的公路上匀速行驶，求它的速度。",
        r"v=\frac{s}{t}",
        "<mi>v</mi><mo>=</mo><mfrac><mi>s</mi><mi>t</mi></mfrac>",
        f"{math_run('v=')}<m:f><m:num>{math_run('s')}</m:num><m:den>{math_run('t')}</m:den></m:f>",
    ),
    Exercise(
        "物体受到水平拉力，由F=ma求出加速度，再求正方形的面积。",
        "S=a^{2}",
        "<mi>S</mi><mo>=</mo><msup><mi>a</mi><mn>2</mn></msup>",
        f"{math_run('S=')}<m:sSup><m:e>{math_run('a')}</m:e><m:sup>{math_run('2')}</m:sup></m:sSup>",
    ),
    Exercise(
        "A square has the given area, and costs 3 yuan. Find its side.",
        r"a=\sqrt{S}",
        "<mi>a</mi><mo>=</mo><msqrt><mi>S</mi></msqrt>",
        f"{math_run('a=')}<m:rad><m:e>{math_run('S')}</m:e></m:rad>",
    ),
)
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
    'xmlns:o="urn:schemas-microsoft-com:office:office" xmlns:v="urn:schemas-microsoft-com:vml"'
)


def zipped(parts: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def docx(body: str, parts: dict[str, bytes] | None = None, numbering: str = "") -> bytes:
    """Each of `parts` is linked under its own name as id."""
    parts = parts or {}
    links = "".join(f'<Relationship Id="{name}" Target="{name}"/>' for name in parts)
    texts = {
        "word/document.xml": f"<w:document {_NAMESPACES}><w:body>{body}</w:body></w:document>",
        "word/numbering.xml": f"<w:numbering {_NAMESPACES}>{numbering}</w:numbering>",
        "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    return zipped({name: text.encode() for name, text in texts.items()} | {f"word/{k}": v for k, v in parts.items()})


def pdf(pages: list[str]) -> bytes:
    """Each page is a content stream, in which /F is Helvetica."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in pages:
        resources = f"/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{resources}>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{text}{table}trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF".encode()


def xlsx(*sheets: list[list[object]]) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _csv(rows: list[list[object]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def samples(count: int) -> dict[str, bytes]:
    """By file name, `count` problems with one marked-up formula each. The PDF's are English, in its base font."""
    items = [(number + 1, EXERCISES[number % len(EXERCISES)]) for number in range(count)]

    def each(write: Callable[[int, Exercise], str]) -> str:
        return "".join(write(number, exercise) for number, exercise in items)

    records = [{"id": f"q{n}", "question": e.words, "solution": f"${e.latex}$", "grade": "8"} for n, e in items]
    rows: list[list[object]] = [["编号", "题干", "解析", "年级"], *([*record.values()] for record in records)]
    cells = [{"cell_type": "markdown", "source": [f"{n}. {e.words}\n", f"${e.latex}$"]} for n, e in items]
    texts = {
        "md": "# 练习\n\n" + each(lambda n, e: f"{n}. **{e.words}**\n\n解：${e.latex}$\n\n"),
        "html": "<title>练习</title>\n" + each(lambda n, e: f"<p>{n}. {e.words}<math>{e.mathml}</math></p>\n"),
        "xml": "<doc>\n" + each(lambda n, e: f"<para>{n}. {e.words}<math>{e.mathml}</math></para>\n") + "</doc>\n",
        "tex": "\\newcommand{\\so}[1]{$#1$}\n\\begin{document}\n\\begin{enumerate}\n"
        + each(lambda n, e: f"\\item \\emph{{{e.words}}} \\so{{{e.latex}}} % {n}\n")
        + "\\end{enumerate}\n\\end{document}\n",
        "ipynb": json.dumps({"cells": cells}, ensure_ascii=False, indent=1),
        "json": json.dumps(records, ensure_ascii=False, indent=1),
        "jsonl": "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records),
        "csv": _csv(rows, ","),
        "tsv": _csv(rows, "\t"),
    }
    line = f"/F 10 Tf ({EXERCISES[2].words} Use S=a) Tj /F 7 Tf 4 Ts (2) Tj 0 Ts 0 -30 Td "
    files = {suffix: text.encode() for suffix, text in texts.items()} | {
        "jsonl.gz": gzip.compress(texts["jsonl"].encode(), mtime=0),
        "xlsx": xlsx(rows),
        "docx": docx(each(lambda n, e: f"<w:p>{word_run(f'{n}. {e.words}')}<m:oMath>{e.omml}</m:oMath></w:p>")),
        "pdf": pdf([f"BT 50 800 Td {line * min(25, count - start)}ET" for start in range(0, count, 25)]),
    }
    return {f"sample.{suffix}": data for suffix, data in files.items()}
