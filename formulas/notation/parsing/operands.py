"""What stands between operators: factors side by side, brackets, and the table of who reads each kind of token."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from formulas.notation import build
from formulas.notation.build import BLANK
from formulas.notation.chemistry.reactions import read_chemistry
from formulas.notation.lexing.cursor import FACTORS, LEAVES, SUFFIXES, Cursor
from formulas.notation.lexing.letters import CAPITALS
from formulas.notation.lexing.tokens import OPERATORS, Token
from formulas.notation.parsing import commands, layouts, numbers, scripts, variables
from formulas.notation.symbols import FENCES
from formulas.tree import SYMBOL_OPS, Node, branch, leaf


class OperandParser(Cursor):
    @abstractmethod
    def statement(self, tokens: list[Token]) -> Node: ...

    def juxtaposed(self) -> Node:
        """Factors written side by side."""
        at = self.at
        first = self.factor()
        if self.tokens[self.at].kind not in FACTORS:
            return first
        factors = [first]
        while self.starts_factor():
            factors.append(numbers.unit(self, factors[-1]) or self.factor())
        if first.op == "num" and factors[1:] and _is_remainder(factors, self.tokens[at - 1]):
            return branch("remainder", (first, factors[-1]), first.start, self.end)
        return build.side_by_side(factors, first.start, self.end)

    def factor(self) -> Node:
        token = self.tokens[self.at]
        if token.kind == "letter" and not token.font and token.value not in CAPITALS and token.value not in "dΔ":
            self.at += 1
            node = Node("var", token.value, (), token.start, token.end)
        else:
            node = _READERS.get(token.kind, OperandParser._refuse)(self, token)
        return scripts.suffixed(self, node, token) if self.tokens[self.at].kind in SUFFIXES else node

    def _refuse(self, token: Token) -> Node:
        if token.kind in OPERATORS and self.tokens[self.at - 1].kind in ("open", "comma", "end"):
            after = self.tokens[self.at + 1]
            if after.kind in ("sub", "sup") or token.kind == "tight":
                return self.operator_as_symbol()
        if token.value == "perp" or (token.value == "wedge" and self.tokens[self.at + 1].kind == "sup"):
            return self.operator_as_symbol()
        return self.unexpected()

    def argument(self, whole: bool = False) -> Node:
        """A braced group or one symbol. Of a number it is the first digit, as in \\frac12, unless `whole`."""
        token = self.tokens[self.at]
        kind = token.kind
        if kind == "open":
            return self.group()
        if kind == "number" and not whole and len(token.value) > 1 and token.value[1] != ".":
            self.tokens[self.at] = Token(kind, token.value[1:], token.start + 1, token.end)
            return leaf("num", token.value[0], token.start, token.start + 1)
        if kind in LEAVES:
            return self.symbol(token)
        if kind in OPERATORS or kind in ("function", "name", "postfix", "prefix", "prime", "big"):
            return self.operator_as_symbol()
        if kind == "sup" == self.tokens[self.at - 1].kind:
            self.unexpected()
        self.descend()
        node = _READERS.get(kind, OperandParser._refuse)(self, token)
        self.depth -= 1
        return node

    def group(self, token: Token | None = None) -> Node:
        tokens = self.tokens
        if self.read_ahead and self.read_ahead[0] == self.at:
            _, self.at, node = self.read_ahead
            return node
        opener = tokens[self.at]
        last = self.at + opener.size
        closer = tokens[last]
        if opener.size == 2 and (inner := tokens[self.at + 1]).kind in ("number", "letter") and closer.value == "}":
            self.at += 1
            node = self.symbol(inner)
            self.at += 1
            return node
        if layout := layouts.read_layout(self, self.statement):
            return layout
        self.at += 1
        fence = FENCES.get(opener.value + closer.value)
        items = [substance] if (substance := read_chemistry(self)) else self._items()
        if tokens[self.at].kind == "over":
            items = [self._over(build.listed("list", items or [self.blank()]))]
        self.close()
        start, end = opener.start, closer.end
        if not items:
            return leaf("const", "∅" if fence == "set" else BLANK, start, end)
        if fence == "set" and len(items) == 1 and items[0].op == "add" and self._is_in_product(last - opener.size):
            fence = None
        if opener.value == "(" and tokens[last - 1].value == "end array" and (binomial := _as_binomial(items)):
            return build.placed(binomial, start, end)
        if fence is None or (fence == "closed" and len(items) == 1 and not _is_whole(items[0])):
            if len(items) > 1:
                return branch("list" if opener.value == "{" else "tuple", items, start, end)
            return items[0] if opener.value == "{" else build.placed(items[0], start, end)
        return build.fenced(fence, items, start, end)

    def _is_in_product(self, opened_at: int) -> bool:
        """Whether the group just read is multiplied or raised, so that its curly brackets only group."""
        before, after = self.tokens[opened_at - 1], self.tokens[self.at]
        return before.kind in ("product", "number") or after.kind in ("product", "sup")

    def content(self, op: str) -> Node:
        node = build.listed(op, self._items() or [self.blank()])
        return self._over(node) if self.tokens[self.at].kind == "over" else node

    def _items(self) -> list[Node]:
        tokens = self.tokens
        items = []
        while (kind := tokens[self.at].kind) not in ("close", "end", "over"):
            if kind in ("comma", "gap", "row", "cell") or (kind == "stop" and tokens[self.at + 1].kind != "number"):
                self.at += 1
                continue
            items.append(self.expression(0))
            if tokens[self.at].kind not in ("comma", "gap", "row", "stop"):
                break
        return items

    def _over(self, top: Node) -> Node:
        op = self.tokens[self.at].value
        self.at += 1
        bottom = self.expression(0)
        if op == "frac":
            return build.quotient(top, bottom, top.start, self.end)
        return branch("binom" if op == "binom" else "list", (top, bottom), top.start, self.end)


def _is_remainder(factors: list[Node], before: Token) -> bool:
    """The 9……4 of 148÷16=9……4."""
    return before.value == "eq" and {factor.name for factor in factors[1:-1]} == {"…"} and factors[-1].op == "num"


def _as_binomial(items: list[Node]) -> Node | None:
    """OCR writes a binomial coefficient as an array of two rows and one column."""
    rows = items[0].children if len(items) == 1 and items[0].op == "matrix" else ()
    cells = [cell for row in rows for cell in row.children]
    return branch("binom", cells) if len(rows) == len(cells) == 2 else None


def _is_whole(node: Node) -> bool:
    """Whether square brackets round a node cannot be mere grouping: the integer part [x], a concentration [H⁺]."""
    is_root = node.op == "pow" and node.children[1].op == "pow"
    is_fraction = node.op == "mul" and len(node.children) == 2 and "neg(num:1)" in node.key and "add(" not in node.key
    return is_root or is_fraction or node.op in ("var", "num", "species", "ion", "ratio") or node.op in SYMBOL_OPS


_READERS: dict[str, Callable[[Any, Token], Node]] = {
    "letter": variables.letter,
    "number": numbers.number,
    "const": OperandParser.symbol,
    "label": OperandParser.symbol,
    "quantity": OperandParser.symbol,
    "wild": OperandParser.symbol,
    "words": variables.words,
    "open": OperandParser.group,
    "frac": commands.fraction,
    "root": commands.root,
    "accent": commands.accent,
    "function": commands.function,
    "name": commands.function,
    "big": commands.big,
    "prefix": variables.prefix,
    "quantifier": variables.quantifier,
    "stack": commands.stack,
    "brace": commands.brace,
    "sub": scripts.prescripts,
    "sup": scripts.prescripts,
    "stop": numbers.point_first,
    "prime": lambda parser, _: parser.operator_as_symbol(),
}
