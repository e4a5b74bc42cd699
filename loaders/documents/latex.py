"""LaTeX documents. Includes and macros are resolved first, then the maths is masked, and what is left is prose."""

import re
import unicodedata
from dataclasses import dataclass

from loaders.documents.latex_sources import ENTER, LEAVE, Assembler, gather, without_comments
from loaders.model import Role
from loaders.piece import Piece
from loaders.text.delimiters import mask
from loaders.text.macros import Input
from loaders.text.manuscript import Manuscript
from loaders.text.marks import TEXT_SYMBOLS, script
from loaders.text.tokens import LINE_BREAK, SWALLOWED_LINE, TOKEN, TOKEN_CHARACTERS, count_lines, unwrap

__all__ = ["gather", "read"]

_HEADINGS = {
    "part": 1,
    "chapter": 1,
    "section": 2,
    "subsection": 3,
    "subsubsection": 4,
    "paragraph": 5,
    "frametitle": 3,
}
# Commands whose first arguments are not prose, by how many. Any other command is dropped and its arguments are kept.
_SILENT = {
    1: "index vspace hspace color textcolor colorbox "
    "documentclass bibliography bibliographystyle addbibresource bibitem pagestyle thispagestyle pagenumbering "
    "graphicspath tikzset lstinputlisting usetikzlibrary cline cmidrule linespread zihao "
    "CJKfamily stepcounter refstepcounter phantom raisebox scalebox rotatebox parbox captionsetup thanks date rowcolor",
    2: "setlength addtolength setcounter addtocounter rule multicolumn multirow resizebox fontsize newtheorem markboth",
    3: "addcontentsline definecolor",
}
_SILENT_ARGUMENTS = {name: count for count, names in _SILENT.items() for name in names.split()}
_ENVIRONMENT_ARGUMENTS = {
    "tabular": 1, "longtable": 1, "tabularx": 2, "minipage": 1, "multicols": 1, "subfigure": 1, "wrapfigure": 2,
    "spacing": 1, "thebibliography": 1, "column": 1, "CJK": 2,
}  # fmt: skip
_NUMBERED = ("enumerate", "compactenum", "questions")
_LETTERED = ("choices", "oneparchoices", "tasks")
_LISTS = (*_NUMBERED, *_LETTERED, "itemize", "compactitem", "description", "parts")
_ITEMS = ("item", "question", "choice", "CorrectChoice", "correctchoice", "task", "bibitem")
_ROLES: dict[str, Role] = {
    "solution": "solution",
    "answer": "answer",
    "analysis": "solution",
    "solutionorbox": "solution",
}
_ACCENTS = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "~": "\u0303", "c": "\u0327", "v": "\u030c"}
_SYMBOLS = TEXT_SYMBOLS | {
    "\\": LINE_BREAK,
    "newline": LINE_BREAK,
    "S": "§",
    "ss": "ß",
    "o": "ø",
    "-": "",
    "/": "",
    "!": "",
}
_SYMBOLS |= dict.fromkeys(" ,;:\n", " ") | {character: character for character in "$%&#_{}"}
_PUNCTUATION = {"~": " ", "&": " | ", "``": "“", "''": "”", "---": "—", "--": "–", "{": "", "}": ""}

_MARK = re.compile(rf"\\([A-Za-z@]+\*?|.)|\n[ \t{SWALLOWED_LINE}]*\n|[\n{{}}~&{ENTER}{LEAVE}]|``|''|---?", re.DOTALL)
_DRAWING = re.compile(r"\\begin\{(tikzpicture|tikzcd|circuitikz|pspicture|picture)\}.*?(?:\\end\{\1\}|\Z)", re.DOTALL)
_REFERENCE = re.compile(r"\w*(?:ref|label|cite[pt]?)")
_SETTINGS = re.compile(rf"(?<!text..)(?<!emph)\{{\s*(?:[a-z]+,\s*)*[a-z]{{4}}[\w /]*=[^{{}}{TOKEN_CHARACTERS}]*[{{}}]")
_LAYOUT_OPTION = re.compile(r"[htbpHcl!]*|.*[=\\].*|\W*\w\W*|[-\d.]+\w\w|fragile|plain", re.DOTALL)


def read(piece: Piece, manuscript: Manuscript) -> None:
    def missing(name: str) -> None:
        manuscript.report(
            "note", "", f"the included file {name} is not inside the folder given; index a folder that holds both"
        )

    assembler = Assembler(piece.included, missing)
    text = assembler.assemble(without_comments(str(piece.content)))
    for package in assembler.packages.values():
        manuscript.macros.expand(package)
    text = manuscript.macros.expand(text)
    manuscript.macros.defined.clear()
    preamble, begin, body = text.partition(r"\begin{document}")
    if not begin:
        preamble, body = "", text
    writer = _Writer(manuscript)
    if title := re.search(r"\\title\b", preamble):
        writer.skip(preamble[: title.start()])
        preamble = preamble[title.start() :]
        writer.write(_masked(preamble, manuscript), only_first=True)
    writer.skip(preamble)
    writer.write(_masked(body.partition(r"\end{document}")[0], manuscript))


def _masked(text: str, manuscript: Manuscript) -> str:
    # Of a drawing, only the formulas in its labels can be read.
    kept = re.compile(f"{TOKEN}|[\n{SWALLOWED_LINE}{ENTER}{LEAVE}]")
    return _DRAWING.sub(
        lambda drawing: " ".join(kept.findall(drawing[0])).replace("\n", SWALLOWED_LINE),
        mask(text, manuscript, "latex"),
    )


@dataclass
class _List:
    name: str
    items: int = 0


class _Writer:
    """Turns masked LaTeX into blocks."""

    def __init__(self, manuscript: Manuscript) -> None:
        self._manuscript = manuscript
        self._parts: list[str] = []
        self._lists: list[_List] = []
        self._role: Role = ""
        self._line = 1
        self._first = 0
        self._includes = 0

    def skip(self, text: str) -> None:
        self.write("".join(re.findall(f"[\n{SWALLOWED_LINE}{ENTER}{LEAVE}]", text)))

    def write(self, text: str, only_first: bool = False) -> None:
        source = Input(text)
        while mark := _MARK.search(text, source.position):
            self._emit(text[source.position : mark.start()])
            counted, source.position = source.position, mark.end()
            if mark[1]:
                self._command(mark[1].rstrip("*") or "*", source)
            elif mark[0] in (ENTER, LEAVE):
                self._includes += 1 if mark[0] == ENTER else -1
            elif mark[0].count("\n") > 1:
                self._flush()
            else:
                between_arguments = mark[0] == "}" and text.startswith("{", mark.end())
                self._emit(" " if between_arguments else _PUNCTUATION.get(mark[0], "\n"))
            if only_first:
                return
            if self._includes <= 0:
                self._line += count_lines(text, counted, source.position)
        self._emit(text[source.position :])
        self._flush()

    def _emit(self, text: str) -> None:
        if not self._first and text.strip(f" \t\n{LINE_BREAK}{SWALLOWED_LINE}"):
            self._first = self._line
            if self._includes <= 0:
                self._first += text.count(SWALLOWED_LINE, 0, len(text) - len(text.lstrip(f" {SWALLOWED_LINE}")))
        self._parts.append(text)

    def _flush(self, level: int = 0) -> None:
        self._manuscript.add(unwrap("".join(self._parts)), self._first, role=self._role, level=level)
        self._parts, self._first = [], 0

    def _command(self, name: str, source: Input) -> None:
        if name in _SYMBOLS:
            if name == "\\" and source.text.startswith("[", source.position):
                source.group("[")
            self._emit(_SYMBOLS[name])
        elif name in _ACCENTS:
            self._emit(unicodedata.normalize("NFC", source.argument().lstrip("\\") + _ACCENTS[name]))
        elif name in ("begin", "end"):
            self._environment(source.argument().rstrip("*"), name == "begin", source)
        elif name in _ITEMS or (name == "part" and self._lists):
            self._item(name, source)
        elif name in _HEADINGS or name == "title":
            source.group("[")
            self._heading(name, _words(source.argument()))
        elif name == "includegraphics":
            source.group("[")
            self._emit(self._manuscript.picture(source.argument()))
        elif name in ("textsuperscript", "textsubscript"):
            self._emit(script(_words(source.argument()), name == "textsuperscript"))
        elif name in ("par", "caption"):
            self._flush()
        elif name in _SILENT_ARGUMENTS or _REFERENCE.fullmatch(name) or _SETTINGS.match(source.text, source.position):
            for _ in range(_SILENT_ARGUMENTS.get(name, 1)):
                while source.group("[") is not None:
                    pass
                source.group()
        elif name == "footnote":
            self._emit(" ")
        elif source.text.startswith("[", source.position):
            self._option(source)

    def _option(self, source: Input) -> None:
        """An optional argument may be a theorem's name, or only layout."""
        option = source.group("[")
        if option and (not _LAYOUT_OPTION.fullmatch(option) or re.search(TOKEN, option)):
            self._emit(_words(option) + " ")

    def _heading(self, name: str, words: str) -> None:
        if name == "title":
            self._manuscript.title = words
        self._flush()
        self._emit(words)
        self._flush(_HEADINGS.get(name, 1))

    def _environment(self, name: str, begins: bool, source: Input) -> None:
        self._flush()
        if name in _ROLES:
            self._role = _ROLES[name] if begins else ""
        if name in _LISTS:
            self._lists = [*self._lists[-20:], _List(name)] if begins else self._lists[:-1]
        if begins:
            self._option(source)
            for _ in range(_ENVIRONMENT_ARGUMENTS.get(name, 0)):
                source.group()

    def _item(self, name: str, source: Input) -> None:
        current = self._lists[-1] if self._lists else _List("")
        current.items += 1
        if current.name not in _LETTERED:
            self._flush()
        label = source.group("[")
        if name == "bibitem":
            source.group()
        elif label is not None and name == "item":
            self._emit(_words(label) + " ")
        elif current.name in _LETTERED:
            self._emit(f"{LINE_BREAK}{chr(ord('A') + (current.items - 1) % 26)}. ")
        elif current.name in _NUMBERED and len(self._lists) == 1:
            self._emit(f"{current.items}. ")
        elif current.name in (*_NUMBERED, "parts"):
            self._emit(f"({current.items}) ")


def _words(latex: str) -> str:
    """A short argument, such as a heading, without its commands."""
    latex = re.sub(r"\\(?:label|thanks|index|[vh]space\*?|color|zihao)\{[^{}]*\}", "", latex)
    return _MARK.sub(lambda mark: _SYMBOLS.get(mark[1], "") if mark[1] else _PUNCTUATION.get(mark[0], " "), latex)
