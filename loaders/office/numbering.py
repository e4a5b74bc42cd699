"""Word's automatic numbering (ECMA-376 part 1, 17.9)."""

import re
from collections import Counter

from loaders.documents.elements import Element
from loaders.office.package import attribute, setting


class Numbering:
    """The numbers and letters that Word puts before list items, and so before problems and their options."""

    def __init__(self, numbering: Element | None) -> None:
        self._levels: dict[tuple[str, str], Element] = {}
        self._counts: dict[str, Counter[str]] = {}
        if numbering is not None:
            schemes = {attribute(scheme, "abstractNumId"): scheme for scheme in numbering.iterfind("{*}abstractNum")}
            for instance in numbering.iterfind("{*}num"):
                for level in schemes.get(setting(instance, "abstractNumId"), instance).iterfind("{*}lvl"):
                    self._levels[attribute(instance, "numId"), attribute(level, "ilvl")] = level

    def label(self, paragraph: Element) -> str:
        name, depth = setting(paragraph, "pPr/numPr/numId"), setting(paragraph, "pPr/numPr/ilvl", "0")
        level = self._levels.get((name, depth))
        if level is None or setting(level, "numFmt") in ("bullet", "none"):
            return ""
        counts = self._counts[name] = Counter({key: n for key, n in self._counts.get(name, {}).items() if key <= depth})
        counts[depth] += 1
        return (
            re.sub("%([1-9])", lambda slot: self._number(name, str(int(slot[1]) - 1)), setting(level, "lvlText")) + " "
        )

    def _number(self, name: str, depth: str) -> str:
        level = self._levels.get((name, depth))
        start, style = ("1", "") if level is None else (setting(level, "start"), setting(level, "numFmt"))
        number = max(self._counts[name][depth], 1) + (int(start) - 1 if re.fullmatch("[0-9]{1,4}", start) else 0)
        if style.endswith("Letter"):
            return chr(ord("A" if style == "upperLetter" else "a") + (number - 1) % 26)
        return "一二三四五六七八九十"[number - 1] if "Counting" in style and 0 < number <= 10 else str(number)
