"""Spellings that only their neighbours explain: 3~5, cos<a,b>, N*, and what Markdown converters do to backslashes."""

import re
from itertools import pairwise

from formulas.notation.build import BLANK
from formulas.notation.tokens import ENDS_OPERAND, NOTHING, OPERATORS, STARTS_OPERAND, Token

# The scan below is skipped for the many spans that hold none of these.
_SUSPECT = re.compile(
    r"\\\\|[?？*<~&⊙\"]|\\(?:q?quad|text(?:less|asciitilde|backslash)|lt|odot|_|c[au]p_|(?:big)?oplus_)|\^\{\}|N\}?\^"
)
_LAYOUT = ("row", "cell", "gap")
_ENDS_TERM = ("", "relation", "sign", "close", "comma", "stop")
_BIG = {"union": "bigcup", "intersect": "bigcap", "oplus": "bigoplus", "otimes": "bigotimes"}


def tidy(source: str, tokens: list[Token], wildcards: bool) -> list[Token]:
    if "\\begin" in source:
        tokens = _restore_rows(source, tokens)
    elif not _SUSPECT.search(source):
        return tokens
    kept: list[Token] = []
    environments = 0
    for index, token in enumerate(tokens):
        before = kept[-1] if kept else NOTHING
        after = tokens[index + 1] if index + 1 < len(tokens) else NOTHING
        kind = token.kind
        if kind in ("letter", "number"):
            if before.kind == "wild" and not before.value and token.start == before.end:
                before.value, before.end = token.value, token.end
                continue
        elif kind in ("open", "close"):
            environments += token.value.startswith("begin ") - token.value.startswith("end ")
        elif kind == "question":
            _read_question_mark(token, before, after, wildcards)
        elif token.value == "lt" and before.kind not in ENDS_OPERAND:
            _read_angle_brackets(tokens, index)
        elif token.value == "ast" and before.value in ("N", "ℕ") and after.kind not in STARTS_OPERAND:
            kept.append(Token("sup", "^", token.start, token.start))
        elif token.value == "and" and environments and source.startswith("\\&", token.start):
            token.kind = "cell"
        elif token.value == "circle" and before.kind in ENDS_OPERAND and not after.value.isupper():
            token.kind, token.value = "tight", "odot"
        elif kind == "quote":
            is_prime = before.kind in ("letter", "number") and source.count('"') % 2
            token.kind, token.value = ("prime", "''") if is_prime else ("stop", "“")
        elif (
            token.value == "circ"
            and "^{}" in source
            and before.kind in ("close", "letter")
            and after.kind in _ENDS_TERM
        ):
            token.kind, token.value = "postfix", "degree"
        elif kind == "sup" and _has_lost_star(kept, after):
            kept.append(token)
            token = Token("product", "ast", token.end, token.end)
        elif kind == "sup" and before.value == "{" and after.value == "}" and source.startswith("**", token.start):
            token.kind, token.value = "const", "⁑"
        elif token.value == "setminus" and after is NOTHING and before.kind not in ENDS_OPERAND:
            token.kind, token.value = "const", "$"
        elif token.value in _BIG and after.kind == "sub" and before.kind not in ENDS_OPERAND:
            token.kind, token.value = "big", _BIG[token.value]
        else:
            _read_spacing(source, token, before, after, environments)
        if token.kind != "skip":
            kept.append(token)
    return kept


def _has_lost_star(kept: list[Token], after: Token) -> bool:
    """Markdown takes the star of n∈N^* for emphasis."""
    is_bare = after.kind in ("", "comma", "stop", "close", "words")
    return is_bare and len(kept) > 1 and kept[-2].value == "in" and kept[-1].value in ("N", "ℕ")


def _read_spacing(source: str, token: Token, before: Token, after: Token, environments: int) -> None:
    kind = token.kind
    if kind == "tilde":
        is_range = before.kind in ("number", "postfix") and after.kind == "number" and len(after.value) != 3
        is_law = before.value in ("X", "Y", "Z", "ξ", "η") and after.value in ("N", "B", "H", "U")
        token.kind = "relation" if (is_range or is_law) and before.end == token.start else "skip"
    elif kind == "underscore":
        is_script = before.kind in ENDS_OPERAND | {"function"} and after.kind in ("open", "letter", "number")
        token.kind, token.value = ("sub", "_") if is_script else ("const", BLANK)
    elif kind == "row" and after.kind == "function" and after.start == token.end:
        # \\sin is a sine whose backslash was escaped once too often.
        if not environments or before.kind not in ENDS_OPERAND:
            token.kind = "skip"
    elif kind in _LAYOUT and not environments:
        is_bridged = before.kind in OPERATORS or (after.kind in OPERATORS and after.value != "neg")
        if is_bridged and before.value != after.value:
            token.kind = "skip"


def _read_question_mark(token: Token, before: Token, after: Token, wildcards: bool) -> None:
    """In a document, a question mark beside an operator is a blank to fill in, and any other ends a sentence."""
    if wildcards:
        token.kind = "wild"
    elif before.kind in OPERATORS or after.kind in OPERATORS or before.kind in ("open", "sub", "sup"):
        token.kind, token.value = "const", BLANK
    else:
        token.kind, token.value = "stop", "?"


def _read_angle_brackets(tokens: list[Token], index: int) -> None:
    if index and tokens[index - 1].kind in ("words", "bar"):
        return
    for token in tokens[index + 1 : index + 40]:
        if token.value == "gt":
            tokens[index].kind, tokens[index].value = "open", "⟨"
            token.kind, token.value = "close", "⟩"
        if token.kind in ("relation", "words") or token.value == "⟩":
            return


def _restore_rows(source: str, tokens: list[Token]) -> list[Token]:
    r"""Put back the row breaks that converters turn into "\ " or a wide space within an environment."""
    if any(token.kind == "row" and "\\\\s" not in source[token.start : token.end + 1] for token in tokens):
        return tokens
    restored = tokens[:1]
    within = 0
    for before, token in pairwise(tokens):
        within += before.value.startswith("begin ") - before.value.startswith("end ")
        between = source[before.end : token.start]
        can_start = token.kind in STARTS_OPERAND or token.kind in ("cell", "bar") or token.value in ("neg", "and")
        if within and can_start and before.kind in ENDS_OPERAND and ("  " in between or "\\ " in between):
            restored.append(Token("row", "", before.end, token.start))
        restored.append(token)
    return restored
