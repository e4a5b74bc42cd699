"""Fills an empty draft from what only a user can supply: stored text, additions, corrections and named graphs.

Everything else is derived again. This one path serves a damaged index, a new release, and `gougu restore`.
"""

import logging
from collections.abc import Mapping

import pyoxigraph
from pyoxigraph import DefaultGraph, Quad

from kg.documents import CORRECTIONS
from kg.ingest.workers import Workers
from kg.ontology.loading import load_ontology
from kg.ontology.reasoning import read_quads
from kg.store.editing.additions import derive_files, read_additions, record_addition
from kg.store.editing.corpus import Corpus
from kg.store.generations import Generation, fingerprint
from kg.store.writer import Draft, Writer, read_sources
from kg.triples import pairs
from kg.vocabulary import GG

log = logging.getLogger(__name__)


def lay_ontology(draft: Draft, additions: Mapping[str, str]) -> None:
    ontology = load_ontology(additions)
    draft.triples.bulk_extend(read_quads(ontology.asserted + ontology.inferred + ontology.derived))
    for name, content in additions.items():
        record_addition(draft.triples, name, content)
    derive_files(draft, ontology)
    draft.manifest.fingerprint = fingerprint()


def rebuild(draft: Draft, old: pyoxigraph.Store, workers: Workers) -> None:
    lay_ontology(draft, read_additions(old))
    corpus = Corpus(draft, workers)
    corpus.copy(old, sorted(document_id for _, document_id in pairs(old, GG.id)))
    corpus.finish()
    corrections: list[Quad] = []
    for predicate in CORRECTIONS:
        corrections += old.quads_for_pattern(None, predicate, None, DefaultGraph())
    draft.triples.extend(corrections)
    for graph in old.named_graphs():
        draft.triples.add_graph(graph)
        draft.triples.bulk_extend(old.quads_for_pattern(None, None, None, graph))


def renew(holder: Writer, outdated: Generation, workers: Workers | None) -> None:
    log.warning("The store's index is outdated or damaged; deriving it again from the stored text.")
    with holder.draft(None) as draft:
        draft.sources = read_sources(outdated.folder)
        rebuild(draft, outdated.triples, workers or Workers())
