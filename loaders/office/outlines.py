"""The outline of a VML shape as an SVG path, with the formulas by which a shape is adjusted."""

import math
import re
from collections.abc import Callable, Iterator, Sequence

_DEGREE = 65_536
_FORMULAS: dict[str, Callable[[float, float, float], float]] = {
    "val": lambda v, p, q: v,
    "sum": lambda v, p, q: v + p - q,
    "prod": lambda v, p, q: v * p / (q or 1),
    "mid": lambda v, p, q: (v + p) / 2,
    "abs": lambda v, p, q: abs(v),
    "min": lambda v, p, q: min(v, p),
    "max": lambda v, p, q: max(v, p),
    "if": lambda v, p, q: p if v > 0 else q,
    "mod": math.hypot,
    "sqrt": lambda v, p, q: math.sqrt(abs(v)),
    "sumangle": lambda v, p, q: v + (p - q) * _DEGREE,
    "atan2": lambda v, p, q: math.degrees(math.atan2(p, v)) * _DEGREE,
    "sin": lambda v, p, q: v * math.sin(math.radians(p / _DEGREE)),
    "cos": lambda v, p, q: v * math.cos(math.radians(p / _DEGREE)),
    "sinatan2": lambda v, p, q: v * math.sin(math.atan2(q, p)),
    "cosatan2": lambda v, p, q: v * math.cos(math.atan2(q, p)),
}
_COMMAND = re.compile(r"(n[fs]|a[elrt]|w[ar]|q[bxy]|[a-z])([^a-z]*)")
# A zero may be left out between commas, and a reference to a formula needs no comma before it.
_PARAMETER = re.compile(r"[@#]\d+|-?[\d.]+")
_POINTS_TAKEN = {"m": 1, "l": 1, "t": 1, "r": 1, "c": 3, "v": 3, "qx": 1, "qy": 1, "ar": 4, "at": 4, "wr": 4, "wa": 4}

Point = tuple[float, float]


def named_values(formulas: Sequence[str], adjustments: Sequence[str], size: Point) -> dict[str, float]:
    """What `#0` and `@0` stand for. Formulas that ask about the screen only place handles and shadows."""
    values = {f"#{at}": float(value or 0) for at, value in enumerate(adjustments)}
    values |= {"width": size[0], "height": size[1], "xcenter": size[0] / 2, "ycenter": size[1] / 2}
    for at, formula in enumerate(formulas):
        name, *given = formula.split()
        v, p, q = (_value(word, values) for word in [*given, "0", "0", "0"][:3])
        values[f"@{at}"] = _FORMULAS[name](v, p, q)
    return values


def _value(word: str, values: dict[str, float]) -> float:
    return values.get(word, 0) if word[0] in "@#" or word[0].isalpha() else float(word)


def outlines(path: str, values: dict[str, float], origin: Point, scale: Point) -> Iterator[tuple[str, bool, bool]]:
    """Each part of a path, and whether it may be filled and stroked. An unknown command raises KeyError."""

    def placed(*points: Point) -> str:
        return " ".join(f"{(x - origin[0]) * scale[0]:.2f},{(y - origin[1]) * scale[1]:.2f}" for x, y in points)

    steps: list[str] = []
    flags: set[str] = set()
    pen: Point = (0, 0)
    for command, written in _COMMAND.findall(path + "e"):
        if command == "e":
            if steps:
                yield " ".join(steps), "nf" not in flags, "ns" not in flags
            steps, flags = [], set()
        elif command in ("nf", "ns"):
            flags.add(command)
        elif command == "x":
            steps.append("Z")
        else:
            for turn, given in enumerate(_groups(written, _POINTS_TAKEN[command], values)):
                points = [(x + pen[0], y + pen[1]) for x, y in given] if command in "trv" else given
                if command[0] in "aw":
                    points = _arc(points, is_clockwise=command[0] == "w")
                    steps.append(("M" if command[1] == "r" or not steps else "L") + placed(*points))
                elif command[0] == "q":
                    points = _quarter(pen, points[0], is_level=(command == "qx") == (turn % 2 == 0))
                    steps.append("C" + placed(*points))
                else:
                    steps.append(("M" if command in "mt" else "L" if command in "lr" else "C") + placed(*points))
                pen = points[-1]


def _groups(written: str, size: int, values: dict[str, float]) -> Iterator[list[Point]]:
    numbers = [_value(word, values) for part in written.split(",") for word in _PARAMETER.findall(part) or ["0"]]
    numbers += [0] * (-len(numbers) % (2 * size))
    points = list(zip(numbers[::2], numbers[1::2], strict=True))
    return (points[at : at + size] for at in range(0, len(points), size))


def _quarter(start: Point, end: Point, is_level: bool) -> list[Point]:
    """A quarter of an ellipse as a Bézier curve, whose handles reach 0.55 of the way to the corner."""
    corner = (end[0], start[1]) if is_level else (start[0], end[1])
    return [*((x + 0.55 * (corner[0] - x), y + 0.55 * (corner[1] - y)) for x, y in (start, end)), end]


def _arc(points: list[Point], is_clockwise: bool) -> list[Point]:
    """The points give two corners of the ellipse's box, and the directions in which the arc begins and ends."""
    (left, top), (right, bottom), *ends = points
    x, y, across, down = (left + right) / 2, (top + bottom) / 2, abs(right - left) / 2, abs(bottom - top) / 2
    first, last = (math.atan2((end[1] - y) * across, (end[0] - x) * down) for end in ends)
    sweep = ((last - first) % math.tau or math.tau) if is_clockwise else -((first - last) % math.tau or math.tau)
    angles = (first + sweep * step / 48 for step in range(49))
    return [(x + across * math.cos(angle), y + down * math.sin(angle)) for angle in angles]
