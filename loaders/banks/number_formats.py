"""A number or date as its cell shows it, by the cell's format code (ECMA-376 part 1, 18.8.30 and 18.8.31).

In a question bank the format is part of the meaning: the answer is 1/3 or 2.50, and the ratio 3:04 is stored as a time.
"""

import calendar
import datetime
import math
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from openpyxl.utils.datetime import from_excel, to_excel

Moment = datetime.datetime | datetime.date | datetime.time | datetime.timedelta

# The built-in formats that a file names by number alone and that depend on its language. These are those of China.
_LOCAL = {
    "yyyy-mm-dd": (14,),
    "yyyy-mm-dd h:mm": (22,),
    "yyyy年m月": (27, 36, 50, 52, 57),
    "m月d日": (28, 29, 51, 53, 54, 58),
    "m-d-yy": (30,),
    "yyyy年m月d日": (31,),
    "h时mm分": (32, 34, 55),
    "h时mm分ss秒": (33, 35, 56),
}
LOCAL_FORMATS = {number: code for code, numbers in _LOCAL.items() for number in numbers}

_TOKEN = re.compile(
    r'"(?P<text>[^"]*)"?|[\\!](?P<escaped>.)|(?P<space>_.)|\*.|(?P<elapsed>\[(?:h+|m+|s+)\])'
    r"|\[(?P<condition>[<>=]{1,2}-?\d+\.?\d*)\]|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]"
    r"|(?P<general>General|G/通用格式|@)|(?P<exponent>E[+-])|(?P<date>y+|m+|d+|h+|s+|AM/PM|A/P)"
    r"|(?P<digit>[0#?])|(?P<sign>[.,%/;])|(?P<other>.)",
    re.IGNORECASE | re.DOTALL,
)
_CONDITIONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_LONGEST_CODE = 255
_ROUNDING = Context(prec=1_000, rounding=ROUND_HALF_UP)


class _Token(NamedTuple):
    kind: str
    text: str


_Section = tuple[_Token, ...]
_POINT, _COMMA, _SLASH, _PERCENT = (_Token("sign", sign) for sign in ".,/%")


def shown(value: float | Moment, code: str) -> str:
    number = value if isinstance(value, int | float) else to_excel(value)
    if abs(number) > 1e308 or math.isnan(number):
        return str(value)
    section, keeps_sign = _section_for(number, _sections(code[:_LONGEST_CODE]))
    kinds = {token.kind for token in section}
    if not kinds.isdisjoint(("date", "elapsed")):
        return _moment(number, section) if 0 <= number < 2_958_465 else _general(number)
    if "digit" not in kinds:
        text = "".join(_general(abs(number)) if token.kind == "general" else token.text for token in section)
    else:
        exact = Decimal(f"{abs(number):.15g}") * 100 ** section.count(_PERCENT)
        write = _scientific if "exponent" in kinds else _fraction if _SLASH in section else _decimal
        text = write(exact, section)
    is_negative = number < 0 and keeps_sign and re.search("[1-9]", text)
    # A format that hides its value would lose the cell.
    return ("-" if is_negative else "") + " ".join(text.split()) or _general(number)


def _general(number: float) -> str:
    return f"{number:.15G}"


@lru_cache(maxsize=256)
def _sections(code: str) -> tuple[_Section, ...]:
    sections: list[list[_Token]] = [[]]
    for token in _TOKEN.finditer(code or "General"):
        kind = token.lastgroup
        if token[0] == ";":
            sections.append([])
        elif kind in ("text", "escaped", "currency", "other", "space"):
            sections[-1].append(_Token("text", " " if kind == "space" else token[kind]))
        elif kind:
            sections[-1].append(_Token(kind, token[kind]))
    return tuple(map(tuple, sections))


def _section_for(number: float, sections: tuple[_Section, ...]) -> tuple[_Section, bool]:
    """Without conditions, sections are for positive numbers, negative ones and zero. Also, whether a minus shows."""
    if not any(token.kind == "condition" for section in sections for token in section):
        index = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
        return sections[index], index == 0
    for section in sections:
        condition = next((token.text for token in section if token.kind == "condition"), "")
        bound = condition.lstrip("<>=")
        if not condition or _CONDITIONS.get(condition.removesuffix(bound), operator.eq)(number, float(bound)):
            rest = tuple(token for token in section if token.kind != "condition")
            return rest, _Token("text", "-") not in rest
    return (), True


def _split(section: _Section, mark: _Token) -> tuple[_Section, _Section]:
    at = section.index(mark) if mark in section else len(section)
    return section[:at], section[at + 1 :]


def _places(section: _Section) -> int:
    return sum(token.kind == "digit" for token in section)


def _whole(digits: str, section: _Section) -> str:
    """The digits fill the places from the right, and the first place takes all that are left."""
    places = [at for at, token in enumerate(section) if token.kind == "digit"]
    parts = ["" if token == _COMMA else token.text for token in section]
    if not places:
        return "".join(parts) + digits
    if _COMMA in section[places[0] : places[-1]]:
        grouped = f"{int(digits or 0):,}" if digits or section[places[-1]].text == "0" else ""
        return "".join([*parts[: places[0]], grouped, *parts[places[-1] + 1 :]])
    for at in reversed(places):
        taken = digits if at == places[0] else digits[-1:]
        parts[at], digits = taken or ("0" if parts[at] == "0" else ""), digits[:-1]
    return "".join(parts)


def _rounded(number: Decimal, places: int) -> Decimal:
    return _ROUNDING.quantize(number, Decimal(1).scaleb(-places))


def _decimal(number: Decimal, section: _Section) -> str:
    last = max((at for at, token in enumerate(section) if token.kind == "digit"), default=0)
    number /= 1_000 ** section[last:].count(_COMMA)  # Each comma after the digits stands for a thousand.
    before, after = _split(section, _POINT)
    whole, _, decimals = f"{_rounded(number, _places(after)):f}".partition(".")
    digits = iter(decimals.rstrip("0"))
    rest = (next(digits, text.strip("#?")) if kind == "digit" else text for kind, text in after if text != ",")
    return _whole(whole.lstrip("0"), before) + ("." if _POINT in section else "") + "".join(rest)


def _scientific(number: Decimal, section: _Section) -> str:
    mark = next(token for token in section if token.kind == "exponent")
    mantissa, power = _split(section, mark)
    before, after = _split(mantissa, _POINT)
    step = max(_places(before), 1)  # With three places before the point, the exponent is a multiple of three.
    exponent = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-exponent), _places(after)) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else mark.text[1].strip("-")
    return _decimal(number.scaleb(-exponent), mantissa) + mark.text[0] + sign + _whole(str(abs(exponent)), power)


def _fraction(number: Decimal, section: _Section) -> str:
    # In this pattern of the section, each token is one character.
    shape = "".join(text if kind in ("digit", "sign") or re.fullmatch("[1-9]", text) else " " for kind, text in section)
    parts = re.search(r"(?:([0#?,]+) +)?[0#?]+ */ *(?:([1-9]\d{0,8})|([0#?]{1,9}))", shape)
    if not parts:
        return _decimal(number, section)
    if parts[2]:
        denominator = int(parts[2])
        numerator = int(_rounded(number * denominator, 0))
    else:
        numerator, denominator = Fraction(number).limit_denominator(10 ** len(parts[3]) - 1).as_integer_ratio()
    whole, numerator = divmod(numerator, denominator) if parts[1] else (0, numerator)
    text = f"{whole or ''} {numerator}/{denominator}".strip() if numerator else str(whole)
    before, after = section[: parts.start()], section[parts.end() :]
    return "".join([*(token.text for token in before), text, *(token.text for token in after)])


def _moment(days: float, section: _Section) -> str:
    decimals = min(_places(section), 3)
    seconds, fraction = divmod(round(days * 86_400 * 10**decimals), 10**decimals)
    date = from_excel(max(seconds // 86_400, 1))
    codes = [(at, token.text.lower()) for at, token in enumerate(section) if token.kind in ("date", "elapsed")]
    letters = ["", *(code.lstrip("[")[0] for _, code in codes), ""]
    hour = seconds // 3_600 % 24
    numbers = {
        "y": date.year % 100, "m": date.month, "d": date.day, "s": seconds % 60,
        "h": (hour - 1) % 12 + 1 if "a" in letters else hour,
        "[h": seconds // 3_600, "[m": seconds // 60, "[s": seconds,
    }  # fmt: skip
    names = {
        "yyy": str(date.year), "yyyy": str(date.year), "am/pm": "AM" if hour < 12 else "PM",
        "a/p": "A" if hour < 12 else "P", "mmm": calendar.month_abbr[date.month],
        "mmmm": calendar.month_name[date.month], "ddd": calendar.day_abbr[date.weekday()],
        "dddd": calendar.day_name[date.weekday()],
    }  # fmt: skip
    digits = iter(f"{fraction:0{decimals}}")
    parts = [next(digits, "0") if token.kind == "digit" else token.text for token in section]
    for index, (at, code) in enumerate(codes, 1):
        # An m beside hours or seconds means minutes.
        is_minutes = code in ("m", "mm") and (letters[index - 1] == "h" or letters[index + 1] == "s")
        number = seconds // 60 % 60 if is_minutes else numbers.get(code[: 2 if code[0] == "[" else 1], 0)
        parts[at] = names.get(code) or f"{number:0{min(len(code.strip('[]')), 2)}}"
    return "".join(parts)
