"""Turns documents into triples and index rows. This is pure work, so any process on any machine can do it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from formulas.equivalence.keys import class_name
from formulas.matching.packing import pack
from formulas.matching.sfe import Features, features
from formulas.notation import Reading, Statement, read_span
from kg.documents import UNNAMED, Provenance, document_lines, paragraph_lines
from kg.facets import FACETS, Filed
from kg.identity import Gist, gist_of
from kg.index.batch import Analysed, Batch, Tally
from kg.tags.profile import profile
from kg.text.lexicon import Lexicon
from kg.triples import literal, writable
from kg.vocabulary import GG, RDF, XSD, facet, formula_iri, shape_term, stable_hash
from loaders.model import Document, Fault, Paragraph
from loaders.piece import Record
from loaders.reading import Piece, read_piece

# A passage is the run of paragraphs whose evidence is weighed together. A problem with its solution fits in one.
PASSAGE_CHARACTERS = 3000
# Short spans recur all over a corpus; long ones seldom do, and their trees are large.
CACHED_SPAN_LENGTH = 24

# In the SFE feature o: each operator or constant, and each subtree of at most two levels.
_OPERATOR = re.compile(r"[^ ()]++\(|[^ ()]{2,}")
_SMALL_SUBTREE = re.compile(r"(?<![^ (])(?=([^ ()]++\((?>(?:[^()]++|\([^()]*+\))*)\)))")

Job = tuple[Provenance, Piece | Document]


def analyse(jobs: Iterable[Job], lexicon: Lexicon) -> Batch:
    analyser = _Analyser(lexicon)
    for provenance, source in jobs:
        for item in [source] if isinstance(source, Document) else _read(source):
            if isinstance(item, Document):
                analyser.add(item, provenance)
            else:
                analyser.batch.faults.append((provenance, item))
    batch = analyser.batch
    batch.packed = pack([statement.tree for statement in analyser.statements])
    for at, (number, key) in enumerate(zip(batch.formulas, batch.packed.classes(), strict=True)):
        batch.formula_lines[at] += _CLASS_LINE.format(formula_iri(number), class_name(key)).encode()
    return batch


def _read(piece: Piece) -> list[Document | Fault]:
    try:
        return list(read_piece(piece))
    except Exception as error:  # A bug in a loader or its library is reported, and costs only this file.
        return [failure(piece, f"gougu failed on it with {error!r:.200}; please report this")]


def failure(piece: Piece, cause: str) -> Fault:
    if isinstance(piece.content, Record):
        return Fault("record", piece.name, piece.content.place, cause)
    return Fault("file", piece.name, "", cause)


_read_short_span = lru_cache(maxsize=1 << 14)(read_span)


def read_formulas(paragraph: Paragraph) -> list[Reading]:
    sources = [paragraph.text[start:end] for start, end, _ in paragraph.formulas]
    return [_read_short_span(source) if len(source) <= CACHED_SPAN_LENGTH else read_span(source) for source in sources]


def prose_of(paragraph: Paragraph, readings: Sequence[Reading]) -> str:
    """The paragraph's words, those inside maths too. A lone letter stays, since it may be part of a term: α粒子."""
    text, done, pieces = paragraph.text, 0, []
    for (start, end, origin), reading in zip(paragraph.formulas, readings, strict=True):
        if origin == "prose" and text[start - 1 : start] != "$":
            continue
        pieces.append(text[done:start].rstrip("$"))
        inside = [(at, text[start + at : start + until]) for at, until in reading.words]
        inside += [(s.start, f" {s.tree.name} " if s.tree.op == "var" else "|") for s in reading.statements]
        pieces += [piece for _, piece in sorted(inside)]
        done = end + text.startswith("$", end) + text.startswith("$$", end)
    pieces.append(text[done:])
    return "".join(pieces)


class _Analyser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.batch = Batch()
        self.statements: list[Statement] = []
        self._hashes: dict[str, int] = {}
        self._shapes: dict[int, list[int]] = {}

    def add(self, document: Document, provenance: Provenance) -> None:
        batch, first = self.batch, self.batch.rows
        batch.first_passages.append(len(batch.first_paragraphs))
        batch.first_paragraphs.append(first)
        lines: list[str] = []
        # A document's first row holds its title and what filters look up; its paragraphs follow.
        vectors = [Counter(self.lexicon.segmenter.cut(document.title))]
        length, heading, parsed = 0, None, 0
        for position, paragraph in enumerate(document.paragraphs):
            row = first + 1 + position
            length += len(paragraph.text)
            if position and (length > PASSAGE_CHARACTERS or paragraph.heading != heading):
                batch.first_paragraphs.append(row)
                length = len(paragraph.text)
            heading = paragraph.heading
            readings = read_formulas(paragraph)
            vectors.append(Counter(self.lexicon.segmenter.cut(prose_of(paragraph, readings))))
            lines += paragraph_lines(position, paragraph, vectors[-1], self._add_formulas(row, paragraph, readings))
            parsed += sum(reading.parsed for reading in readings)
            self._report_unparsed(document, provenance, paragraph, readings)
        subject, stage = profile(document, provenance.name, set().union(*vectors), self.lexicon)
        filed = Filed(document, provenance.name, provenance.source, subject, stage)
        vectors[0].update({facet(name, writable(value)) for name, row in FACETS.items() for value in row.values(filed)})
        self._add_terms(vectors)
        batch.paragraph_count += len(document.paragraphs)
        gist = gist_of(document)
        lines += _identity_lines(gist, _tally(document, parsed))
        content = "".join(document_lines(document, provenance, subject, stage) + lines).encode()
        figures = [figure for paragraph in document.paragraphs for figure in paragraph.figures if figure.data]
        batch.documents.append(Analysed(writable(document.id), provenance, content, figures, gist._replace(parts=())))

    def _add_terms(self, vectors: list[Counter[str]]) -> None:
        batch, terms = self.batch, self.batch.terms
        for vector in vectors:
            for term, count in vector.items():
                batch.term_rows.extend((batch.rows, terms.setdefault(term, len(terms)), count))
            batch.rows += 1

    def _add_formulas(self, row: int, paragraph: Paragraph, readings: list[Reading]) -> dict[int, tuple[int, int]]:
        """The hash of each formula, with where it first stands in the text."""
        hashes: dict[int, tuple[int, int]] = {}
        for span, reading in zip(paragraph.formulas, readings, strict=True):
            for statement in reading.statements:
                hashes.setdefault(self._hash(statement), (span.start + statement.start, span.start + statement.end))
        for number in hashes:
            self.batch.formula_rows.extend((row, self.batch.formulas[number]))
        for shape in {shape for number in hashes for shape in self._shapes[number]}:
            self.batch.term_rows.extend((row, shape, 1))
        self.batch.span_count += len(readings)
        return hashes

    def _hash(self, statement: Statement) -> int:
        key = statement.tree.key
        if key not in self._hashes:
            self._hashes[key] = number = stable_hash(writable(key))
            self.batch.formulas.setdefault(number, len(self.statements))
            self.statements.append(statement)
            sfe, terms = features(statement.tree), self.batch.terms
            self.batch.formula_lines.append(_formula_lines(number, statement, sfe))
            shapes = {*map(shape_term, writable(sfe.v).split()), *_outline_terms(sfe.o)}
            self._shapes[number] = [terms.setdefault(shape, len(terms)) for shape in shapes]
        return self._hashes[key]

    def _report_unparsed(
        self, document: Document, provenance: Provenance, paragraph: Paragraph, readings: list[Reading]
    ) -> None:
        for span, reading in zip(paragraph.formulas, readings, strict=True):
            if not reading.parsed:
                place = ", ".join(
                    filter(None, [document.id if document.id != provenance.name else "", _place(paragraph)])
                )
                cause = f"{reading.fault}: {paragraph.text[span.start : span.end][:120]}"
                self.batch.unparsed.append(Fault("formula", provenance.name, place, cause))


def _tally(document: Document, parsed: int) -> Tally:
    paragraphs = document.paragraphs
    return Tally(
        problems=int(document.is_problem),
        answered=int(document.is_problem and document.has_answer),
        formulas=parsed,
        unread_formulas=sum(len(paragraph.formulas) + paragraph.unread_formulas for paragraph in paragraphs) - parsed,
        figures=sum(not figure.is_formula for paragraph in paragraphs for figure in paragraph.figures),
    )


def _identity_lines(gist: Gist, tally: Tally) -> list[str]:
    marks = {gist.mark, *(part.mark for part in gist.parts)}
    facts = [(GG.tally, " ".join(map(str, tally))), *((GG.mark, mark) for mark in marks)]
    if gist.parts:
        facts.append((GG.problem_marks, " ".join(part.mark for part in gist.parts)))
    return [f'<{UNNAMED}> {predicate} "{text}" .\n' for predicate, text in facts]


@lru_cache(maxsize=1 << 14)
def _outline_terms(outline: str) -> list[str]:
    outline = writable(outline)
    return [shape_term(shape) for shape in {*_OPERATOR.findall(outline), *_SMALL_SUBTREE.findall(outline)}]


def _place(paragraph: Paragraph) -> str:
    if paragraph.page:
        return f"page {paragraph.page}"
    return f"line {paragraph.line}" if paragraph.line else ""


_FORMULA_LINES = (
    f"{{0}} {RDF.type} {GG.Formula} .\n{{0}} {GG.latex} {{1}} .\n"
    f"{{0}} {GG.sfe_o} {{2}} .\n{{0}} {GG.sfe_c} {{3}} .\n{{0}} {GG.sfe_v} {{4}} .\n"
)
_CLASS_LINE = f'<{{}}> {GG.equivalence_class} "{{}}" .\n'


def _formula_lines(number: int, statement: Statement, sfe: Features) -> bytes:
    node = f"<{formula_iri(number)}>"
    lines = _FORMULA_LINES.format(node, literal(statement.latex), *map(literal, sfe))
    # A repaired formula shares its node with the sound one, so only the tree may decide what is said of the node.
    if statement.tree.op == "tokens":
        lines += f'{node} {GG.unparsed} "true"^^{XSD.boolean} .\n'
    return lines.encode()
