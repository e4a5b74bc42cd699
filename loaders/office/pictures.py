"""The pictures of a Word file, each at the size at which the page shows it."""

import re
from collections.abc import Iterator, Mapping

from loaders.documents.elements import Element, name_of
from loaders.office.package import Package, attribute
from loaders.text.manuscript import Manuscript, Size

_EMU_IN_A_POINT = 12_700
_POINTS = {"pt": 1.0, "in": 72.0, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12.0, "px": 0.75}
_LENGTH = re.compile(rf"(?<![\w-])(width|height): ?(\d{{0,5}}\.?\d{{1,9}})({'|'.join(_POINTS)})")


class Pictures:
    def __init__(self, package: Package, links: Mapping[str, str], manuscript: Manuscript) -> None:
        self._package = package
        self._links = links
        self._manuscript = manuscript

    def figures(self, element: Element) -> str:
        """The tokens for the pictures in a `drawing`, `pict` or `object`."""
        return "".join(
            self._manuscript.picture(part, self._package.read(part), size) for part, size in self._parts(element)
        )

    def unread(self, element: Element) -> str:
        """The token for an equation that could not be read: its preview, or a mark. Only now is a preview drawn."""
        part, size = next(self._parts(element), ("", (0, 0)))
        return self._manuscript.unread(self._package.read(part), size)

    def _parts(self, element: Element) -> Iterator[tuple[str, Size]]:
        for picture in element.iter("{*}blip", "{*}imagedata"):
            yield self._links.get(attribute(picture, "embed") or attribute(picture, "id"), ""), _size(picture)


def _size(picture: Element) -> Size:
    for holder in picture.iterancestors():
        if name_of(holder) in ("inline", "anchor"):
            extent = [attribute(holder.find("{*}extent"), side) for side in ("cx", "cy")]
            width, height = (int(n) / _EMU_IN_A_POINT if re.fullmatch("[0-9]{1,9}", n) else 0 for n in extent)
            return width, height
        sides = {side: float(n) * _POINTS[unit] for side, n, unit in _LENGTH.findall(holder.get("style", ""))}
        if len(sides) == 2:
            return sides["width"], sides["height"]
    return 0, 0
