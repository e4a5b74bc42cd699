"""A small ontology in the place of the built-in one, under which making or restoring a store takes no time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from kg.store.generations import fingerprint

ROOT = Path(__file__).parents[2]
ENTRIES = """
@prefix c: <urn:gougu:concept:> .
c:pythagorean_theorem a gg:Concept, s:triangles ; skos:prefLabel "勾股定理"@zh ; gg:main "a^2+b^2=c^2" .
c:law_of_cosines a gg:Concept, s:triangles ; skos:prefLabel "余弦定理"@zh .
c:law_of_sines a gg:Concept, s:triangles ; skos:prefLabel "正弦定理"@zh .
c:free_fall a gg:Concept, s:kinematics ; skos:prefLabel "自由落体运动"@zh .
"""


def write_ontology(path: Path, entries: str = ENTRIES, checkout: Path = ROOT) -> Path:
    """The vocabulary of a checkout, with these entries alone."""
    whole = (checkout / "ontology.ttl").read_text(encoding="utf-8")
    path.write_text(re.sub(r";\s*owl:imports[\s,]*(?:<[^>]*>[\s,]*)+", "", whole) + entries, encoding="utf-8")
    return path


@contextmanager
def small_ontology(folder: Path, entries: str = ENTRIES) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOUGU_ONTOLOGY", str(write_ontology(folder / "ontology.ttl", entries)))
        fingerprint.cache_clear()
        yield
    fingerprint.cache_clear()
