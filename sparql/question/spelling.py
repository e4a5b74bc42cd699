"""Finds the entry that a name means when it is not written quite as the ontology has it."""

import re
from collections.abc import Callable
from functools import lru_cache

from kg.text.lexicon import Lexicon
from kg.text.words import STOP_WORDS

LONGEST_NAME = 60

# People swap these, add them and leave them out: 韦达定律, 鸡兔同笼问题, cosine law.
_KINDS = re.compile(r"的?(?:定理|定律|原理|公式|法则|问题|模型|方法|法|律|题)$")
_LAW_OF_A_WORD = re.compile(r"..(?:定理|定律)|[a-z]+ (?:law|theorem)|law of [a-z]+")
_KIND_WORDS = STOP_WORDS | {"law", "theorem", "rule", "formula", "principle", "problem", "method", "identity"}


def _core(name: str) -> str:
    if name.isascii():
        return " ".join(sorted(set(name.split()) - _KIND_WORDS))
    return _KINDS.sub("", name).replace("的", "").replace("和", "与")


@lru_cache(maxsize=2)
def _by_core(lexicon: Lexicon) -> dict[str, str]:
    """Where two names have one core, the shorter."""
    return {_core(name): name for name in sorted(lexicon.names, key=len, reverse=True)}


def variant_name(term: str, lexicon: Lexicon) -> str:
    """The name that differs from `term` only in its kind-word or its word order, or ""."""
    core = _core(term)
    name = _by_core(lexicon).get(core, "") if len(core) > 1 else ""
    # A law is not the thing that it is named after: 正切定理 is not 正切.
    if _LAW_OF_A_WORD.fullmatch(term) and name == core:
        return ""
    # A bare word such as 平方 is not the law or method that is named after it, unless few other entries use it.
    return name if core != term or len(lexicon.holders(term)) <= 3 else ""


def misspelt_name(term: str, lexicon: Lexicon, is_word: Callable[[str], bool]) -> str:
    """The name that `term` is a slip for, or "". `is_word` says whether documents hold a word."""
    if term in lexicon.terms or not (6 if term.isascii() else 4) <= len(term) <= LONGEST_NAME:
        return ""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    edits = 2 if term.isascii() and len(term) > 11 else 1
    near = process.extract(term, lexicon.names.keys(), scorer=OSA.distance, score_cutoff=edits, limit=None)
    # 正切定理 is one character from 正弦定理, but made of real words. A slip leaves a stray character or word.
    strays = [word for word in lexicon.segmenter.cut(term) if (not is_word(word) if word.isascii() else len(word) == 1)]
    fitting = [
        name
        for name, _, _ in near
        if name not in term and any(word not in (name.split() if word.isascii() else name) for word in strays)
    ]
    if len(fitting) > 1:
        from pypinyin import lazy_pinyin

        # Chinese is typed by its sound: 余玄定理 is nearer to 余弦定理 than to 余式定理.
        fitting.sort(key=lambda name: (OSA.distance("".join(lazy_pinyin(term)), "".join(lazy_pinyin(name))), name))
    return fitting[0] if fitting else ""
