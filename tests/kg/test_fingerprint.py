"""What makes a store's index stale, tried on a copy of the code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = "from kg.store.generations import fingerprint; print(fingerprint())"


@pytest.fixture
def copy(tmp_path):
    for package in ("formulas", "loaders", "kg"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "ontology.ttl", tmp_path)
    return tmp_path


def run(copy):
    environment = os.environ | {"PYTHONPATH": str(copy), "XDG_CACHE_HOME": str(copy / "cache")}
    return subprocess.run([sys.executable, "-c", PROGRAM], cwd=copy, env=environment, capture_output=True, text=True)


def fingerprint_after(copy, path="ontology.ttl", addition=""):
    with (copy / path).open("a", encoding="utf-8") as file:
        file.write(addition)
    done = run(copy)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_change_of_meaning_counts_and_no_other(copy):
    seen = [fingerprint_after(copy)]
    for path, addition in (
        ("kg/vocabulary.py", '\n# A comment.\n"""A docstring."""\n'),
        ("kg/concepts/physics/waves.ttl", "\n# A comment.\n"),
        ("kg/ontology/checks/algebra.py", "\nUNUSED_BY_INDEXING = 1\n"),
    ):
        assert fingerprint_after(copy, path, addition) == seen[0], path
    for path, addition in (
        ("kg/vocabulary.py", "\nCHANGED = 1\n"),
        ("kg/text/dictionary.py", "\nCHANGED = 1\n"),
        ("formulas/patterns.py", "\nCHANGED = 1\n"),
        ("formulas/notation/table.tsv", "a\tb\n"),
        ("kg/concepts/physics/waves.ttl", '\nc:new skos:prefLabel "new" .\n'),
    ):
        seen.append(fingerprint_after(copy, path, addition))
        assert len(set(seen)) == len(seen), path


@pytest.mark.parametrize("library", ["jieba", "opencc"])
def test_a_new_version_of_a_library_counts(copy, library):
    before = fingerprint_after(copy)
    (copy / f"{library}-99.dist-info").mkdir()
    (copy / f"{library}-99.dist-info/METADATA").write_text(f"Name: {library}\nVersion: 99\n")
    assert fingerprint_after(copy) != before


def test_a_module_that_has_moved_is_an_error(copy):
    (copy / "kg/store/editing/rebuilding.py").unlink()
    assert "rebuilding.py" in run(copy).stderr
