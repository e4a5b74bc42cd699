"""What made a document a hit: the result of `gg:evidence`, and the `evidence` of the JSON API."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

TermKind = Literal["name", "narrower", "context", "word"]
TERM_KINDS: tuple[TermKind, ...] = get_args(TermKind)


@dataclass(frozen=True)
class FormulaHit:
    # The LaTeX that was searched for, the IRI of the formula that matched it, and the paragraph that has that formula.
    form: str
    formula: str
    position: int
    level: str
    strength: float
    # Whether the form is that of a narrower concept.
    narrower: bool
    # The formula as the paragraph writes it. Only presenting a hit looks that up.
    latex: str = ""


@dataclass(frozen=True)
class Finding:
    """What one concept, one formula or the query's words found in a document."""

    concept: str
    score: float
    terms: dict[TermKind, list[str]] = field(default_factory=dict)
    # The paragraph that has each term, or -1 for the title.
    positions: dict[str, int] = field(default_factory=dict)
    hit: FormulaHit | None = None
    # If the document uses the concept, its tag: that concept or a narrower one.
    tag: str = ""
    confirmed: bool = False

    def as_json(self) -> dict[str, Any]:
        """Without what is empty."""
        found: dict[str, Any] = {"concept": self.concept, "score": self.score}
        found.update(self.terms.items())
        found.update((name, value) for name in _OPTIONAL if (value := getattr(self, name)))
        if self.hit:
            found["hit"] = {name: value for name, value in vars(self.hit).items() if value != ""}
        return found


_OPTIONAL = ("positions", "tag", "confirmed")


def write_findings(findings: list[Finding], duplicates: list[str]) -> str:
    parts = [finding.as_json() for finding in findings]
    return json.dumps([*parts, {"duplicates": duplicates}] if duplicates else parts, ensure_ascii=False)


def read_findings(text: str) -> tuple[list[Finding], list[str]]:
    """The findings, and the ids of the near-duplicates that were folded into the hit."""
    parts = json.loads(text)
    duplicates = parts.pop()["duplicates"] if parts and "duplicates" in parts[-1] else []
    return [_finding(part) for part in parts], duplicates


def _finding(part: dict[str, Any]) -> Finding:
    terms = {kind: part[kind] for kind in TERM_KINDS if kind in part}
    hit = FormulaHit(**part["hit"]) if "hit" in part else None
    return Finding(part["concept"], part["score"], terms, hit=hit, **{n: part[n] for n in _OPTIONAL if n in part})
