"""The lines that a Word paper leaves for the pupil's answer."""

import re

from loaders.documents.elements import Element, name_of
from loaders.office.package import setting

_SPACES = re.compile("[ \xa0\u2002\u2003\u3000]+")
_WIDTHS = {"\u3000": 2, "\u2003": 2}
_TAB_WIDTH = 8


def with_blanks(text: str, element: Element) -> str:
    """The text of an element of a run, with underscores for its spaces if they are a blank: underlined, and alone."""
    if not _SPACES.fullmatch(text) or setting(element.getparent(), "rPr/u", "none") == "none":
        return text
    width = _TAB_WIDTH if name_of(element) == "tab" else sum(_WIDTHS.get(space, 1) for space in text)
    return "_" * width if width > 1 else text
