"""Is this a unit? A unit becomes one constant, spelled alike however it was written: m/s² is m·s^-2."""

import re

from formulas.notation.lexing.tokens import Token
from formulas.notation.symbols import UNITS

# In italics these are products of variables at least as often as units.
_LOOK_LIKE_PRODUCTS = frozenset(
    {"ms", "dm", "nm", "pm", "kN", "mL", "ml", "mA", "mV", "mH", "μF", "nC", "nF", "pF", "μm", "kV"}
)
_SINGLE_LETTERS = frozenset("msNJWVAKΩ")
_UPRIGHT = frozenset({"upright", "text", "unit", "operator"})
_CONTINUES_TERM = frozenset({"letter", "sub", "prime", "function", "root", "frac", "accent", "number"})
_VALUE = re.compile(r"(?:eq|approx)(?:neg)?([\d.]+(?:times10\^\{?(?:neg)?\d+\}?)?)$")
MAX_FACTORS = 6
_NEARBY = 60


def read_unit(tokens: list[Token], at: int) -> tuple[str, int] | None:
    """The unit that starts at `at`, and the index of the token that follows it."""
    start, first = at, tokens[at]
    factors: list[str] = []
    end, sign, bracketed = at, 1, False
    while len(factors) < MAX_FACTORS and (factor := _factor(tokens, at, sign)):
        factors.append(factor[0])
        end = at = factor[1]
        if bracketed and tokens[at].value == ")":
            end += 1
            break
        if tokens[at].value == "slash":
            sign, bracketed = -1, tokens[at + 1].value == "("
            at += 1 + bracketed
        elif tokens[at].value == "cdot":
            at += 1
        elif tokens[at].font not in _UPRIGHT:
            break
        if first.font in _UPRIGHT and tokens[at].font not in _UPRIGHT and tokens[at].kind == "letter":
            break
    if not factors or (bracketed and tokens[end - 1].value != ")"):
        return None
    if first.font != "unit" and (tokens[end].kind in _CONTINUES_TERM or not _is_likely(factors, tokens, start)):
        return None
    return "·".join(factors), end


def _is_likely(factors: list[str], tokens: list[Token], at: int) -> bool:
    first = tokens[at]
    if first.font in _UPRIGHT or first.value in "Ω℃":
        return factors != ["m", "g"]
    names = [factor.partition("^")[0] for factor in factors]
    if factors in (["km"], ["cm"]) and _is_variable_nearby(tokens, at):
        return False
    if any(len(name) > 1 and name not in _LOOK_LIKE_PRODUCTS for name in names):
        return True
    if len(names) > 1:
        return names[:2] in (["m", "s"], ["N", "m"], ["N", "C"], ["V", "m"], ["g", "L"], ["N", "s"], ["J", "K"])
    if names[0] not in _SINGLE_LETTERS:
        return False
    # One italic letter is a unit only where a value is stated: t=2.5 s, F=10N, t=\frac{1}{5} s=0.2 s.
    return tokens[-2].value == first.value and _states_value(tokens)


def _is_variable_nearby(tokens: list[Token], at: int) -> bool:
    """Whether the letter at `at` is also a variable on this side of the statement, as k is in 8km/(1+4k²)."""
    for step in (-1, 1):
        for index in range(at + step, at + step * _NEARBY, step):
            if tokens[index].kind in ("relation", "end"):
                break
            if tokens[index].value == tokens[at].value and tokens[index].value + tokens[index + 1].value not in UNITS:
                return True
    return False


def _states_value(tokens: list[Token]) -> bool:
    """Whether the statement ends in an equals sign, a number and one letter."""
    unit = tokens[-2]
    tail = "".join([token.value for token in tokens[-12:-2]])
    value = _VALUE.search(tail)
    if not value:
        return False
    if tokens[-3].end < unit.start:
        return len(value[1]) > 1 or unit.value not in "AK"
    return len(value[1]) > 1 and tokens[0].value != unit.value


def _factor(tokens: list[Token], at: int, sign: int) -> tuple[str, int] | None:
    name = ""
    first = at
    while at - first < 5 and (tokens[at].kind == "letter" or tokens[at].value in ("min", "℃")):
        if name and tokens[at].start > tokens[at - 1].end and name + tokens[at].value not in UNITS:
            break
        name += tokens[at].value
        at += 1
    # In m/s2 and cm3 the digit is a power typed on the line.
    is_flat = tokens[at].kind == "sub" and tokens[at].start == tokens[at].end and (sign < 0 or len(name) > 1)
    if name not in UNITS or (tokens[at].kind == "sub" and not is_flat):
        return None
    power = 1
    if tokens[at].kind == "sup" or is_flat:
        braced = tokens[at + 1].value == "{"
        at += 1 + braced
        if tokens[at].value == "neg":
            sign, at = -sign, at + 1
        if tokens[at].value not in ("1", "2", "3", "4") or (braced and tokens[at + 1].value != "}"):
            return None
        power, at = int(tokens[at].value), at + 1 + braced
    return (name if sign * power == 1 else f"{name}^{sign * power}"), at


def is_unit(name: str) -> bool:
    return all(factor.partition("^")[0] in UNITS for factor in name.split("·"))
