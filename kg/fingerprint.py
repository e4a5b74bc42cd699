"""Identifies the code and the ontology whose results a store holds. When either changes, stores derive them again."""

import hashlib
from functools import cache
from pathlib import Path

from kg.entries import builtin_files

_DERIVING_CODE = (
    "formulas/**/*.py",
    "kg/analysis.py",
    "kg/concept_terms.py",
    "kg/documents.py",
    "kg/entries.py",
    "kg/form_hits.py",
    "kg/forms.py",
    "kg/ontology.py",
    "kg/profile.py",
    "kg/reasoning.py",
    "kg/segments.py",
    "kg/words.py",
)


@cache
def fingerprint() -> str:
    code = Path(__file__).parents[1]
    files = [path for pattern in _DERIVING_CODE for path in sorted(code.glob(pattern))] + builtin_files()
    return hashlib.blake2b(b"\0".join(path.read_bytes() for path in files), digest_size=12).hexdigest()
