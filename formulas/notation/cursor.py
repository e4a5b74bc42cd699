"""A place in a statement's tokens, and the limits on how far reading may go."""

from typing import NoReturn

from formulas.errors import FormulaError
from formulas.notation.tokens import Token

MAX_LENGTH = 20_000
MAX_DEPTH = 50
TOO_DEEP = f"this formula is nested more than {MAX_DEPTH} levels deep; split it into parts"
_CLOSERS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "⟨": "\\rangle", "⌊": "\\rfloor", "⌈": "\\rceil", "|": "|"}


class Cursor:
    def __init__(self, source: str, tokens: list[Token], depth: int) -> None:
        end = tokens[-1].end
        self.source = source
        self.tokens = [*tokens, Token("end", "", end, end)]
        self.at = 0
        self.depth = depth

    @property
    def end(self) -> int:
        """The offset at which the last token read ends."""
        return self.tokens[self.at - 1].end

    def fail(self, problem: str) -> NoReturn:
        raise FormulaError(problem, self.source, self.tokens[self.at].start)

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
