"""The errors that separate a user's mistakes from bugs."""

import unicodedata

# How many characters of a long source are shown on each side of the spot.
_EXCERPT = 36


class GouguError(Exception):
    """Bad input or a refused request. The message names the cause and a way forward."""


class FormulaError(GouguError):
    """A formula that cannot be read, with the spot where reading stopped."""

    def __init__(self, problem: str, source: str, position: int) -> None:
        super().__init__(problem, source, position)
        self.problem = problem
        self.source = source
        self.position = position

    def __str__(self) -> str:
        first, last = max(0, self.position - _EXCERPT), self.position + _EXCERPT
        before = "…" * (first > 0) + _one_line(self.source[first : self.position])
        after = _one_line(self.source[self.position : last]) + "…" * (last < len(self.source))
        return f"{self.problem}\n    {before}{after}\n    {' ' * sum(map(_columns, before))}^"


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _columns(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
