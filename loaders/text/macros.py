r"""Expanding an author's own LaTeX macros: `\newcommand`, `\def`, `\let` and their kin.

As in TeX, an expansion is pushed back in front of the input, so a macro may take its arguments from the text that
follows another. Conditionals are not evaluated, so a macro that relies on one to stop is given up at a limit.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from loaders import limits
from loaders.limits import Unreadable
from loaders.text.tokens import SWALLOWED_LINE, count_lines

_DEFINERS = (
    r"(?:re)?new(?:command|environment)|providecommand|DeclareRobustCommand|DeclareMathOperator|DeclarePairedDelimiter"
    r"|(?:New|Renew|Provide|Declare)DocumentCommand|[gex]?def|let"
)
DEFINITION = re.compile(rf"\\(?:{_DEFINERS})(?![A-Za-z])")
_COMMAND = re.compile(r"\\(?:(?:begin|end) ?\{[^{}\n]{1,60}\}|[A-Za-z@]+|.)", re.DOTALL)
_SPACE = re.compile(f"[ \t{SWALLOWED_LINE}]*(?:\n[ \t]*)?")
_BRACKETS = re.compile(r"\\.|[{}\]]", re.DOTALL)
_PARAMETER = re.compile(r"\\.|#([#1-9])", re.DOTALL)
_PARAMETER_TEXT = re.compile(r"[^{}\n]{0,80}(?=\{)")
_XPARSE_ARGUMENTS = re.compile(r"\s*(?:O\{([^{}]*)\})?((?:\s*\+?m)*)\s*")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
# Restyling these changes how a document looks, and would hide what it says.
_KEPT = re.compile(
    r"\\(?:(?:sub)*section|chapter|part|paragraph|item|title|maketitle|caption|label|emph|par|begin|end|frac|sqrt|vec"
    r"|question|choice|[a-z]{3,5}choices|(?:one|two|four)ch|[][()\\]|(?:begin|end)\{(?:document|equation|align|cases|enumerate|itemize|solution|proof)\*?\})"
)


class Macro(NamedTuple):
    body: str
    arguments: int = 0
    default: str | None = None
    """The first argument's value, where that argument is optional."""
    final: bool = False
    """The body names a built-in command, whatever that name is given to later."""


def group_end(text: str, start: int, limit: int = limits.FORMULA_CHARACTERS) -> int:
    """The position after the brace or square bracket that closes the one at `start`, or 0."""
    depth = 0
    closer = "}" if text[start] == "{" else "]"
    for bracket in _BRACKETS.finditer(text, start, start + limit):
        depth += (bracket[0] == "{") - (bracket[0] == "}")
        if depth <= 0 and bracket[0] in (closer, "}"):
            return bracket.end() if bracket[0] == closer else 0
    return 0


class Input:
    """LaTeX being read from left to right, with expansions stacked in front of the document's own text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.suspended: list[tuple[str, int]] = []
        self._unclosed = 0

    def push(self, text: str) -> None:
        self.suspended.append((self.text, self.position))
        self.text, self.position = text, 0

    def pop(self) -> None:
        self.text, self.position = self.suspended.pop()

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        self.position = match.end() if match else self.position
        return match[0] if match else ""

    def skip(self, character: str) -> bool:
        found = self._next() == character
        if found:
            self.take(_SPACE)
            self.position += 1
        return found

    def group(self, opener: str = "{") -> str | None:
        """The content of the group that comes next, if one does."""
        if self._next() != opener:
            return None
        before = self.position
        self.take(_SPACE)
        start, end = self.position, group_end(self.text, self.position)
        self.position = end or before
        self._unclosed += not end
        limits.check_depth(self._unclosed)
        return self.text[start + 1 : end - 1] if end else None

    def argument(self) -> str:
        """A group's content, one command or one character."""
        if (group := self.group()) is not None:
            return group
        character = self._next()
        if character in "}$\n":
            return ""
        self.take(_SPACE)
        if command := self.take(_COMMAND):
            return command
        self.position += 1
        return character

    def _next(self) -> str:
        while self.suspended and self.position >= len(self.text):
            self.pop()
        space = _SPACE.match(self.text, self.position)
        start = space.end() if space else self.position
        return self.text[start : start + 1]


class Macros:
    """The macros of one document. `give_up` hears of each one whose expansion does not end."""

    def __init__(self, give_up: Callable[[str], None]) -> None:
        self.defined: dict[str, Macro] = {}
        self._give_up = give_up
        self._room = limits.MACRO_CHARACTERS

    def expand(self, text: str) -> str:
        """The text without definitions and with macros expanded. Its lines can still be counted."""
        source = Input(text)
        parts = []
        while command := _COMMAND.search(text, source.position):
            parts.append(text[source.position : command.start()])
            source.position = command.end()
            if command[0] in self.defined or DEFINITION.match(command[0]):
                expansion = self._use(command[0], source).replace("\n", " ").replace(SWALLOWED_LINE, "")
                lines = SWALLOWED_LINE * count_lines(text, command.start(), source.position)
                before = text[max(0, command.start() - 30) : command.start()]
                parts += (
                    _gap(before, expansion),
                    expansion,
                    _gap(expansion, text[source.position : source.position + 1]),
                    lines,
                )
            else:
                parts.append(command[0])
        parts.append(text[source.position :])
        return "".join(parts)

    def _use(self, name: str, source: Input) -> str:
        """All that one command in the document's own text expands to."""
        start, room = source.position, self._room
        output = self._step(name, source)
        while source.suspended:
            command = _COMMAND.search(source.text, source.position)
            plain = source.text[source.position : command.start() if command else None]
            output += _gap(output, plain) + plain
            if command:
                source.position = command.end()
                output += self._step(command[0], source)
            else:
                source.pop()
            if room - self._room > limits.MACRO_USE_CHARACTERS:
                while source.suspended:
                    source.pop()
                source.position = start
                self.defined.pop(name, None)
                self._give_up(name)
                return name
        return output

    def _step(self, name: str, source: Input) -> str:
        macro = self.defined.get(name)
        if DEFINITION.match(name):
            self._define(name[1:], source)
        elif macro is None or macro.final:
            return macro.body if macro else name
        else:
            arguments = []
            if macro.default is not None:
                given = source.group("[")
                arguments.append(macro.default if given is None else given)
            arguments += (source.argument() for _ in range(macro.arguments - len(arguments)))
            self._spend(len(macro.body) + macro.body.count("#") * max(map(len, arguments), default=0))
            source.push(_PARAMETER.sub(lambda mark: _filled(mark, arguments), macro.body))
        return ""

    def _spend(self, characters: int) -> None:
        self._room -= characters + 20  # An empty expansion takes time too.
        if self._room < 0:
            raise Unreadable(
                f"its macros expand to over {limits.MACRO_CHARACTERS:,} characters; look for one that calls itself"
            )

    def _define(self, definer: str, source: Input) -> None:
        starred = source.skip("*")
        name = source.argument().strip()
        if definer == "let":
            source.skip("=")
            other = source.argument()
            self._store(name, self.defined.get(other, Macro(other, final=True)))
        elif definer.endswith("def"):
            parameters = source.take(_PARAMETER_TEXT).strip()
            body = source.argument()
            if re.fullmatch(r"(?:#\d)*", parameters) and not (definer[0] in "ex" and name in body):
                self._store(name, Macro(body, len(parameters) // 2))
        elif definer == "DeclareMathOperator":
            self._store(name, Macro(rf"\operatorname{'*' if starred else ''}{{{source.argument()}}}"))
        elif definer == "DeclarePairedDelimiter":
            self._store(name, Macro(rf"\left{source.argument()} #1\right{source.argument()}", 1))
        elif definer.endswith("DocumentCommand"):
            kinds, body = _XPARSE_ARGUMENTS.fullmatch(source.argument()), source.argument()
            if kinds:
                self._store(name, Macro(body, kinds[2].count("m") + (kinds[1] is not None), kinds[1]))
        else:
            count = (source.group("[") or "0").strip()
            default = source.group("[")
            macro = Macro(source.argument(), int(count) if re.fullmatch("[0-9]", count) else 0, default)
            if definer.endswith("environment"):
                self._store(rf"\begin{{{name}}}", macro)
                self._store(rf"\end{{{name}}}", Macro(source.argument()))
            elif definer != "providecommand" or name not in self.defined:
                self._store(name, macro)

    def _store(self, name: str, macro: Macro) -> None:
        # A body that uses TeX's internals is layout; it reads better as the command that the author wrote.
        if name.startswith("\\") and not _KEPT.fullmatch(name) and not re.search(r"\\\w*@|\\if|\\csname", macro.body):
            self.defined[name] = macro


def _gap(before: str, after: str) -> str:
    r"""A space where `\alpha` and `x` would otherwise join into another command."""
    return " " if after[:1].isalpha() and after[0].isascii() and _ENDS_IN_COMMAND.search(before[-30:]) else ""


def _filled(mark: re.Match[str], arguments: list[str]) -> str:
    if not mark[1] or mark[1] == "#":
        return mark[1] or mark[0]
    value = arguments[int(mark[1]) - 1] if int(mark[1]) <= len(arguments) else ""
    before = mark.string[max(0, mark.start() - 30) : mark.start()]
    return _gap(before, value) + value + _gap(value, mark.string[mark.end() : mark.end() + 1])
