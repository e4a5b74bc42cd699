"""A place in a statement's tokens, what stands there, and the limits on how far reading may go."""

from abc import ABC, abstractmethod
from typing import NoReturn

from formulas.errors import FormulaError
from formulas.notation import build
from formulas.notation.build import BLANK, wrap
from formulas.notation.lexing import letters
from formulas.notation.lexing.tokens import STARTS_OPERAND, Token
from formulas.notation.symbols import PROSE_CONNECTIVES
from formulas.tree import Node, leaf

MAX_LENGTH = 20_000
MAX_DEPTH = 50
TOO_DEEP = f"this formula is nested more than {MAX_DEPTH} levels deep; split it into parts"
_CLOSERS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "⟨": "\\rangle", "⌊": "\\rfloor", "⌈": "\\rceil", "|": "|"}
# How tightly operators bind.
COLON, RELATION, SUM, PRODUCT, JUXTAPOSED = 15, 30, 50, 60, 70
FACTORS = STARTS_OPERAND | {"words"}
SUFFIXES = frozenset({"sub", "sup", "prime", "postfix", "open"})
LEAVES = {"letter": "var", "number": "num", "const": "const", "quantity": "var", "wild": "wild", "label": "const"}


class Cursor(ABC):
    """The part of the parser that the readers of numbers, scripts, variables and commands rely on."""

    # What the statement's letters mean, worked out when first needed.
    segments: bool | None = None
    differentials: bool | None = None
    functions: set[str] | None = None
    # The first index, next index and tree of a group that has been read and put back.
    read_ahead: tuple[int, int, Node] | None = None

    def __init__(self, source: str, tokens: list[Token], depth: int) -> None:
        end = tokens[-1].end
        self.source = source
        self.tokens = [*tokens, Token("end", "", end, end)]
        self.at = 0
        self.depth = depth

    @abstractmethod
    def expression(self, floor: int) -> Node: ...

    @abstractmethod
    def factor(self) -> Node: ...

    @abstractmethod
    def group(self) -> Node: ...

    @abstractmethod
    def argument(self, whole: bool = False) -> Node: ...

    @property
    def end(self) -> int:
        """The offset at which the last token read ends."""
        return self.tokens[self.at - 1].end

    def fail(self, fault: str) -> NoReturn:
        raise FormulaError(fault, self.source, self.tokens[self.at].start)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(TOO_DEEP)

    def unexpected(self) -> NoReturn:
        """Refuse the next token, naming the likeliest cause."""
        self.at = next((index for index, token in enumerate(self.tokens) if token.kind == "stray"), self.at)
        token = self.tokens[self.at]
        text = self.source[token.start : token.end]
        if token.kind == "stray":
            if token.value.startswith("begin "):
                self.fail(f'this environment is never closed; add "\\end{{{token.value[6:]}}}"')
            if token.value in _CLOSERS:
                noun = "brace" if token.value == "{" else "bracket"
                self.fail(f'this {noun} is never closed; add "{_CLOSERS[token.value]}"')
            self.fail(f'"{text}" closes nothing; remove it or add its opening partner')
        if token.kind in ("end", "close"):
            before = self.tokens[self.at - 1]
            self.fail(f'something is missing after "{self.source[before.start : before.end]}"; complete or remove it')
        self.fail(f'"{text}" cannot stand here; remove it or add what it applies to')

    def starts_factor(self) -> bool:
        token = self.tokens[self.at]
        kind = token.kind
        if kind == "open":
            return not self.at_modulus()
        if kind == "words":
            return token.value not in PROSE_CONNECTIVES
        if kind == "stack":
            return not self._stacks_on_relation()
        return kind in FACTORS

    def at_modulus(self) -> bool:
        return self.tokens[self.at].value == "(" and self.tokens[self.at + 1].value == "mod"

    def _stacks_on_relation(self) -> bool:
        tokens, at = self.tokens, self.at + 1
        while tokens[at].kind != "end":
            at += tokens[at].size + 1
            at += tokens[at].value == "{"
            if tokens[at].kind != "stack":
                return tokens[at].kind in ("relation", "arrow", "connective")
            at += 1
        return False

    def operator_as_symbol(self) -> Node:
        """An operator that is only mentioned, as in (G,+), f^* and Hom(−,X)."""
        token = self.tokens[self.at]
        self.at += 1
        return leaf("const", token.value, token.start, token.end)

    def symbol(self, token: Token) -> Node:
        self.at += 1
        node = Node(LEAVES[token.kind], token.value, (), token.start, token.end)
        if token.font == "bold" and token.kind == "letter":
            return wrap("accent", node, token.start, token.end, "vec")
        return node

    def option(self) -> Node:
        """An optional argument, in square brackets."""
        node = self.group()
        return build.listed("list", node.children) if node.op == "closed" else node

    def blank(self) -> Node:
        at = self.end if self.at else self.tokens[0].start
        return leaf("const", BLANK, at, at)

    def close(self) -> None:
        if self.tokens[self.at].kind != "close":
            self.unexpected()
        self.at += 1

    def at_differential(self, token: Token, after: Token) -> bool:
        if after.kind not in ("letter", "accent", "sup", "wild", "function") and after.value not in ("(", "}", "slash"):
            return False
        if token.font in ("upright", "text", "operator") and after.kind in ("letter", "sup") and not after.font:
            return True
        if self.differentials is None:
            self.differentials = letters.has_differentials(self.tokens)
        return self.differentials
