"""Is a run of letters a product, a function, a name or prose?"""

import re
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


def _letters(run: str) -> tuple[Piece, ...]:
    return tuple(("letter", letter, 1) for letter in run)
