"""Which stretches of plain text are formulas, though nothing marks them?"""

import re
from collections.abc import Callable

_RUN = re.compile(r"[A-Za-z0-9α-ωΑ-Ω=+\-*/^_{}().²³×·]+")


def find_formulas(text: str, replace: Callable[[str], str]) -> str:
    """The text with `replace(formula)` in the place of each formula."""
    if "=" not in text:
        return text
    return _RUN.sub(lambda run: replace(run[0]) if "=" in run[0][1:-1] else run[0], text)
