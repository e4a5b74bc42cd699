"""Example queries. Each file starts with its title in Chinese and in English, as two comments."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Recipe:
    name: str
    # By language: "zh" and "en".
    titles: dict[str, str]
    text: str

    @property
    def is_plain(self) -> bool:
        """Whether it calls no extension function, and so runs on an export in any SPARQL engine."""
        return not re.search(r"gg:\w+\(", self.text)


@cache
def recipes() -> tuple[Recipe, ...]:
    return tuple(map(_recipe, sorted(Path(__file__).parent.glob("*.rq"))))


def _recipe(path: Path) -> Recipe:
    text = path.read_text(encoding="utf-8")
    chinese, english = (line.removeprefix("# ") for line in text.splitlines()[:2])
    return Recipe(path.stem.partition("-")[2], {"zh": chinese, "en": english}, text)
