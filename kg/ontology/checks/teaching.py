"""The order of teaching can be followed: prerequisites have no cycle, and textbooks teach entries that exist."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from kg.ontology.checks.findings import PASSED, Finding
from kg.ontology.checks.scope import Scope
from kg.vocabulary import GG, SKOS


def check_teaching(scope: Scope) -> Iterator[Finding]:
    faults = [*_cycles(scope), *_dangling(scope)]
    yield from faults or [PASSED]


def _cycles(scope: Scope) -> Iterator[Finding]:
    """An entry needs its prerequisites, and all that its broader entries need."""
    links = (GG.prerequisite, SKOS.broader, GG.special_case_of)
    needs = {subject: set(scope.objects(subject, *links)) for subject in scope.facts}
    while True:
        try:
            return TopologicalSorter(needs).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            needs[cycle[0]].remove(cycle[1])
            names = [str(entry).strip("<>") for entry in cycle]
            yield Finding("failed", names[0], f"it has to be learnt before itself: {' needs '.join(names)}")


def _dangling(scope: Scope) -> Iterator[Finding]:
    for triple in scope.checked:
        if triple.predicate in (GG.teaches, GG.omits) and GG.Concept not in scope.classes(triple.object):
            yield Finding("failed", str(triple.subject).strip("<>"), f"it lists {triple.object}, which is no entry")
