"""Users' corrections of documents' concept tags. They are triples, and outlive new versions of a document."""

from collections.abc import Iterable, Mapping
from typing import Literal

from pyoxigraph import NamedNode, Quad

from formulas.errors import GouguError
from kg.documents import has_document
from kg.store.editing.opening import editing
from kg.store.generations import Store
from kg.store.library.removed import id_now
from kg.store.writer import WAIT_SECONDS
from kg.vocabulary import GG, document_iri

Verdict = Literal["confirm", "reject", "reset"]


def correct_tags(
    store: Store, ids: Iterable[str], verdicts: Mapping[str, Verdict], mark: str = "", wait: float = WAIT_SECONDS
) -> list[str]:
    """`verdicts` is by concept IRI; `sparql.catalogue.find_concept` gives one from what a user typed.

    A page gives the mark of the document that it showed. Returns the ids that the documents have now.
    """
    with editing(store, wait=wait) as draft:
        corrected = [id_now(draft.triples, document_id, mark) for document_id in ids]
        for document_id in corrected:
            if not has_document(draft.triples, document_id):
                raise GouguError(f"no document has the id {document_id}")
            for concept, verdict in verdicts.items():
                for kind, predicate in (("confirm", GG.confirmed_tag), ("reject", GG.rejected_tag)):
                    quad = Quad(NamedNode(document_iri(document_id)), predicate, NamedNode(concept))
                    (draft.triples.add if kind == verdict else draft.triples.remove)(quad)
    return corrected
