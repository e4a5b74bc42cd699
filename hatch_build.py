"""Prepares what ships in the package but is not kept in git."""

import gzip
import shutil
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Prepare(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)
        self._reason()

    def _reason(self) -> None:
        """Runs OWL reasoning over the built-in ontology now, so that a user's first store is ready in seconds."""
        from kg.cache import PREPARED
        from kg.entries import builtin_triples, spell_out
        from kg.reasoning import inference

        name, content = inference(spell_out(builtin_triples()))
        shutil.rmtree(PREPARED, ignore_errors=True)
        PREPARED.mkdir()
        Path(PREPARED, name).write_bytes(gzip.compress(content, mtime=0))
