"""Prepares what ships in the package but is not kept in git."""

import gzip
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VENDOR = "gougu/web/static/vendor"
# Where each file of an npm package goes in VENDOR.
ASSETS = {
    "mathlive/mathlive.min.mjs": "mathlive",
    "mathlive/fonts/*.woff2": "mathlive/fonts",
    "cytoscape/dist/cytoscape.esm.min.mjs": "cytoscape",
    "@zazuko/yasgui/build/yasgui.min.js": "yasgui",
    "@zazuko/yasgui/build/yasgui.min.css": "yasgui",
    "@fontsource/stix-two-math/files/*.woff2": "font",
}
NPM_SECONDS = 300


class Prepare(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)
        # A release is an sdist, or a wheel put in the project's own dist/. pip throws its own wheel away.
        is_release = self.target_name == "sdist" or Path(self.directory).is_relative_to(self.root)
        self.vendor(is_required=is_release and version != "editable")
        if self.target_name == "wheel":
            self._reason()

    def _reason(self) -> None:
        """Runs OWL reasoning over the built-in ontology now, so that a user's first store is ready in seconds."""
        from kg.cache import PREPARED
        from kg.ontology.entries import builtin_triples, spell_out
        from kg.ontology.reasoning import inference

        name, content = inference(spell_out(builtin_triples()))
        shutil.rmtree(PREPARED, ignore_errors=True)
        PREPARED.mkdir()
        Path(PREPARED, name).write_bytes(gzip.compress(content, mtime=0))

    def vendor(self, is_required: bool) -> None:
        """Takes the pages' libraries from npm, unless those of this lock file are already here."""
        root = Path(self.root)
        stamp = root / VENDOR / "stamp"
        wanted = hashlib.sha256((root / "package-lock.json").read_bytes() + repr(ASSETS).encode()).hexdigest()
        if stamp.is_file() and stamp.read_text() == wanted:
            return
        with tempfile.TemporaryDirectory() as folder:
            if cause := _install(root, Path(folder)):
                if is_required:
                    self.app.abort(f"{cause}, so the release would lack the pages' editors and graph; install Node.js")
                self.app.display_warning(
                    f"{cause}, so the formula editor, the concept graph and the SPARQL editor fall back to plain boxes "
                    "and lists; with a working npm, build again"
                )
                return
            shutil.rmtree(root / VENDOR, ignore_errors=True)
            for pattern, place in ASSETS.items():
                (root / VENDOR / place).mkdir(parents=True, exist_ok=True)
                for path in Path(folder, "node_modules").glob(pattern):
                    shutil.copy(path, root / VENDOR / place)
            (root / VENDOR / "LICENSES.txt").write_text(_licences(Path(folder)), encoding="utf-8")
        stamp.write_text(wanted)


def _install(root: Path, folder: Path) -> str:
    """Why it could not be done, or nothing."""
    if not (npm := shutil.which("npm")):
        return "npm is not installed"
    for name in ("package.json", "package-lock.json"):
        shutil.copy(root / name, folder)
    command = [npm, "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    try:
        subprocess.run(command, cwd=folder, check=True, timeout=NPM_SECONDS)
    except subprocess.SubprocessError:
        return "npm could not fetch the packages"
    return ""


def _licences(folder: Path) -> str:
    """Of the dependencies too, since the bundles hold them."""
    notices = []
    for place in json.loads((folder / "package-lock.json").read_bytes())["packages"]:
        if place and (folder / place).is_dir():
            package = json.loads((folder / place / "package.json").read_bytes())
            notices.append(f"== {package['name']} {package['version']}: {package.get('license', 'see below')} ==")
            texts = [path.read_text(encoding="utf-8") for path in (folder / place).glob("[Ll][Ii][Cc][Ee][Nn]*")]
            notices += texts or [f"The package holds no licence text. Author: {json.dumps(package.get('author'))}"]
    return "\n\n".join(notices)
