"""What stands between operators: symbols with their scripts, brackets, fractions, functions and big operators."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from formulas.notation import build, layouts, letters
from formulas.notation.build import BLANK, wrap
from formulas.notation.chemistry import read_chemistry
from formulas.notation.cursor import Cursor
from formulas.notation.letters import CAPITALS
from formulas.notation.symbols import FENCES, PROSE_CONNECTIVES, TRIGONOMETRIC
from formulas.notation.tokens import OPERATORS, STARTS_OPERAND, Token
from formulas.notation.units import read_unit
from formulas.tree import SYMBOL_OPS, Node, branch, leaf

COLON, RELATION, SUM, PRODUCT, JUXTAPOSED = 15, 30, 50, 60, 70
_FACTORS = STARTS_OPERAND | {"words"}
_SUFFIXES = frozenset({"sub", "sup", "prime", "postfix", "open"})
_LEAVES = {"letter": "var", "number": "num", "const": "const", "quantity": "var", "wild": "wild", "label": "const"}
_STACKED = {"const:⌢": "arc", "const:to": "vec", "const:rightharpoonup": "vec", "const:cdot": "dot"}
_STACKED |= {"const:neg": "bar", "const:sim": "tilde", "const:wedge": "hat"}
_MARKS = OPERATORS | {"comma", "postfix", "colon"}
_ANGLES = frozenset("θαβγφ")


class OperandParser(Cursor, ABC):
    _segments: bool | None = None
    _differentials: bool | None = None
    _functions: set[str] | None = None

    @abstractmethod
    def expression(self, floor: int) -> Node: ...

    @abstractmethod
    def statement(self, tokens: list[Token]) -> Node: ...

    def juxtaposed(self) -> Node:
        """Factors written side by side."""
        at = self.at
        first = self.factor()
        if self.tokens[self.at].kind not in _FACTORS:
            return first
        factors = [first]
        while self.starts_factor():
            factors.append(self._unit(factors[-1]) or self.factor())
        if first.op == "num" and factors[1:] and _is_remainder(factors, self.tokens[at - 1]):
            return branch("remainder", (first, factors[-1]), first.start, self.end)
        return build.product(factors, first.start, self.end)

    def starts_factor(self) -> bool:
        token = self.tokens[self.at]
        kind = token.kind
        if kind == "open":
            return not self.at_modulus()
        if kind == "words":
            return token.value not in PROSE_CONNECTIVES
        if kind == "stack":
            return not self._stacks_on_relation()
        return kind in _FACTORS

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

    def _unit(self, previous: Node) -> Node | None:
        token = self.tokens[self.at]
        if token.kind not in ("letter", "function", "const"):
            return None
        if "var:" in previous.key or "num:" not in previous.key:
            return None
        unit = read_unit(self.tokens, self.at)
        if unit is None:
            return None
        self.at = unit[1]
        return leaf("const", unit[0], token.start, self.end)

    def factor(self) -> Node:
        token = self.tokens[self.at]
        if token.kind == "letter" and not token.font and token.value not in CAPITALS and token.value not in "dΔ":
            self.at += 1
            node = Node("var", token.value, (), token.start, token.end)
        else:
            node = _READERS.get(token.kind, OperandParser._refuse)(self, token)
        return self._suffixed(node, token) if self.tokens[self.at].kind in _SUFFIXES else node

    def _refuse(self, token: Token) -> Node:
        if token.kind in OPERATORS and self.tokens[self.at - 1].kind in ("open", "comma", "end"):
            after = self.tokens[self.at + 1]
            if after.kind in ("sub", "sup") or token.kind == "tight":
                return self.operator_as_symbol()
        if token.value == "perp" or (token.value == "wedge" and self.tokens[self.at + 1].kind == "sup"):
            return self.operator_as_symbol()
        self.unexpected()

    def operator_as_symbol(self) -> Node:
        """An operator that is only mentioned, as in (G,+), f^* and Hom(−,X)."""
        token = self.tokens[self.at]
        self.at += 1
        return leaf("const", token.value, token.start, token.end)

    def _leaf(self, token: Token) -> Node:
        self.at += 1
        node = Node(_LEAVES[token.kind], token.value, (), token.start, token.end)
        if token.font == "bold" and token.kind == "letter":
            return wrap("accent", node, token.start, token.end, "vec")
        return node

    def _number(self, token: Token) -> Node:
        tokens = self.tokens
        self.at += 1
        digits = token.value
        while (after := tokens[self.at]).kind in ("number", "stop") or after.value in ("dot", "bar"):
            if after.kind == "stop" and tokens[self.at + 1].kind == "number" and "." not in digits:
                digits += "." + tokens[self.at + 1].value.replace(".", "")
                self.at += 2
                continue
            if (after.value == "." and tokens[self.at + 1].kind in ("accent", "wild")) or (
                after.kind == "accent" and "." in digits
            ):
                return self._recurring(leaf("num", digits, token.start, self.end))
            # MathType writes 10³ as 1{{0}^{3}}, and long numbers are spaced in threes.
            if after.kind != "number" or (after.start > self.end and len(after.value.partition(".")[0]) != 3):
                break
            digits += after.value.replace(".", "") if "." in digits else after.value
            self.at += 1
        node = Node("num", digits, (), token.start, self.end)
        if after.value == "circ":
            self.at += 1
            return self._postfix(node, "degree")
        if after.value == "frac" and after.kind == "frac" and digits.isdecimal() and self._at_proper_fraction():
            return branch("add", (node, self._fraction(after)), token.start, self.end)
        return node

    def _at_proper_fraction(self) -> bool:
        ahead = self.tokens[self.at + 1 : self.at + 7]
        if [token.kind for token in ahead] == ["open", "number", "close"] * 2:
            return float(ahead[1].value) < float(ahead[4].value)
        return ahead[0].kind == "number" and len(ahead[0].value) == 2 and ahead[0].value[0] < ahead[0].value[1]

    def _recurring(self, head: Node) -> Node:
        """A decimal with marked digits."""
        self.at += self.tokens[self.at].kind == "stop"
        parts = [head]
        while (token := self.tokens[self.at]).kind in ("number", "accent", "wild"):
            parts.append(self._accent(token) if token.kind == "accent" else self._leaf(token))
        return branch("decimal", parts, head.start, self.end)

    def _point_first(self, token: Token) -> Node:
        if self.tokens[self.at + 1].kind != "number":
            self.unexpected()
        self.at += 2
        return leaf("num", "0." + self.tokens[self.at - 1].value, token.start, self.end)

    def _letter(self, token: Token) -> Node:
        tokens = self.tokens
        if token.font == "chemical" and (substance := read_chemistry(self, within_maths=True)):
            return substance
        if token.font == "unit" and (unit := read_unit(tokens, self.at)):
            self.at = unit[1]
            return leaf("const", unit[0], token.start, self.end)
        after = tokens[self.at + 1]
        if token.value == "C" and after.kind == "sub" and self._at_complement():
            return self._function(Token("function", "∁", token.start, token.end))
        if token.value in CAPITALS:
            if letters.is_solid(tokens, self.at):
                return self._solid()
            if (after.value in CAPITALS or after.kind in ("sub", "sup", "prime")) and self._at_segment(token):
                return self._points()
        elif token.value == "Δ":
            return self._increment(token)
        elif token.value == "d" and self._at_differential(token, after):
            return self._differential(token, "diff")
        return self._leaf(token)

    def _at_complement(self) -> bool:
        """C_U A is how ∁_U A is typed."""
        at = self.at + 2
        size = self.tokens[at].size
        if size > 2 or self.tokens[at + size // 2].value not in ("U", "R", "ℝ"):
            return False
        return self.tokens[at + size + 1].value in CAPITALS or self.tokens[at + size + 1].value == "("

    def _at_segment(self, token: Token) -> bool:
        if self._segments is False and token.font != "points":
            return False
        after = letters.point_end(self.tokens, self.at)
        if self.tokens[after].value not in CAPITALS or "bold" in (token.font, self.tokens[after].font):
            return False
        if self._segments is None:
            self._segments = letters.names_segments(self.tokens)
        return self._segments or token.font == "points"

    def _points(self) -> Node:
        points = []
        while (end := letters.point_end(self.tokens, self.at)) > self.at:
            token = self.tokens[self.at]
            self.at += 1
            points.append(self._suffixed(leaf("var", token.value, token.start, token.end), token, end))
        return build.listed("seg", points)

    def _solid(self) -> Node:
        parts = [self._points()]
        while self.tokens[self.at].value == "neg":
            self.at += 1
            parts.append(self._points())
        return build.listed("solid", parts)

    def _increment(self, token: Token) -> Node:
        """Δx is one symbol, ΔABC a triangle, and Δ alone a variable."""
        self.at += 1
        after = self.tokens[self.at]
        count = len(letters.points_at(self.tokens, self.at)) - 1
        if count == 3:
            return wrap("triangle", self._points(), token.start, self.end)
        if after.kind in ("letter", "accent", "wild") and after.value != "Δ":
            return build.accented("Δ", self.argument(), token.start, self.end)
        return leaf(
            "var" if token.kind == "letter" else "const", "Δ" if token.kind == "letter" else "△", token.start, token.end
        )

    def _at_differential(self, token: Token, after: Token) -> bool:
        if after.kind not in ("letter", "accent", "sup", "wild", "function") and after.value not in ("(", "}", "slash"):
            return False
        if token.font in ("upright", "text", "operator") and after.kind == "letter" and not after.font:
            return True
        if self._differentials is None:
            self._differentials = letters.has_differentials(self.tokens)
        return self._differentials

    def _differential(self, token: Token, op: str) -> Node:
        """dx, ∂²f or ∂ₓf. With nothing to act on, as above the line in d/dx, its operand is blank."""
        self.at += 1
        self.descend()
        below, above = self.limits()
        if not self.starts_factor():
            operand = leaf("const", BLANK, token.end, token.end)
        elif self.tokens[self.at].kind == "letter":
            first = self.tokens[self.at]
            operand = self._leaf(first)
            if self.tokens[self.at].kind in ("sub", "prime") or (
                self.tokens[self.at].value == "(" and first.value != "x"
            ):
                operand = self._suffixed(operand, first, powers=False)
        else:
            operand = self.factor()
        self.depth -= 1
        return branch(op, [operand, *_scripts(below, above)], token.start, self.end)

    def _prefix(self, token: Token) -> Node:
        op = token.value
        if op == "partial":
            return self._differential(token, op)
        if op == "triangle" and len(letters.points_at(self.tokens, self.at + 1)) < 4:
            return self._increment(token)
        self.at += 1
        if not self.starts_factor():
            return leaf("const", op, token.start, token.end)
        is_figure = op != "not" and self.tokens[self.at].value in CAPITALS
        self.descend()
        operand = self._points() if is_figure else self.factor()
        self.depth -= 1
        return wrap(op, operand, token.start, self.end)

    def _quantifier(self, token: Token) -> Node:
        self.at += 1 + (self.tokens[self.at + 1].value == "factorial")
        if not self.starts_factor():
            return leaf("const", token.value, token.start, token.end)
        return wrap(token.value, self.expression(RELATION - 1), token.start, self.end)

    def _words(self, token: Token) -> Node:
        first = self.at
        self.at += 1
        while token.font == "prose" and self.tokens[self.at].kind == "words":
            self.at += 1
        name = "_".join(word.value.replace(" ", "_") for word in self.tokens[first : self.at])
        return leaf("text" if name.isascii() else "var", name, token.start, self.end)

    def _suffixed(self, node: Node, first: Token, stop: int = -1, powers: bool = True) -> Node:
        """Apply the scripts, primes, postfix signs and arguments that follow an operand."""
        tokens = self.tokens
        start = node.start
        before = tokens[self.at - 2]
        exponent: Node | None = None
        for _ in range(16):
            token = tokens[self.at]
            kind = token.kind
            if kind not in _SUFFIXES or self.at == stop or (kind == "sup" and not powers):
                break
            if kind == "open":
                head = build.power(node, exponent, start, self.end) if exponent else node
                applied = self._application(head, first, before)
                if applied is None:
                    break
                node, exponent, first = applied, None, token
                continue
            self.at += 1
            if kind == "sub":
                index = self._index()
                node = build.indexed(node, index, self.end)
            elif kind == "prime":
                for _ in token.value:
                    node = wrap("prime", node, start, token.end)
            else:
                if exponent:
                    node, exponent = build.power(node, exponent, start, tokens[self.at - 2].end), None
                node, exponent = self._raised(node) if kind == "sup" else (self._postfix(node, token.value), None)
        return _with_exponent(node, exponent, start, self.end) if exponent else node

    def _postfix(self, node: Node, op: str) -> Node:
        after = self.tokens[self.at]
        if op == "degree" and after.value == "C" and self.tokens[self.at + 1].kind != "letter":
            self.at += 1
            return build.product((node, leaf("const", "℃", node.end, after.end)), node.start, after.end)
        return wrap(op, node, node.start, self.end)

    def _raised(self, node: Node) -> tuple[Node, Node | None]:
        """Read a superscript: primes and degree signs mark the base, and anything else is its exponent."""
        tokens = self.tokens
        opener = tokens[self.at]
        braced = opener.value == "{" and opener.kind == "open"
        inner = tokens[self.at + braced]
        if inner.kind == "prime":
            self.at += braced
            while tokens[self.at].kind == "prime" and node.key.count("prime(") < 8:
                for _ in tokens[self.at].value:
                    node = wrap("prime", node, node.start, tokens[self.at + braced].end)
                self.at += 1
            rest = self.expression(0) if braced and tokens[self.at].kind != "close" else None
            if braced:
                self.close()
            return node, rest
        if inner.value in ("circ", "degree") and opener.size <= 2:
            self.at += opener.size + 1
            return self._postfix(node, "degree"), None
        if opener.kind == "sign" and tokens[self.at + 1].kind in ("number", "letter") and opener.value == "neg":
            self.at += 1
            return node, wrap("neg", self.argument(whole=True), opener.start, self.end)
        exponent = self._script()
        if not braced and tokens[self.at].kind == "sup" and opener.kind != "prime":
            self.at += 1
            self.descend()
            base, higher = self._raised(exponent)
            self.depth -= 1
            exponent = build.power(base, higher, base.start, self.end) if higher else base
        return node, exponent

    def _index(self) -> Node:
        """Read a subscript. Its letters keep their order: a_ij is not a_ji."""
        tokens = self.tokens
        opener = tokens[self.at]
        if opener.kind == "words":
            count = 2 if tokens[self.at + 1].kind == "number" and tokens[self.at + 1].start == opener.end else 1
            parts = tokens[self.at : self.at + count]
        elif opener.kind == "quantity":
            count, parts = 1, [opener]
        elif opener.value == "{" and opener.size > 1:
            count, parts = opener.size + 1, tokens[self.at + 1 : self.at + opener.size]
        else:
            return self._script()
        is_label = all(part.kind in _INDEX_LEAVES for part in parts)
        if not is_label or (
            len(parts) == 2 and parts[0].kind == "number" and parts[0].value > "1" and parts[1].value.islower()
        ):
            return self._script()
        self.at += count
        nodes = [Node(_INDEX_LEAVES[part.kind], part.value, (), part.start, part.end) for part in parts]
        return build.listed("seg" if all(part.value in CAPITALS for part in parts) else "index", nodes)

    def _script(self) -> Node:
        """A script that starts or ends with an operator, as in Z_{>0} and A^{2−}, is a row of marks."""
        tokens = self.tokens
        opener = tokens[self.at]
        last = self.at + opener.size
        if opener.value != "{" or opener.size < 3:
            return self.argument(whole=True)
        first = tokens[self.at + 1]
        starts = first.kind in _MARKS and first.kind != "sign"
        if not starts and (tokens[last - 1].kind not in OPERATORS or tokens[last - 2].kind in ("sub", "sup")):
            return self.argument()
        self.at += 1
        self.descend()
        marks = []
        while self.at < last:
            marks.append(self.operator_as_symbol() if tokens[self.at].kind in _MARKS else self.factor())
        self.depth -= 1
        self.close()
        return branch("index", marks, opener.start, self.end)

    def limits(self, whole: bool = True) -> tuple[Node | None, Node | None]:
        """The subscript and superscript of an operator."""
        below = above = None
        while True:
            kind = self.tokens[self.at].kind
            if kind == "sub" and below is None:
                self.at += 1
                below = self._index() if whole else self.argument()
            elif kind == "sup" and above is None:
                self.at += 1
                negative = self.tokens[self.at].value == "neg" and self.tokens[self.at + 1].kind == "number"
                self.at += negative
                above = self.argument(whole)
                above = wrap("neg", above, above.start, above.end) if negative else above
            else:
                return below, above

    def argument(self, whole: bool = False) -> Node:
        """A braced group or one symbol. Of a number it is the first digit, as in \\frac12, unless `whole`."""
        token = self.tokens[self.at]
        kind = token.kind
        if kind == "open":
            return self.group()
        if kind == "number" and not whole and len(token.value) > 1 and token.value[1] != ".":
            self.tokens[self.at] = Token(kind, token.value[1:], token.start + 1, token.end)
            return leaf("num", token.value[0], token.start, token.start + 1)
        if kind in _LEAVES:
            return self._leaf(token)
        if kind in OPERATORS or kind in ("function", "name", "postfix", "prefix", "prime", "big"):
            return self.operator_as_symbol()
        self.descend()
        node = _READERS.get(kind, OperandParser._refuse)(self, token)
        self.depth -= 1
        return node

    def _application(self, head: Node, first: Token, before: Token) -> Node | None:
        opener = self.tokens[self.at]
        brackets = "([" if head.name in ("E", "P", "f", "g", "𝔼", "ℙ") else "("
        if opener.value not in brackets or first.kind not in ("letter", "const", "accent", "wild") or self.at_modulus():
            return None
        if head.op == "seg":
            return None
        at = self.at
        argument = self.group()
        if self._functions is None:
            self._functions = letters.applied_letters(self.tokens)
        is_known = opener.value == "[" or (head.op == "var" and head.name in self._functions)
        if is_known or letters.is_applied(head, argument, before, self.tokens[self.at]):
            return branch("apply", (head, *_arguments(argument)), head.start, self.end)
        # The group is a factor: keep it, so that nested groups are not read again and again.
        self._read_ahead = (at, self.at, argument)
        self.at = at
        return None

    _read_ahead: tuple[int, int, Node] | None = None

    def group(self, token: Token | None = None) -> Node:
        tokens = self.tokens
        if self._read_ahead and self._read_ahead[0] == self.at:
            _, self.at, node = self._read_ahead
            return node
        opener = tokens[self.at]
        last = self.at + opener.size
        closer = tokens[last]
        if opener.size == 2 and (inner := tokens[self.at + 1]).kind in ("number", "letter") and closer.value == "}":
            self.at += 1
            node = self._leaf(inner)
            self.at += 1
            return node
        if (node := layouts.read_layout(self, self.statement)) is not None:
            return node
        self.at += 1
        fence = FENCES.get(opener.value + closer.value)
        items = [substance] if (substance := read_chemistry(self)) else self._items()
        if tokens[self.at].kind == "over":
            items = [self._over(build.listed("list", items or [self._blank()]))]
        self.close()
        start, end = opener.start, closer.end
        if not items:
            return leaf("const", "∅" if fence == "set" else BLANK, start, end)
        if fence is None or (fence == "closed" and len(items) == 1 and not _is_whole(items[0])):
            if len(items) > 1:
                return branch("list" if opener.value == "{" else "tuple", items, start, end)
            return items[0] if opener.value == "{" else build.placed(items[0], start, end)
        return _fenced(fence, items, start, end)

    def _blank(self) -> Node:
        return leaf("const", BLANK, self.end, self.end)

    def close(self) -> None:
        if self.tokens[self.at].kind != "close":
            self.unexpected()
        self.at += 1

    def content(self, op: str) -> Node:
        node = build.listed(op, self._items() or [self._blank()])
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

    def _fraction(self, token: Token) -> Node:
        self.at += 1
        top, bottom = self._required(), self._required()
        if top.key == "var:d" and "diff(" in bottom.key[:10]:
            top = wrap("diff", leaf("const", BLANK, top.start, top.end), top.start, top.end)
        if token.value == "binom":
            return branch("binom", (top, bottom), token.start, self.end)
        if top.op in ("diff", "partial") and top.children[0].name == BLANK and self.starts_factor():
            operand = self.expression(JUXTAPOSED)
            top = branch(top.op, (operand, *top.children[1:]), token.start, self.end)
        return build.quotient(top, bottom, token.start, self.end)

    def _required(self) -> Node:
        if self.tokens[self.at].kind in OPERATORS:
            self.unexpected()
        return self.argument()

    def _root(self, token: Token) -> Node:
        self.at += 1
        is_latex = self.source.startswith("\\", token.start)
        has_degree = self.tokens[self.at].value == "[" and self.tokens[self.at].kind == "open"
        degree = self.group() if has_degree else leaf("num", token.value, token.start, token.end)
        radicand = self._required() if is_latex else self.argument(whole=True)
        return Node("pow", "", (radicand, build.inverse(degree)), token.start, self.end)

    def _accent(self, token: Token) -> Node:
        tokens = self.tokens
        self.at += 1
        size = tokens[self.at].size
        inner = tokens[self.at + 1 : self.at + size]
        is_digits = len(inner) > 1 and all(t.kind in ("letter", "number") or t.value in ("□", "…") for t in inner)
        if token.value == "bar" and is_digits and not (len(inner) == 2 and all(t.value in CAPITALS for t in inner)):
            self.at += size + 1
            digits = [leaf(_LEAVES[t.kind], t.value, t.start, t.end) for t in inner]
            return branch("digits", digits, token.start, self.end)
        base = self._required()
        return build.accented(token.value, base, token.start, self.end)

    def _stack(self, token: Token) -> Node:
        r"""\overset and \underset on an operand: an accent, the limits of an operator, or a note."""
        self.at += 1
        note = self.argument()
        tokens = self.tokens
        size = tokens[self.at].size
        operator = tokens[self.at + (size > 0)]
        if size in (0, 2) and operator.kind in ("big", "function"):
            self.at += size
            scripts = (note, None) if token.value == "under" else (None, note)
            moved = Token(operator.kind, operator.value, token.start, operator.end)
            return self._big(moved, scripts) if operator.kind == "big" else self._function(moved, scripts)
        base = self.argument()
        if token.value == "over" and note.key in _STACKED:
            return build.accented(_STACKED[note.key], base, token.start, self.end)
        return build.placed(base, token.start, self.end)

    def _brace(self, token: Token) -> Node:
        self.at += 1
        body = self.argument()
        notes = [note for note in self.limits() if note]
        return branch("braced", (body, *notes), token.start, self.end) if notes else body

    def _prescripts(self, token: Token) -> Node:
        if (
            self.tokens[self.at + 1].value in ("circ", "prime")
            or self.tokens[self.at + 1].size == 2
            and self.tokens[self.at + 2].value == "circ"
        ):
            return self._blank()
        scripts = _scripts(*self.limits())
        self.descend()
        base = self.factor() if self.starts_factor() else self._blank()
        self.depth -= 1
        return branch("prescript", (base, *scripts), token.start, self.end)

    def _big(self, token: Token, stacked: tuple[Node | None, Node | None] = (None, None)) -> Node:
        self.at += 1
        below, above = self._operator_limits()
        has_body = self.starts_factor() or (
            self.tokens[self.at].kind == "sign" and self.tokens[self.at + 1].kind in _FACTORS
        )
        body = self.expression(SUM) if has_body else self._blank()
        return branch(token.value, (body, *_scripts(below or stacked[0], above or stacked[1])), token.start, self.end)

    def _operator_limits(self) -> tuple[Node | None, Node | None]:
        r"""Limits that an operand follows, so \log_28 is log₂8; only log_10 keeps both digits."""
        tokens = self.tokens
        return self.limits(
            whole=tokens[self.at].kind == "sub"
            and (tokens[self.at + 1].value == "10" or tokens[self.at + 1].kind != "number")
        )

    def _function(self, token: Token, stacked: tuple[Node | None, Node | None] = (None, None)) -> Node:
        self.at += 1
        name, start = token.value, token.start
        below, above = self._operator_limits()
        below, above = below or stacked[0], above or stacked[1]
        self.descend()
        arguments = self._function_arguments(token)
        self.depth -= 1
        if not arguments:
            node = leaf("const", name, start, token.end)
            node = build.indexed(node, below, self.end) if below else node
        elif name == "abs":
            node = _fenced(name, arguments, start, self.end)
        else:
            if name in TRIGONOMETRIC and above and above.key == build.MINUS_ONE:
                name, above = "arc" + name, None
            node = branch("fn", (*arguments, *_scripts(below, None)), start, self.end, name)
        return build.power(node, above, start, self.end) if above else node

    def _function_arguments(self, function: Token) -> list[Node]:
        tokens = self.tokens
        token = tokens[self.at]
        if token.kind == "open" and token.value in ("(", "[") and not self.at_modulus():
            return _arguments(self.group())
        if function.kind == "name":
            arguments = []
            while tokens[self.at].value == "{" and tokens[self.at].kind == "open":
                arguments.append(self.group())
            return [argument for argument in arguments if argument.name != BLANK]
        if token.value == "neg" and function.value in TRIGONOMETRIC and tokens[self.at + 1].kind in _FACTORS:
            return [self.expression(JUXTAPOSED)]
        if not self.starts_factor():
            return []
        factors = [self.factor()]
        if factors[0].op == "set" and function.value in ("max", "min"):
            return list(factors[0].children)
        while token.value != "{" and self._continues_argument(factors[-1]):
            factors.append(self.factor())
        return [build.product(factors, token.start, self.end)]

    def _continues_argument(self, last: Node) -> bool:
        """sin 2ωt takes all three factors, but sin x cos x, cos θ t and ln x dx end after one."""
        token = self.tokens[self.at]
        if last.op == "num":
            return self.starts_factor() and token.kind not in ("function", "big", "words")
        if token.kind not in ("letter", "const", "wild") or token.value == "…":
            return token.value == "(" and last.name in ("ω", "π") and not self.at_modulus()
        if token.value == "d" and self._at_differential(token, self.tokens[self.at + 1]):
            return False
        return last.name not in _ANGLES and last.op not in ("degree", "angle", "fn")


def _scripts(below: Node | None, above: Node | None) -> list[Node]:
    return [wrap(op, node, node.start, node.end) for op, node in (("below", below), ("above", above)) if node]


def _is_remainder(factors: list[Node], before: Token) -> bool:
    """The 9……4 of 148÷16=9……4."""
    return before.value == "eq" and {factor.name for factor in factors[1:-1]} == {"…"} and factors[-1].op == "num"


def _is_whole(node: Node) -> bool:
    """Whether square brackets round a node cannot be mere grouping: the integer part [x], a concentration [H⁺]."""
    return node.op in ("var", "num", "species", "ion") or node.op in SYMBOL_OPS


def _arguments(group: Node) -> list[Node]:
    return list(group.children) if group.op in ("tuple", "closed") else [group]


def _with_exponent(base: Node, exponent: Node, start: int, end: int) -> Node:
    """A power, unless it is the C_n^k or A_n^k of counting."""
    if base.op == "sub" and base.children[0].key in ("var:C", "var:A") and exponent.op in ("num", "var", "add", "mul"):
        total = base.children[1]
        if total.op == "num":
            counts = float(total.name) >= max(2.0, float(exponent.name) if exponent.op == "num" else 0.0)
        else:
            counts = total.op not in SYMBOL_OPS and any(f"var:{name}" in total.key for name in "nmNMkxr")
        if counts and exponent.name != "T":
            return branch("binom" if base.children[0].name == "C" else "perm", (total, exponent), start, end)
    return build.power(base, exponent, start, end)


def _fenced(fence: str, items: list[Node], start: int, end: int) -> Node:
    first = items[0]
    if fence == "abs" and len(items) == 1:
        if first.op == "seg":
            return build.placed(first, start, end)
        if first.op == "abs":
            return branch("norm", first.children, start, end)
        if first.op == "matrix":
            return branch("fn", items, start, end, "det")
    return branch(fence, items, start, end)


_INDEX_LEAVES = {"letter": "var", "number": "num", "words": "text", "function": "const", "name": "text"}
_INDEX_LEAVES |= {"quantity": "text"}
_READERS: dict[str, Callable[[Any, Token], Node]] = {
    "letter": OperandParser._letter,
    "number": OperandParser._number,
    "const": OperandParser._leaf,
    "label": OperandParser._leaf,
    "quantity": OperandParser._leaf,
    "wild": OperandParser._leaf,
    "words": OperandParser._words,
    "open": OperandParser.group,
    "frac": OperandParser._fraction,
    "root": OperandParser._root,
    "accent": OperandParser._accent,
    "function": OperandParser._function,
    "name": OperandParser._function,
    "big": OperandParser._big,
    "prefix": OperandParser._prefix,
    "quantifier": OperandParser._quantifier,
    "stack": OperandParser._stack,
    "brace": OperandParser._brace,
    "sub": OperandParser._prescripts,
    "sup": OperandParser._prescripts,
    "stop": OperandParser._point_first,
}
