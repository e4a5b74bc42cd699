from itertools import pairwise
from random import Random

import pytest
from pyoxigraph import RdfFormat, Store

from kg import parts
from kg.documents import Provenance, document_lines, named, paragraph_lines
from loaders.model import Document, Paragraph, Problem


@pytest.mark.parametrize("seed", range(20))
def test_parts_tile_a_document_and_agree_wherever_it_is_entered(seed, monkeypatch):
    monkeypatch.setattr(parts, "PART_PARAGRAPHS", 12)
    monkeypatch.setattr(parts, "PART_CHARACTERS", 60)
    random = Random(seed)
    total = random.randint(1, 50)
    paragraphs = tuple(Paragraph(f"{at}".ljust(random.choice([1, 3, 5, 30, 70]), "文")) for at in range(total))
    bounds = sorted({0, total, *random.sample(range(total), total // random.choice([2, 5, 60]))})
    document = Document("书", "", paragraphs, problems=tuple(Problem(*pair) for pair in pairwise(bounds)))
    lines = document_lines(document, Provenance("urn:x:source", "", ""))
    lines += [line for at, paragraph in enumerate(paragraphs) for line in paragraph_lines(at, paragraph, {}, {})]
    triples = Store()
    triples.load(b"".join(named(["".join(lines).encode()], "书")), RdfFormat.N_TRIPLES)
    start = 0
    while start < total:
        part = parts.read_part(triples, "书", start)
        assert part.start == start and part.document.paragraphs == paragraphs[start : part.end]
        assert all(parts.read_part(triples, "书", at) == part for at in range(start, part.end))
        assert part.end == start + 1 or sum(len(paragraph.text) for paragraph in part.document.paragraphs) <= 60
        own = [start + problem.start for problem in part.document.problems]
        assert own == [start, *(bound for bound in bounds if start < bound < part.end)]
        assert part.document.problems[-1].end == part.end - start
        start = part.end
    assert parts.read_part(triples, "书", total + 9) == part
