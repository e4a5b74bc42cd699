"""The pictures of a Word file."""

from loaders.office.package import Package
from loaders.text.manuscript import Manuscript


class Pictures:
    def __init__(self, package: Package, manuscript: Manuscript) -> None:
        self._package = package
        self._manuscript = manuscript
        self._tokens: dict[str, str] = {}

    def token(self, part: str) -> str:
        if part not in self._tokens:
            self._tokens[part] = self._manuscript.picture(part, self._package.read(part))
        return self._tokens[part]
