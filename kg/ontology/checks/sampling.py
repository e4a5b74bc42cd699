"""Evaluates formulas at many points at once, and finds points that satisfy equations."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from formulas.tree import Node

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]
Points = Mapping[Node, Values]

SAMPLES = 200
_STEPS = 60
_LOG_RANGE = -1.5, 1.2
# Stands for the choice that ± leaves open.
SIGN = Node("sign", "", (), 0, 0)

_factorial = np.vectorize(lambda x: math.gamma(x + 1) if -0.99 < x < 100 else math.nan, otypes=[float])
_CONSTANTS = {"π": math.pi, "e": math.e}
_OPERATORS: dict[tuple[str, int], Callable[..., Values]] = {
    ("neg", 1): np.negative,
    ("abs", 1): np.abs,
    ("pow", 2): np.power,
    ("ratio", 2): np.divide,
    ("degree", 1): np.radians,
    ("percent", 1): lambda x: x / 100,
    ("factorial", 1): _factorial,
    ("perm", 2): lambda n, k: _factorial(n) / _factorial(n - k),
    ("binom", 2): lambda n, k: _factorial(n) / _factorial(n - k) / _factorial(k),
    ("cot", 1): lambda x: 1 / np.tan(x),
    ("sec", 1): lambda x: 1 / np.cos(x),
    ("csc", 1): lambda x: 1 / np.sin(x),
    ("ln", 1): np.log,
    ("log", 1): np.log,
    ("log", 2): lambda x, base: np.log(x) / np.log(base),
    ("below", 1): np.positive,
    ("lg", 1): np.log10,
    **{(name, 1): getattr(np, name) for name in "sin cos tan arcsin arccos arctan sinh cosh tanh exp".split()},  # noqa: SIM905
}
_FOLDS: dict[str, Callable[[Values, Values], Values]] = {"add": np.add, "mul": np.multiply}


def _operator(node: Node) -> Callable[..., Values] | None:
    if fold := _FOLDS.get(node.op):
        return lambda *operands: reduce(fold, operands)
    return _OPERATORS.get((node.name if node.op == "fn" else node.op, len(node.children)))


def _constant(node: Node) -> float | None:
    if node.op == "num" and node.name.replace(".", "", 1).isdecimal():
        return float(node.name)
    return _CONSTANTS.get(node.name) if node.op == "const" else None


def unknowns(nodes: Iterable[Node]) -> set[Node]:
    """The variables, and each part that is sampled like one because it cannot be evaluated, such as a sum or P(A|B)."""
    found: set[Node] = set()
    for node in nodes:
        if node.op in ("pm", "mp"):
            found |= {SIGN, *unknowns(node.children)}
        elif _operator(node):
            found |= unknowns(node.children)
        elif _constant(node) is None:
            found.add(node)
    return found


def evaluate(node: Node, points: Points) -> Values:
    if node in points:
        return points[node]
    operands = [evaluate(child, points) for child in node.children]
    if node.op in ("pm", "mp"):
        return np.sign(points[SIGN]) * operands[0] * (1 if node.op == "pm" else -1)
    operator = _operator(node)
    return operator(*operands) if operator else np.array(_constant(node))


def random_points(variables: Sequence[Node]) -> dict[Node, Values]:
    """Positive, as the lengths, masses and acute angles of school formulas are."""
    random = np.random.default_rng(0)
    points = {variable: np.exp(random.uniform(*_LOG_RANGE, SAMPLES)) for variable in variables}
    if SIGN in points:
        points[SIGN] = random.choice([-1e3, 1e3], SAMPLES)
    return points


def satisfies(pairs: Iterable[tuple[Node, Node]], points: Points, tolerance: float) -> tuple[Mask, Mask]:
    """At which points the sides of every pair are equal, and at which they are all defined."""
    equal, defined = np.ones(SAMPLES, dtype=np.bool_), np.ones(SAMPLES, dtype=np.bool_)
    for pair in pairs:
        left, right = (evaluate(side, points) for side in pair)
        size = sum(_size(side, points) for side in pair)
        equal &= np.abs(left - right) <= tolerance * size
        defined &= np.isfinite(left - right)
    return equal & defined, defined


def _size(node: Node, points: Points) -> Values:
    """The scale against which rounding is judged. A zero has none, so it lends a small one."""
    if node.op == "add":
        return reduce(np.add, (np.abs(evaluate(term, points)) for term in node.children))
    return np.array(1e-2) if _constant(node) == 0 else np.abs(evaluate(node, points))


def solutions(pairs: Sequence[tuple[Node, Node]], variables: Sequence[Node]) -> tuple[Points, Mask]:
    """Random points moved onto the solution set by Gauss–Newton, and which of them arrived; positive ones if enough."""
    start = random_points(variables)
    table = np.array([start[variable] for variable in variables])
    step, random = 1e-7, np.random.default_rng(1)

    def residuals(at: Values) -> Values:
        points = dict(zip(variables, at, strict=True))
        gaps = [evaluate(left, points) - evaluate(right, points) + 0 * at[0] for left, right in pairs]
        return np.stack(gaps, axis=-1)

    # Plane 0 is each point itself, and plane i the point with variable i nudged.
    nudges = step * np.eye(len(variables), len(variables) + 1, 1)[:, :, None]
    for turn in range(_STEPS):
        found = residuals(table[:, None, :] + nudges)
        if np.abs(found[0]).max() < 1e-13:
            break
        # A point outside the domain starts again somewhere else.
        lost = ~(np.abs(found) < 1e100).all(axis=(0, 2))
        found[:, lost] = 0
        table[:, lost] = np.exp(random.uniform(*_LOG_RANGE, (len(variables), lost.sum())))
        slopes = ((found[1:] - found[0]) / step).transpose(1, 2, 0)
        move = (np.linalg.pinv(slopes, rcond=1e-6) @ found[0][:, :, None])[:, :, 0].T
        # Short steps keep most points inside the domain; longer ones then reach solutions that lie far away.
        table -= move / np.maximum(1, np.abs(move).max(axis=0) / (0.5 if turn < _STEPS / 2 else 1e3))
    points = dict(zip(variables, table, strict=True))
    # Near zero, unrelated formulas agree by accident.
    arrived = satisfies(pairs, points, 1e-11)[0] & (np.abs(table) > 1e-3).all(axis=0)
    positive = arrived & np.all([values > 0 for variable, values in points.items() if variable != SIGN], axis=0)
    return points, positive if positive.sum() >= SAMPLES / 10 else arrived
