"""What a check says about one thing."""

from typing import Literal, NamedTuple

from kg.vocabulary import PREFIXES

Verdict = Literal["passed", "failed", "undecided", "note"]


class Finding(NamedTuple):
    verdict: Verdict
    # The IRI of the entry or section concerned, if there is one.
    subject: str = ""
    message: str = ""


PASSED = Finding("passed")


def short(text: str) -> str:
    """The text with the usual prefixes in place of their namespaces."""
    for prefix, namespace in PREFIXES.items():
        text = text.replace(namespace, prefix + ":")
    return text
