"""Word's automatic numbering (ECMA-376 part 1, 17.9)."""

import re
from collections.abc import Callable
from typing import NamedTuple

from loaders.documents.elements import Element
from loaders.office.package import attribute, setting
from loaders.office.styles import Styles

_LEVELS = 9
_DIGITS = "〇一二三四五六七八九"
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40,
          "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}  # fmt: skip


def _roman(number: int) -> str:
    written = ""
    for sign, value in _ROMAN.items():
        times, number = divmod(number, value)
        written += sign * times
    return written


def _letters(number: int) -> str:
    """After Z come AA and BB."""
    times, letter = divmod(number - 1, 26)
    return chr(ord("A") + letter) * (times + 1)


def _chinese(number: int) -> str:
    if number > 99:
        return str(number)
    tens, units = divmod(number, 10)
    return (_DIGITS[tens] if tens > 1 else "") + ("十" if tens else "") + (_DIGITS[units] if units else "")


def _one_of(signs: str) -> Callable[[int], str]:
    return lambda number: signs[number - 1] if number <= len(signs) else str(number)


# By the names of 17.18.59. Any other is written in digits.
_FORMATS: dict[str, Callable[[int], str]] = {
    "upperLetter": _letters,
    "lowerLetter": lambda number: _letters(number).lower(),
    "upperRoman": _roman,
    "lowerRoman": lambda number: _roman(number).lower(),
    "decimalZero": "{:02}".format,
    "decimalEnclosedParen": "({})".format,
    "decimalEnclosedFullstop": "{}.".format,
    "ideographTraditional": _one_of("甲乙丙丁戊己庚辛壬癸"),
    "ideographZodiac": _one_of("子丑寅卯辰巳午未申酉戌亥"),
    "ideographEnclosedCircle": _one_of("㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩"),
    "ideographDigital": lambda number: "".join(_DIGITS[int(digit)] for digit in str(number)),
    "none": lambda number: "",
    **dict.fromkeys(("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), _one_of("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳")),
    **dict.fromkeys(("chineseLegalSimplified", "ideographLegalTraditional"), _one_of("壹贰叁肆伍陆柒捌玖拾")),
    **dict.fromkeys(
        (
            "chineseCounting",
            "chineseCountingThousand",
            "japaneseCounting",
            "taiwaneseCounting",
            "taiwaneseCountingThousand",
        ),
        _chinese,
    ),
}


class _List(NamedTuple):
    # Lists of one abstract definition share their count.
    scheme: str
    levels: dict[int, Element]
    # The levels that begin anew, at these numbers, when the list is first used.
    restarts: dict[int, int]


class Numbering:
    """The numbers and letters that Word puts before list items, and so before problems and their options."""

    def __init__(self, numbering: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists: dict[str, _List] = {}
        self._counts: dict[str, dict[int, int]] = {}
        if numbering is None:
            return
        schemes = {attribute(scheme, "abstractNumId"): scheme for scheme in numbering.iterfind("{*}abstractNum")}
        by_style = {setting(scheme, "styleLink"): name for name, scheme in schemes.items()}
        for instance in numbering.iterfind("{*}num"):
            name = setting(instance, "abstractNumId")
            if linked := setting(schemes.get(name, instance), "numStyleLink"):
                name = by_style.get(linked, name)
            levels = [*schemes.get(name, instance).iterfind("{*}lvl"), *instance.iterfind("{*}lvlOverride/{*}lvl")]
            restarts = {
                _whole(attribute(override, "ilvl")): _whole(start)
                for override in instance.iterfind("{*}lvlOverride")
                if (start := setting(override, "startOverride"))
            }
            by_depth = {_whole(attribute(level, "ilvl")): level for level in levels}
            self._lists[attribute(instance, "numId")] = _List(name, by_depth, restarts)

    def label(self, paragraph: Element) -> str:
        """Counts the paragraph, so it is asked once for each, in order."""
        if not self._lists or (own := self._lists.get(self._styles.setting(paragraph, "numPr/numId"))) is None:
            return ""
        depth = self._depth(paragraph, own)
        if (level := own.levels.get(depth)) is None:
            return ""
        counts = self._counts.setdefault(own.scheme, {})
        if depth in own.restarts:
            counts[depth] = own.restarts.pop(depth)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else _start(level)
        for deeper in range(depth + 1, _LEVELS):
            # `lvlRestart` names the deepest level, counted from 1, after which a level begins anew.
            if deeper in counts and depth < _whole(setting(own.levels.get(deeper, level), "lvlRestart", str(deeper))):
                del counts[deeper]
        if setting(level, "numFmt") == "bullet":
            return ""
        is_legal = setting(level, "isLgl") in ("on", "1", "true")
        text = re.sub("%([1-9])", lambda slot: self._number(own, int(slot[1]) - 1, is_legal), setting(level, "lvlText"))
        # A number that only a tab sets off from its text is given a stop, or it would be read as part of the text.
        return f"{text}. " if text.isdecimal() else f"{text} "

    def _depth(self, paragraph: Element, own: _List) -> int:
        if stated := setting(paragraph, "pPr/numPr/ilvl"):
            return _whole(stated)
        style = setting(paragraph, "pPr/pStyle")
        named = (depth for depth, level in own.levels.items() if style and setting(level, "pStyle") == style)
        return next(named, _whole(self._styles.setting(paragraph, "numPr/ilvl")))

    def _number(self, own: _List, depth: int, is_legal: bool) -> str:
        if (level := own.levels.get(depth)) is None:
            return ""
        number = self._counts[own.scheme].setdefault(depth, _start(level))
        # Word 2010 and later may wrap the format in an alternative.
        form = attribute(next(level.iter("{*}numFmt"), None), "val")
        return _FORMATS.get(form, str)(number) if 0 < number < 4_000 and not is_legal else str(number)


def _start(level: Element) -> int:
    return _whole(setting(level, "start", "0"))


def _whole(text: str) -> int:
    return int(text) if re.fullmatch("[0-9]{1,6}", text) else 0
