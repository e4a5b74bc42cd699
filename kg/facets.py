"""The filters that look up a fact of a document. A row here gives the index, the command and the API a new one."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from formulas.errors import GouguError
from kg.schooling import STAGES, SUBJECTS, Called, called
from loaders.model import Document


class Filed(NamedTuple):
    """What is known of a document when it is indexed."""

    document: Document
    # The name and the IRI of its file.
    name: str
    source: str
    subject: str
    stage: str


class Facet(NamedTuple):
    help: str
    # The values under which a document is listed.
    values: Callable[[Filed], Iterable[str]]
    # The value that a user's spelling stands for.
    meant: Callable[[str], str] = str
    # Values of one group are alternatives, and a document must pass every group.
    group: Callable[[str], str] = lambda value: ""


def columns_of(document: Document) -> list[str]:
    return [f"{field.replace('=', ' ')}={value}" for field, value in document.metadata]


def _places(filed: Filed) -> list[str]:
    return [filed.name, filed.source, *(filed.name[:at] for at, mark in enumerate(filed.name) if mark == "/")]


def _one_of(name: str, table: dict[str, Called], kind: str) -> str:
    if not (found := called(name, table)):
        choices = [*table, *(row.names[0] for row in table.values())]
        raise GouguError(f"there is no {kind} {name!r}; choose from {', '.join(choices)}")
    return found


def _column(given: str) -> str:
    if "=" not in given:
        raise GouguError("write a metadata filter as field=value")
    return given


FACETS = {
    "subject": Facet(
        "Only this subject: 数学, 物理, 化学 or the English name.",
        lambda filed: [filed.subject],
        lambda name: _one_of(name.removeprefix("urn:gougu:section:"), SUBJECTS, "subject"),
    ),
    "stage": Facet(
        "Only this stage: 小学, 初中, 高中, 大学, or primary, junior, senior.",
        lambda filed: [filed.stage],
        lambda name: _one_of(name, STAGES, "stage"),
    ),
    "source": Facet("Only this file or folder, as it was named in the import.", _places, lambda name: name.rstrip("/")),
    "metadata": Facet(
        "Only records with this value in a column, written FIELD=VALUE.",
        lambda filed: columns_of(filed.document),
        _column,
        group=lambda column: column.partition("=")[0],
    ),
}
