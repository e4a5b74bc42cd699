"""The ontology's formulas as an index, which tells what a formula may mean."""

import json
from pathlib import Path

import numpy as np

from formulas.matching.index import FormulaIndex, Hits, Pattern, write_index
from formulas.matching.packing import pack
from formulas.matching.sfe import Level
from formulas.patterns import read_form


def write_forms(folder: Path, forms: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    write_index(folder, [(pack([read_form(form) for form in forms]), np.ones(len(forms), dtype=np.bool_))])
    (folder / "latex.json").write_text(json.dumps(forms))


def read_forms(folder: Path) -> list[str]:
    return list(json.loads((folder / "latex.json").read_bytes()))


class Forms:
    def __init__(self, folder: Path) -> None:
        self.latex = read_forms(folder)
        self._index = FormulaIndex(folder)

    def matches(self, pattern: Pattern) -> Hits:
        return self._index.matches(pattern, Level.RENAMED)
