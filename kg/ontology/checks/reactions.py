"""Chemical equations balance in atoms and charge, and nuclear ones in mass number and charge."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from formulas.notation import to_latex
from formulas.tree import Node
from kg.ontology.checks.findings import PASSED, Finding
from kg.ontology.checks.sampling import evaluate, unknowns
from kg.ontology.checks.scope import FORM_PROPERTIES, Scope

# Bonds, and particles that hold no atom.
_WEIGHTLESS = {"-", "=", "≡", "e", "γ", "ν"}

Amounts = defaultdict[str, float]


class _Undecided(Exception):
    pass


def check_reactions(scope: Scope) -> Iterator[Finding]:
    for entry in scope.entries:
        for source, tree in scope.forms(entry, *FORM_PROPERTIES):
            reactions = [node for node in tree.walk() if node.op == "reaction"]
            if not reactions and r"\ce" in source and ("->" in source or "<=>" in source):
                yield Finding("undecided", entry.value, f"{source} is not read as a reaction")
            for reaction in reactions:
                try:
                    fault = _imbalance(reaction.children)
                    yield Finding("failed", entry.value, f"{source} has {fault}") if fault else PASSED
                except _Undecided as reason:
                    yield Finding("undecided", entry.value, f"{source}: {reason} is not a definite amount or species")


def _imbalance(sides: Sequence[Node]) -> str:
    first, *others = totals = [Amounts(float) for _ in sides]
    for side, total in zip(sides, totals, strict=True):
        _gather(side, 1, total)
    return "; ".join(
        f"{kind} {first[kind]:g} on the left and {other[kind]:g} on the right"
        for other in others
        for kind in sorted(first.keys() | other.keys())
        if not math.isclose(first[kind], other[kind], abs_tol=1e-6)
    )


def _gather(node: Node, times: float, total: Amounts) -> None:
    parts = node.children
    if node.op == "const":
        total[node.name] += 0 if node.name in _WEIGHTLESS else times
    elif node.op == "nuclide" and len(parts) == 3:
        total["mass number"] += times * int(parts[1].name)
        total["charge"] += times * int(parts[2].name)
    elif node.op == "ion":
        _gather(parts[0], times, total)
        total["charge"] += times * int(parts[1].name[-1] + (parts[1].name[:-1] or "1"))
    elif node.op in ("add", "species", "neg", "mul", "atoms", "adduct"):
        factor = math.prod(_amount(part) for part in parts if not _is_matter(part))
        for part in filter(_is_matter, parts):
            _gather(part, times * factor * (-1 if node.op == "neg" else 1), total)
    else:
        raise _Undecided(to_latex(node))


def _is_matter(node: Node) -> bool:
    return any(part.op == "const" for part in node.walk())


def _amount(node: Node) -> float:
    """A polymer's equation must hold for any n, so each letter takes a large value of its own."""
    letters = unknowns([node])
    if any(letter.op != "var" for letter in letters):
        raise _Undecided(to_latex(node))
    return float(evaluate(node, {letter: np.array(10.0 * ord(letter.name[0])) for letter in letters}))
