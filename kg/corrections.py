"""Users' corrections of a document's concept tags. They are triples, and outlive new versions of the document."""

from typing import Literal

from pyoxigraph import NamedNode, Quad

from formulas.errors import GouguError
from kg.documents import has_document
from kg.store import Store
from kg.upkeep import editing
from kg.vocabulary import GG, RDF, document_iri
from kg.writer import WAIT_SECONDS

Verdict = Literal["confirm", "reject", "reset"]


def correct_tag(store: Store, document_id: str, concept: str, verdict: Verdict, wait: float = WAIT_SECONDS) -> None:
    with editing(store, wait=wait) as draft:
        if not has_document(draft.triples, document_id):
            raise GouguError(f"no document has the id {document_id}")
        if Quad(NamedNode(concept), RDF.type, GG.Concept) not in draft.triples and verdict != "reset":
            raise GouguError(f"{concept} is not a concept of the ontology")
        for name, predicate in (("confirm", GG.confirmed_tag), ("reject", GG.rejected_tag)):
            quad = Quad(NamedNode(document_iri(document_id)), predicate, NamedNode(concept))
            (draft.triples.add if name == verdict else draft.triples.remove)(quad)
