"""How many documents use each concept and each section.

Counting the whole tree takes a search for each concept. So it is done in the background, once for each generation, in
one short call at a time, and a search never waits long for a worker. Pages show what is known so far.
"""

import asyncio
from contextlib import suppress

from formulas.errors import GouguError
from gougu.server.service import Service
from sparql.browse.tree import Section
from sparql.tagging import documents_of

CONCEPTS_A_CALL = 4
# Long enough for a chapter of a small store, so that its page is complete without scripts.
PATIENCE_SECONDS = 0.3


class Counts:
    def __init__(self, service: Service) -> None:
        # By IRI. The numbers of an earlier generation stay until they are replaced.
        self.known: dict[str, int] = {}
        self._service = service
        self._generation = ""
        self._counted: set[str] = set()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()

    async def are_ready(self, section: Section) -> bool:
        """Starts counting all under the section, if that is still to do."""
        if (generation := self._service.store.current_name()) != self._generation:
            for task in self._tasks.values():
                task.cancel()
            self._generation, self._counted, self._tasks = generation, set(), {}
        if section.iri not in self._counted:
            if section.iri not in self._tasks or self._tasks[section.iri].done():
                self._tasks[section.iri] = asyncio.create_task(self._try(section))
            await asyncio.wait([self._tasks[section.iri]], timeout=PATIENCE_SECONDS)
        return section.iri in self._counted

    def under(self, section: Section) -> dict[str, int]:
        own = {iri: self.known[iri] for iri in (section.iri, *section.concepts) if iri in self.known}
        return own | {iri: count for child in section.sections for iri, count in self.under(child).items()}

    async def _try(self, section: Section) -> None:
        # A busy server refuses; the next visit starts again.
        with suppress(GouguError):
            await self._count(section)

    async def _count(self, section: Section) -> set[str]:
        documents: set[str] = set()
        for child in section.sections:
            documents |= await self._count(child)
        for at in range(0, len(section.concepts), CONCEPTS_A_CALL):
            concepts = section.concepts[at : at + CONCEPTS_A_CALL]
            async with self._turn:
                found = await self._service.read(documents_of, concepts)
            self.known.update((concept, len(own)) for concept, own in found.items())
            documents.update(*found.values())
        self.known[section.iri] = len(documents)
        self._counted.add(section.iri)
        return documents
