"""Which module reads which file, and what to tell people about the files that none reads.

A module for documents has `read(piece, manuscript)`, and `gather(text, neighbours, encoding)` if it has its own way
to name other files. One for question banks has `records(stream, options)`.
"""

from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple


class Format(NamedTuple):
    module: str
    holds: Literal["text", "bytes", "records"]

    def load(self) -> ModuleType:
        """Imported late, so that a folder of Markdown never pays for the PDF or spreadsheet libraries."""
        return import_module(f"loaders.{self.module}")


_SUFFIXES = {
    Format("documents.markdown", "text"): ".md .markdown .mdx .mmd .qmd .rmd .txt .text",
    Format("documents.html", "text"): ".html .htm .xhtml .shtml",
    Format("documents.xml", "text"): ".xml .cnxml .nxml .jats .mml",
    Format("documents.latex", "text"): ".tex .latex .ltx",
    Format("documents.notebook", "text"): ".ipynb",
    Format("office.docx", "bytes"): ".docx .docm .dotx",
    Format("pages.pdf", "bytes"): ".pdf",
    Format("banks.json_lines", "records"): ".jsonl .ndjson",
    Format("banks.json", "records"): ".json",
    Format("banks.csv", "records"): ".csv .tsv .tab",
    Format("banks.xlsx", "records"): ".xlsx .xlsm",
}
FORMATS = {suffix: form for form, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

_ADVICE = {
    "open it in Word or WPS and save it as .docx": ".doc .dot .wps .wpt .rtf .odt .pages",
    "open it in Excel or WPS and save it as .xlsx": ".xls .xlsb .et .ods .numbers",
    "export the slides as PDF, or paste their text and equations into a .docx": ".ppt .pptx .pps .ppsx .dps .odp",
    "convert it to .docx or HTML, for example with pandoc": ".epub .mobi .azw3 .rst .adoc .org .typ .chm",
    "open it in a browser and save it as HTML": ".mht .mhtml .webarchive",
    "print it to PDF; a scan also needs text recognition (OCR)": ".caj .djvu .xps .ofd .ps",
    "unpack it and index the folder": ".zip .rar .7z .tar .tgz",
}
ADVICE = {suffix: advice for advice, suffixes in _ADVICE.items() for suffix in suffixes.split()}


def suffix_of(name: str) -> str:
    """The extension that tells the format: `.jsonl` for `Bank.JSONL.gz`."""
    stem, dot, suffix = name.lower().removesuffix(".gz").rpartition(".")
    return dot + suffix if stem else ""


def refusal(name: str) -> str:
    """Why a file of this name is not read, and what to do."""
    suffix = suffix_of(name)
    usual = "use Markdown, text, HTML, XML, LaTeX, docx, PDF, ipynb, JSON, JSON Lines, CSV, TSV or xlsx"
    kind = f"{suffix} files" if suffix else "files without an extension"
    return f"{kind} are not read; {ADVICE.get(suffix, usual)}"
