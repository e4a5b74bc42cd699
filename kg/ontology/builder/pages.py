"""Reads an encyclopedia into one tree of topics, from its table of contents or folders and from its headings."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from kg.ontology.builder import contents
from kg.ontology.builder.contents import Listed
from kg.ontology.builder.headings import clean_title
from kg.ontology.entries import OntologyError
from kg.text.words import as_term
from loaders.files import find_files
from loaders.formats import FORMATS, suffix_of
from loaders.limits import Unreadable
from loaders.model import Fault, Paragraph
from loaders.piece import Record
from loaders.reading import Options, Piece, open_source
from loaders.source import Source
from loaders.text.manuscript import Block, Manuscript

# Sections nested deeper are merged into the one at this depth.
MAX_DEPTH = 16

Warn = Callable[[str], None]

# Loaders drop emphasis, but it tells where a term begins and ends.
_EMPHASISED = re.compile(
    r"\*\*([^*\n$]{1,60})\*\*|<(?:b|strong|dfn|em|term|dt)\b[^<>]{0,200}>([^<>$]{1,60})</|【([^】\n]{1,30})】"
    r"|\\(?:textbf|emph|term|defn?|heiti)\{([^{}$\\]{1,60})\}|(?<![*\w])\*([^*\n$]{2,60})\*(?!\*)|\[([^\[\]\n$]{2,30})\]\("
)


@dataclass(eq=False)
class Topic:
    title: str
    paragraphs: list[Paragraph] = field(default_factory=list)
    children: list["Topic"] = field(default_factory=list)
    file: str = ""
    is_page: bool = False
    # What its page sets in bold or italics, or links from.
    emphasised: frozenset[str] = frozenset()

    def child(self, title: str) -> "Topic":
        """The child of this title, made if there is none."""
        if not (found := next((child for child in self.children if child.title == title), None)):
            self.children.append(found := Topic(title))
        return found


def read_encyclopedia(path: Path, warn: Warn) -> Topic:
    table = _table_of_contents(path)
    items = contents.read_contents(table) if table else []
    pieces = _pieces(table.parent if table and items else path, warn)
    root = Topic("")
    for sections, title, name in _placed(items, pieces, warn) if items else _by_folder(pieces):
        try:
            page = _read_page(pieces[name], clean_title(title))
        except (Unreadable, RecursionError) as error:
            warn(f"{name}: {error}")
            continue
        parent = root
        for section in sections[:MAX_DEPTH]:
            parent = parent.child(clean_title(section))
        # A lone file whose top headings are chapters has no title that means anything.
        parent.children += page.children if len(pieces) == 1 and not page.paragraphs and not page.is_page else [page]
    if not root.children:
        raise OntologyError(f"{path} holds no pages; give Markdown, HTML or LaTeX files, or their table of contents")
    return root


def _table_of_contents(path: Path) -> Path | None:
    if path.is_dir():
        return next((path / name for name in contents.NAMES if (path / name).is_file()), None)
    return path if contents.is_contents(path) else None


def _pieces(path: Path, warn: Warn) -> dict[str, Piece]:
    pieces: dict[Path, Piece] = {}
    for source in find_files([path]):
        if isinstance(source, Source) and FORMATS[suffix_of(source.name)].holds == "records":
            continue
        for piece in open_source(source, Options()) if isinstance(source, Source) else [source]:
            if isinstance(piece, Fault):
                warn(f"{piece.file}: {piece.cause}")
            elif isinstance(source, Source) and not isinstance(piece.content, Record):
                # A document in an archive is named below the archive's own name.
                pieces[source.path / piece.name.removeprefix(source.name).lstrip("/")] = piece
    included = {file for own, piece in pieces.items() for file in piece.files if file != own}
    return {piece.name: piece for own, piece in pieces.items() if own not in included}


def _placed(items: list[Listed], pieces: dict[str, Piece], warn: Warn) -> Iterator[Listed]:
    """Only files found inside the folder are read, whatever the table names. It may leave out the extension."""
    names = {name.rpartition(".")[0]: name for name in pieces} | {name: name for name in pieces}
    seen = set()
    for item in items:
        file = posixpath.normpath(item.file)
        name = names.get(file) or names.get(f"docs/{file}")
        if not name and "://" not in item.file:
            warn(f"{item.file}: it is in the table of contents, but not a document in its folder")
        elif name and name not in seen:
            seen.add(name)
            yield item._replace(file=name)


def _by_folder(pieces: dict[str, Piece]) -> Iterator[Listed]:
    return (Listed(PurePosixPath(name).parent.parts, "", name) for name in pieces)


def _read_page(piece: Piece, title: str) -> Topic:
    manuscript = Manuscript(piece.name, {})
    FORMATS[suffix_of(piece.name)].load().read(piece, manuscript)
    sources = [piece.content if isinstance(piece.content, str) else "", *piece.included.values()]
    marks = frozenset("".join(found).strip() for source in sources for found in _EMPHASISED.findall(source))
    page = Topic("", file=piece.name, emphasised=marks)
    above = [(0, page)]
    for heading, body in _under_headings(manuscript.blocks):
        if heading:
            above = [item for item in above if item[0] < heading.level]
            topic = Topic(clean_title(manuscript.plain(heading.text)), file=piece.name, emphasised=marks)
            above[-1][1].children.append(topic)
            above.append((heading.level, topic))
        above[-1][1].paragraphs += manuscript.paragraphs(body)
    own = clean_title(manuscript.plain(manuscript.title))
    first = page.children[0] if page.children else None
    top = min((block.level for block in manuscript.blocks if block.level), default=0)
    is_title = first and (len(page.children) == 1 and (top == 1 or not (title or own)))
    if first and (is_title or (len(page.children) == 1 and as_term(first.title) == as_term(title or own))):
        # What precedes a page's only top heading is its site's navigation.
        page, own = first, first.title
    page.is_page = bool(title or own)
    page.title = title or own or clean_title(PurePosixPath(piece.name).stem.replace("_", " "))
    return page


def _under_headings(blocks: list[Block]) -> list[tuple[Block | None, list[Block]]]:
    groups: list[tuple[Block | None, list[Block]]] = [(None, [])]
    for block in blocks:
        if block.level:
            groups.append((block, []))
        else:
            groups[-1][1].append(block)
    return groups
