"""Opens a store for reading or editing, first deriving again whatever is outdated or damaged."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from kg.store.generations import DamagedPointerError, Generation, Store, StoreError, fingerprint
from kg.store.writer import WAIT_SECONDS, Draft, Writer, writer

if TYPE_CHECKING:
    from kg.ingest.workers import Workers


def is_usable(generation: Generation) -> bool:
    """Raises a DamageError if deriving it again could not make it so."""
    generation.check()
    return generation.manifest.fingerprint == fingerprint() and generation.is_whole()


def open_generation(store: Store) -> Generation:
    """The current generation, ready to search."""
    with suppress(DamagedPointerError):
        if is_usable(generation := store.current()):
            return generation
        del generation
    with writer(store) as holder:
        return _repaired(holder, None)


@contextmanager
def editing(
    store: Store, *, create: bool = False, wait: float = WAIT_SECONDS, workers: "Workers | None" = None
) -> Iterator[Draft]:
    """A draft of the store, published if the block ends without an error."""
    require_primary(store)
    with writer(store, create=create, wait=wait) as holder:
        is_new = not store.exists()
        with holder.draft(None if is_new else _repaired(holder, workers)) as draft:
            if is_new:
                from kg.store.editing.rebuilding import lay_ontology

                lay_ontology(draft, {})
            yield draft


def require_primary(store: Store) -> None:
    if store.replica_mark.exists():
        raise StoreError("this store is a replica; write to its primary, or delete its file `replica` to promote it")


def _repaired(holder: Writer, workers: "Workers | None") -> Generation:
    generation = holder.store.current()
    if is_usable(generation):
        return generation
    from kg.store.editing.rebuilding import renew  # slow to load, and seldom needed

    renew(holder, generation, workers)
    return holder.store.current()
