"""A worksheet as Markdown, LaTeX or CSV. Formulas are written out anew, so no command of a document reaches TeX."""

import csv
import re
from collections.abc import Callable
from io import StringIO

from formulas.notation import display_latex
from gougu.web.runs import Run
from gougu.web.worksheets.sheet import Block, Picture, Sheet

Pictures = dict[str, Picture]

_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>$&~#|]|(?:^|(?<=\n))[-+=]")
_LIST_NUMBER = re.compile(r"^(\s*\d+)([.)])(?=\s)", re.MULTILINE)
_TEX_SIGNS = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "\n": "\\par\n"}
)
_PREAMBLE = r"""% Compile with XeLaTeX.
\PassOptionsToPackage{no-math}{fontspec}
\documentclass[a4paper,11pt]{article}
\usepackage[margin=2.2cm]{geometry}
\usepackage[scheme=plain]{ctex}
\usepackage{mathtools,amssymb,graphicx}
% Greek letters, signs and circled numbers in prose come from the Chinese font.
\xeCJKDeclareCharClass{CJK}{"0370->"03FF, "2100->"27BF}
% Commands that web renderers know and LaTeX does not, and cases with any number of columns.
\def\lt{<}\def\gt{>}\def\degree{^\circ}\let\exist\exists\let\infin\infty\let\oiint\iint\let\overrightharpoon\vec
\def\R{\mathbb{R}}\def\N{\mathbb{N}}\def\Z{\mathbb{Z}}\def\Complex{\mathbb{C}}\let\Reals\R\let\reals\R
\def\eqdef{\overset{\text{def}}{=}}\def\overparen{\overset{\frown}}
\newcommand{\xlongequal}[2][]{\underset{#1}{\overset{#2}{=\!=\!=}}}
\renewenvironment{cases}{\left\{\begin{array}{@{}*{9}{l}}}{\end{array}\right.}
\catcode`⟨=\active \def⟨{\ensuremath{\langle}}\catcode`⟩=\active \def⟩{\ensuremath{\rangle}}
\setlength{\parindent}{0pt}
\setlength{\emergencystretch}{3em}
\begin{document}
% With xeCJK loaded, amsmath's own fails inside aligned.
\def\cdots{\mathinner{\cdotp\cdotp\cdotp}}
"""


def _joined(runs: list[Run], prose: Callable[[str], str], display: str = "\n$${}$$\n") -> str:
    forms = {"inline": "${}$", "display": display}
    parts = [prose(run.words) if run.kind == "prose" else forms[run.kind].format(_latex(run)) for run in runs]
    # Two formulas that touch would read as the opening of a displayed one.
    return "".join(
        part + (" " if part.endswith("$") and after.startswith("$") else "")
        for part, after in zip(parts, [*parts[1:], ""], strict=False)
    ).strip()


def _latex(run: Run) -> str:
    # With a space after it, no reader of Markdown takes < for the start of a tag.
    return display_latex(run.text).replace("<", "< ").strip()


def _markdown_prose(words: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN_SIGN.sub(r"\\\g<0>", words)).replace("\n", "  \n")


def _paragraphs(
    blocks: list[Block], pictures: Pictures, text: Callable[[list[Run]], str], figure: Callable[[Picture], str]
) -> str:
    parts = [
        part
        for block in blocks
        for part in (text(block.runs), *(figure(pictures[name]) for name in block.figures if name in pictures))
    ]
    return "\n\n".join(filter(None, parts))


def _markdown_figure(picture: Picture) -> str:
    return f"![]({picture.file})"


def markdown(sheet: Sheet, pictures: Pictures) -> bytes:
    def numbered(number: int, blocks: list[Block]) -> str:
        text = _paragraphs(blocks, pictures, lambda runs: _joined(runs, _markdown_prose), _markdown_figure)
        return f"{number}. " + re.sub(r"\n(?=.)", "\n" + " " * len(f"{number}. "), text)

    parts = [f"# {_markdown_prose(sheet.title)}"]
    parts += [numbered(number, item.question) for number, item in enumerate(sheet.items, 1)]
    # In a list, the numbers after a problem with no answer would close up.
    key = [numbered(number, answer).replace(". ", "\\. ", 1) for number, answer in sheet.key]
    parts += [f"## {sheet.say('Answer key')}", *(re.sub(r"\n +", "\n", answer) for answer in key)] if key else []
    return "\n\n".join(parts).encode() + b"\n"


def latex(sheet: Sheet, pictures: Pictures) -> bytes:
    def prose(words: str) -> str:
        return words.translate(_TEX_SIGNS)

    def figure(picture: Picture) -> str:
        return rf"\includegraphics[width={picture.centimetres:.1f}cm]{{{picture.file}}}"

    def listed(items: list[tuple[int, list[Block]]], room: str) -> list[str]:
        texts = [
            (n, _paragraphs(b, pictures, lambda runs: _joined(runs, prose, "\n\\[{}\\]\n"), figure)) for n, b in items
        ]
        return [r"\begin{enumerate}", *(rf"\item[{n}.] {text}{room}" for n, text in texts), r"\end{enumerate}"]

    parts = [_PREAMBLE + rf"\begin{{center}}\Large\bfseries {prose(sheet.title)}\end{{center}}"]
    parts += [prose(sheet.say("Name ____________  Class ____________  Date ____________"))]
    parts += listed(
        [(n, item.question) for n, item in enumerate(sheet.items, 1)], r"\par\vspace{4cm}" if sheet.has_room else ""
    )
    if sheet.key:
        parts += [rf"\newpage\section*{{{sheet.say('Answer key')}}}", *listed(sheet.key, "")]
    return "\n\n".join([*parts, "\\end{document}\n"]).encode()


def table(sheet: Sheet, pictures: Pictures) -> bytes:
    """With columns that `gougu index` reads back."""
    written = StringIO()
    writer = csv.writer(written)
    writer.writerow(["id", "title", "text", "solution"][: 3 + sheet.has_key])
    for item in sheet.items:
        parts = (item.question, item.answer)[: 1 + sheet.has_key]
        texts = [_paragraphs(blocks, pictures, lambda runs: _joined(runs, str), _markdown_figure) for blocks in parts]
        # A spreadsheet would run a cell that starts like a formula.
        cells = (item.pick.id, item.title, *texts)
        writer.writerow(("'" if cell.lstrip().startswith(("=", "+", "-", "@")) else "") + cell for cell in cells)
    # Excel needs the byte order mark to see UTF-8.
    return written.getvalue().encode("utf-8-sig")
