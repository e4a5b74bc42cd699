"""Is a run of letters a product, a function, a name or prose?"""

import re
from collections.abc import Iterator
from functools import lru_cache

from formulas.characters import HAN
from formulas.notation.symbols import FUNCTIONS, GREEK, PROSE, SPELLINGS, TYPED_FUNCTIONS, UNITS

# Chinese characters and Japanese kana, which are words wherever they stand.
SCRIPT_OF_WORDS = HAN + "\u3040-\u30fa"
_TYPED = {name: ("function", name) for name in TYPED_FUNCTIONS.split()}
_TYPED |= {name: SPELLINGS[name] for name in ("sqrt", "lim")}
_TYPED_NAME = re.compile(f"({'|'.join(_TYPED)})")
# Two-letter names of Greek letters are too often products; mu and pi are the ones that people type.
_WHOLE = {name: ("letter", letter) for letter, names in GREEK.items() for name in names.split() if len(name) > 2}
_WHOLE |= {"mu": ("letter", "μ"), "pi": ("const", "π"), "infinity": ("const", "∞"), "pH": ("const", "pH")}
_WHOLE |= {name: ("function", name) for name in ("Var", "Cov", "var", "cov", "sgn", "arg", "pow")}
_WHOLE |= {name.title(): _TYPED[name] for name in ("sin", "cos", "tan", "sqrt")} | {"SQRT": _TYPED["sqrt"]}
_SHORT_NAMES = frozenset({"id", "Id", "pr", "tr", "Tr", "rk", "op", "im", "Im", "Re", "GL", "SL", "PGL", "PSL", "Sp"})
_WORD = re.compile("[A-Za-z][a-z]+")
# Spaced out with no font, a name needs its argument. The short ones are also products, so they need a telling one.
_SPACED_NAME = re.compile(
    r"(?:(?:a r c )?(?:s i n|c o s|t a n)|c o t|s e c|c s c|l o g|l i m|e x p)(?= ?[^-+=<>)}\s])"
    r"|l [ng](?= ?(?:[x(\d]|\\left|\\frac))|(?:m a x|m i n|g c d|d e t)(?= ?(?:[(_]|\\left|\\\{))"
)

Piece = tuple[str, str, int]


def is_prose(text: str) -> bool:
    r"""Whether the content of a \text is English, and not symbols, a name or a unit."""
    words = [word for word in re.findall("[A-Za-z]{2,}", text) if word not in UNITS and word not in _TYPED]
    if any(word.lower() in PROSE for word in words):
        return True
    spaced = " " in text.strip() or (text[:1] == " " == text[-1:])
    return spaced and any(is_word(word, 2) for word in words)


def is_word(run: str, shortest: int) -> bool:
    """Whether letters can be pronounced, as mgh and the alphabetical abcd cannot."""
    lower = run.lower()
    if (
        len(run) < shortest
        or not _WORD.fullmatch(run)
        or (len(run) > 2 and lower in "abcdefghijklmnopqrstuvwxyz")
        or lower.startswith("ij")
    ):
        return False
    return 5 * len(re.findall("[aeiou]|(?<=[^x])y$", lower)) >= len(run) and not re.search("mg|xy|x[bcdz]", lower)


@lru_cache(maxsize=16384)
def split_letters(run: str, font: str) -> tuple[Piece, ...]:
    """The kind, value and length of each token in a run of Latin letters."""
    length = len(run)
    if font in ("chemical", "unit") or (run in UNITS and run != "min"):
        return _letters(run)
    if font == "prose" or run in PROSE:
        return (("words", run, length),)
    if whole := _WHOLE.get(run) or _TYPED.get(run):
        return ((*whole, length),)
    if not font and run in ("sum", "prod", "int"):
        return (("big", run, length),)
    if re.fullmatch("pi[rRdfi]h?", run):
        return (("const", "π", 2), *_letters(run[2:]))
    if font == "operator" and not re.match("m[gv]", run):
        return (("function", run, length),)
    if font in ("text", "upright") and run in _SHORT_NAMES:
        return (("name", run, length),)
    if font and run in FUNCTIONS and length > 2:
        return (("function", run, length),)
    parts = _TYPED_NAME.split(run)
    if len(parts) > 1 and not any(re.search("[a-z]{3}", part) and is_word(part, 3) for part in parts[::2]):
        return tuple(
            piece for part in parts for piece in (((*_TYPED[part], len(part)),) if part in _TYPED else _letters(part))
        )
    if font and is_word(run, 3 if font == "text" or run[0].isupper() else 4):
        return (("name", run, length),)
    return (("quantity", run, length),) if is_word(run, 4) else _letters(run)


def split_spaced(source: str, start: int, end: int, font: str) -> Iterator[tuple[str, str, int, int]]:
    """The kind, value, start and end of each token in letters that OCR parted by single spaces: s i n x."""
    if font in ("operator", "upright", "text"):
        for kind, value, length in split_letters(source[start:end:2], font):
            yield kind, value, start, start + 2 * length - 1
            start += 2 * length
    while start < end:
        name = None if font else _SPACED_NAME.match(source, start)
        letters = name[0][::2] if name and name.end() <= end else source[start]
        kind, value = _TYPED.get(letters, ("letter", letters))
        yield kind, value, start, start + 2 * len(letters) - 1
        start += 2 * len(letters)


def _letters(run: str) -> tuple[Piece, ...]:
    return tuple(("letter", letter, 1) for letter in run)
