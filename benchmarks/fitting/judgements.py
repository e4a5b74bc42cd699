"""Model-labelled verdicts on the likeliest concepts of some of the banks' problems.

A line of the file has a problem's id, and then three lists of entries: those that would do as its main concept, others
that it uses, and those that it does not. A problem uses a concept if it tests it, or its solution relies on it. To
mention a word, or to be a near relative of a concept that is used, is not enough.
"""

from functools import cache
from pathlib import Path

from kg.vocabulary import CONCEPT

FILE = Path(__file__).with_name("judgements.tsv")
WRONG, USED, MAIN = range(3)


@cache
def judgements() -> dict[str, dict[str, int]]:
    """By id and then by concept."""
    rows = [line.split("\t") for line in FILE.read_text(encoding="utf-8").splitlines()]
    return {
        document: {
            CONCEPT.iri + name: verdict
            for verdict, names in zip((MAIN, USED, WRONG), lists, strict=True)
            for name in names.split()
        }
        for document, *lists in rows
    }
