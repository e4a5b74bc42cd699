"""Where does one formula end and the next begin, and which words are prose?"""

from formulas.notation.lexing.tokens import ENDS_OPERAND, NOTHING, OPERATORS, STARTS_OPERAND, Token
from formulas.notation.symbols import ARROWS, CASES, MATRICES, MEASURES, STATES

_WANTS_OPERAND = OPERATORS | {"function", "root", "prefix", "frac", "accent"}
_LAYOUT = frozenset({"gap", "row", "cell"})
_WATCHED = _LAYOUT | {"open", "words", "comma", "stop", "label", "colon", "quantifier", "stray", "postfix"}
MAX_NAME = 24


class Splitter:
    """Cuts paired tokens into `statements` and prose `words`. Anything within brackets is left to the parser."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.statements: list[list[Token]] = []
        self.words: list[Token] = []
        self._current: list[Token] = []
        self._ends: set[int] = set()
        self._quantified = False
        index, count = 0, len(tokens)
        while index < count:
            token = tokens[index]
            if index in self._ends:
                self._cut()
            elif token.kind in _WATCHED:
                index = self._meet(token, index)
            else:
                self._current.append(token)
            index += 1
        self._cut()

    def _cut(self, labelled: bool = False) -> None:
        current = self._current
        while labelled and len(current) > 1 and current[-1].value == "…" and current[-2].kind not in OPERATORS:
            current.pop()
        if current and current[-1].kind == "colon":
            current.pop()
        if current:
            self.statements.append(current)
            self._current = []
        self._quantified = False

    def _at(self, index: int) -> Token:
        return self.tokens[index] if index < len(self.tokens) and index not in self._ends else NOTHING

    def _meet(self, token: Token, index: int) -> int:
        """Deal with a token that may end a statement. Returns the index of the last token used."""
        kind = token.kind
        before = self._current[-1] if self._current else NOTHING
        if kind == "open":
            return self._bracket(token, index, before)
        if before.kind in ("sub", "sup"):
            return self._script(token, index)
        if kind == "words":
            return self._words(index, before)
        if kind in _LAYOUT:
            return self._layout(index, before)
        if kind == "stray" and token.value == "\\{" and self._at(index + 1).value.startswith("begin "):
            return self._bracket(self.tokens[index + 1], index + 1, token)
        if self._belongs(token, index, before):
            self._quantified |= kind == "quantifier"
            self._current.append(token)
        else:
            self._cut(labelled=kind == "label")
        return index

    def _belongs(self, token: Token, index: int, before: Token) -> bool:
        kind = token.kind
        if kind in ("colon", "postfix"):
            return before is not NOTHING or token.value in ("percent", "degree")
        if kind == "comma":
            # In ∀x,y∈A the comma lists what is bound.
            return (
                self._quantified
                and self._at(index + 2).value == "in"
                and self._current[-2:-1] != []
                and (self._current[-2].kind in ("quantifier", "comma"))
            )
        if kind == "stop":
            # A point between digits and an accent or bracket is part of a decimal: 0.\dot{3}
            after = self._at(index + 1)
            return (
                token.value == "."
                and (after.start == token.end or after.value == "dot")
                and (
                    (before.kind == "number" and after.kind in ("accent", "wild"))
                    or (
                        after.kind == "number"
                        and before.kind not in ENDS_OPERAND
                        and (before is not NOTHING or not index)
                    )
                )
            )
        return kind != "label"

    def _script(self, token: Token, index: int) -> int:
        """A script with no braces. A sentence may run on from a Chinese one: F_浮大于重力."""
        if token.kind == "words" and len(token.value) > 4 and self._at(index + 1).kind not in OPERATORS:
            self._current.append(Token("words", token.value[0], token.start, token.start + 1))
            self.words.append(Token("words", token.value[1:], token.start + 1, token.end))
            self._cut()
        else:
            self._current.append(token)
        return index

    def _bracket(self, opener: Token, index: int, before: Token) -> int:
        end = index + opener.size
        inner = self.tokens[index : end + 1]
        if opener.value == "{" and (before.kind in ("sub", "sup", "frac") or before.value == "}"):
            pass
        elif before.kind == "stray":
            inner[0] = Token("open", "begin cases", before.start, opener.end)
            inner[0].size = opener.size
        elif self._is_aside(inner, before, self._at(end + 1)):
            self._cut()
            self._ends.add(end)
            return index
        elif _is_number_label(inner) and (
            inner[1].kind == "label" or (not self._current and self._is_apart(index, end))
        ):
            return end
        self._current += inner
        return end

    def _is_apart(self, first: int, last: int) -> bool:
        follows_gap = first > 0 and self.tokens[first - 1].kind == "gap"
        return self._at(last + 1).kind == "words" or (follows_gap and self._at(last + 1).kind not in OPERATORS)

    def _is_aside(self, group: list[Token], before: Token, after: Token) -> bool:
        """Whether brackets only lay out or comment on statements: aligned rows, (其中x>0), or y=√x (x≥0)."""
        opener = group[0].value
        if opener.startswith("begin "):
            name = opener[6:]
            if name in CASES or before.kind in OPERATORS or (name in MATRICES and name != "matrix"):
                return False
            return name not in ("matrix", "array") or any(token.kind in ("relation", "words") for token in group)
        if opener == "{":
            if before is not NOTHING or after.kind in ("sub", "sup") or after.kind in OPERATORS:
                return False
        elif opener != "(" or before.kind in ("function", "name", "sub", "sup", "root"):
            return False
        inner = top_level(group)
        kinds = {token.kind for token in inner}
        if opener == "{":
            return "over" not in kinds and not kinds.isdisjoint(("words", "relation", "comma"))
        if before.value in ("P", "p") or any(token.value == "mod" for token in inner):
            return False
        if "words" in kinds and not (inner[0].value in STATES and before.kind in ENDS_OPERAND):
            return (before.kind not in OPERATORS or before.value == "circ") and (
                after.kind not in OPERATORS or before.kind == "number"
            )
        if "relation" not in kinds or before.kind not in ENDS_OPERAND or after.kind in OPERATORS:
            return False
        states = any(token.kind == "relation" and token.value not in ARROWS and token.value != "mid" for token in inner)
        return states and (
            before.kind != "letter" or len(self._current) > 2 or any(t.value == before.value for t in inner)
        )

    def _words(self, index: int, before: Token) -> int:
        first = words = self.tokens[index]
        run = index
        while self._at(index + 1).kind == "words" or self._joins_words(index + 1, before):
            index += 1
        if index > run:
            text = " ".join(token.value for token in self.tokens[run : index + 1] if token.kind == "words")
            words = Token("words", text, first.start, self.tokens[index].end, first.font)
        after = self._at(index + 1)
        if before.kind == "number" and words.value in MEASURES and after.kind in OPERATORS:
            self.words.append(words)
            return index
        wanted = before.kind in _WANTS_OPERAND
        if self._ends_index(words, after):
            self._current.append(words)
            return index
        if wanted and after.kind in STARTS_OPERAND and after.value != "(":
            # 平面 in AB⊥平面PCD names the kind of what follows.
            self.words.append(words)
            return index
        starts = before is NOTHING and (after.kind in OPERATORS or after.kind == "sub") and after.kind != "connective"
        if starts and after.kind == "sign":
            starts = self._at(index + 2).kind == "words"
        if (wanted or starts) and (len(words.value) <= MAX_NAME or first.font == "prose"):
            self._current.append(words)
        else:
            self.words.append(words)
            self._cut()
        return index

    def _ends_index(self, words: Token, after: Token) -> bool:
        """The 总 of R_1总=…"""
        kinds = [token.kind for token in self._current[-2:]]
        return kinds == ["sub", "number"] and len(words.value) == 1 and after.kind in ("product", "relation")

    def _joins_words(self, index: int, before: Token) -> bool:
        """The slash of 20千米/时, or a hyphen in English text."""
        token = self._at(index)
        joins = (
            token.value in ("neg", "'", "a")
            if token.font == "prose"
            else token.value == "slash" and before.kind in ("number", "close")
        )
        return joins and self._at(index + 1).kind == "words"

    def _layout(self, index: int, before: Token) -> int:
        """Spacing, alignment marks and line breaks part statements unless an operator bridges them."""
        kinds = {self.tokens[index].kind}
        while self._at(index + 1).kind in _LAYOUT:
            index += 1
            kinds.add(self.tokens[index].kind)
        after = self._at(index + 1)
        if after.kind == "pmod" or (after.value == "(" and self._at(index + 2).value == "mod"):
            return index
        if before.kind in OPERATORS:
            return index + (after.kind == before.kind != "product" and after.value == before.value and "row" in kinds)
        if after.kind not in OPERATORS or (after.value == "neg" and self._starts_equation(index + 1)):
            self._cut()
        return index

    def _starts_equation(self, index: int) -> bool:
        while (token := self._at(index)).kind not in ("", "row", "gap", "comma"):
            if token.kind == "relation":
                return any(earlier.kind == "relation" for earlier in self._current[-200:])
            index += token.size + 1
        return False


def _is_number_label(group: list[Token]) -> bool:
    return (
        len(group) == 3 and group[0].value == "(" and (group[1].kind in ("number", "label") or group[1].value == "ast")
    )


def top_level(group: list[Token]) -> list[Token]:
    """The tokens directly within a bracketed group, without scripts; a nested group shows only its opener."""
    found = []
    index, end = 1, len(group) - 1
    while index < end:
        token = group[index]
        if group[index - 1].kind not in ("sub", "sup"):
            found.append(token)
        index += token.size + 1
    return found
