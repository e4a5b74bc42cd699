"""What follows an operand: subscripts, powers, primes, postfix signs and the arguments of a function."""

from formulas.notation import build
from formulas.notation.build import BLANK, wrap
from formulas.notation.chemistry.reactions import read_substance
from formulas.notation.lexing import letters
from formulas.notation.lexing.cursor import SUFFIXES, Cursor
from formulas.notation.lexing.letters import CAPITALS
from formulas.notation.lexing.tokens import OPERATORS, Token
from formulas.notation.lexing.words import is_word
from formulas.tree import SYMBOL_OPS, Node, branch, leaf

_MARKS = OPERATORS | {"comma", "postfix", "colon"}
_INDEX_LEAVES = {"letter": "var", "number": "num", "words": "text", "function": "const", "name": "text"}
_INDEX_LEAVES |= {"quantity": "text"}
_SUBSHELLS = frozenset("spdf")
_COUNTS = ("num", "var", "add", "mul", "wild")


def suffixed(cursor: Cursor, node: Node, first: Token, stop: int = -1, powers: bool = True) -> Node:
    """Apply the scripts, primes, postfix signs and arguments that follow an operand."""
    tokens = cursor.tokens
    start = node.start
    before = tokens[cursor.at - 2]
    exponent: Node | None = None
    for _ in range(16):
        token = tokens[cursor.at]
        kind = token.kind
        if kind not in SUFFIXES or cursor.at == stop or (kind == "sup" and not powers):
            break
        if kind == "open":
            head = build.power(node, exponent, start, cursor.end) if exponent else node
            applied = _application(cursor, head, first, before)
            if applied is None:
                break
            node, exponent, first = applied, None, token
            continue
        cursor.at += 1
        if kind == "sub":
            index = _index(cursor)
            node = build.indexed(node, index, cursor.end)
        elif kind == "prime":
            for _ in token.value:
                node = wrap("prime", node, start, token.end)
        else:
            if exponent:
                node, exponent = build.power(node, exponent, start, tokens[cursor.at - 2].end), None
            node, exponent = _raised(cursor, node) if kind == "sup" else (postfix(cursor, node, token.value), None)
    if exponent is None:
        return node
    return (_with_exponent if first.kind == "letter" else build.power)(node, exponent, start, cursor.end)


def postfix(cursor: Cursor, node: Node, op: str) -> Node:
    after = cursor.tokens[cursor.at]
    if op == "degree" and after.value == "C" and cursor.tokens[cursor.at + 1].kind != "letter":
        cursor.at += 1
        return build.product((node, leaf("const", "℃", node.end, after.end)), node.start, after.end)
    return wrap(op, node, node.start, cursor.end)


def _raised(cursor: Cursor, node: Node) -> tuple[Node, Node | None]:
    """Read a superscript: primes and degree signs mark the base, and anything else is its exponent."""
    tokens = cursor.tokens
    opener = tokens[cursor.at]
    braced = opener.value == "{" and opener.kind == "open"
    inner = tokens[cursor.at + braced]
    if inner.kind == "prime":
        cursor.at += braced
        while tokens[cursor.at].kind == "prime" and node.key.count("prime(") < 8:
            for _ in tokens[cursor.at].value:
                node = wrap("prime", node, node.start, tokens[cursor.at + braced].end)
            cursor.at += 1
        rest = cursor.expression(0) if braced and tokens[cursor.at].kind != "close" else None
        if braced:
            cursor.close()
        return node, rest
    if inner.value in ("circ", "degree") and opener.size <= 2:
        cursor.at += opener.size + 1
        return postfix(cursor, node, "degree"), None
    if opener.kind == "sign" and tokens[cursor.at + 1].kind in ("number", "letter") and opener.value == "neg":
        cursor.at += 1
        return node, wrap("neg", cursor.argument(whole=True), opener.start, cursor.end)
    if opener.kind == "number" and node.name in _SUBSHELLS and _runs_into_shell(cursor):
        tokens[cursor.at] = Token("number", opener.value[-1], opener.end - 1, opener.end)
        return node, leaf("num", opener.value[:-1], opener.start, opener.end - 1)
    exponent = _script(cursor)
    if not braced and tokens[cursor.at].kind == "sup" and opener.kind != "prime":
        cursor.at += 1
        cursor.descend()
        base, higher = _raised(cursor, exponent)
        cursor.depth -= 1
        exponent = build.power(base, higher, base.start, cursor.end) if higher else base
    return node, exponent


def _runs_into_shell(cursor: Cursor) -> bool:
    """In the electron configuration 1s^22s^2, the last digit of 22 numbers the next shell."""
    count, subshell = cursor.tokens[cursor.at : cursor.at + 2]
    is_shell = len(count.value) > 1 and count.value.isdecimal() and subshell.value in _SUBSHELLS
    return is_shell and cursor.tokens[cursor.at + 2].kind == "sup"


def _index(cursor: Cursor) -> Node:
    """Read a subscript. Its letters keep their order: a_ij is not a_ji."""
    tokens = cursor.tokens
    opener = tokens[cursor.at]
    if opener.kind == "words":
        count = 2 if tokens[cursor.at + 1].kind == "number" and tokens[cursor.at + 1].start == opener.end else 1
        parts = tokens[cursor.at : cursor.at + count]
    elif opener.kind == "quantity":
        count, parts = 1, [opener]
    elif opener.value == "{" and opener.size > 1:
        count = opener.size + 1
        # Within a subscript, the 2 of A2 is not a further one.
        parts = [part for part in tokens[cursor.at + 1 : cursor.at + opener.size] if part.start < part.end]
    else:
        return _script(cursor)
    is_label = all(part.kind in _INDEX_LEAVES for part in parts)
    is_triangle = len(parts) == 4 and parts[0].value == "Δ" and all(part.value in CAPITALS for part in parts[1:])
    if (
        not is_label
        or is_triangle
        or (len(parts) == 2 and parts[0].kind == "number" and parts[0].value > "1" and parts[1].value.islower())
    ):
        return _script(cursor)
    cursor.at += count
    if len(parts) > 2 or parts[0].kind in ("name", "quantity", "words"):
        # F_{net} is F_{\text{net}}.
        word = "".join(part.value for part in parts)
        if word in ("max", "min"):
            return leaf("const", word, parts[0].start, parts[-1].end)
        if is_word(word, 3):
            return leaf("text", word, parts[0].start, parts[-1].end)
    nodes = [Node(_INDEX_LEAVES[part.kind], part.value, (), part.start, part.end) for part in parts]
    return build.listed("seg" if all(part.value in CAPITALS for part in parts) else "index", nodes)


def _script(cursor: Cursor) -> Node:
    """A script that starts or ends with an operator, as in Z_{>0} and A^{2−}, is a row of marks."""
    tokens = cursor.tokens
    opener = tokens[cursor.at]
    last = cursor.at + opener.size
    if opener.value != "{" or opener.size < 2:
        return cursor.argument(whole=True)
    first = tokens[cursor.at + 1]
    starts = first.kind in _MARKS and first.kind != "sign"
    ends = tokens[last - 1].kind in OPERATORS or (tokens[last - 1].kind, tokens[last - 2].kind) == ("postfix", "comma")
    if not starts and (not ends or tokens[last - 2].kind in ("sub", "sup")):
        return cursor.argument()
    cursor.at += 1
    cursor.descend()
    marks = []
    while cursor.at < last:
        marks.append(cursor.operator_as_symbol() if tokens[cursor.at].kind in _MARKS else cursor.factor())
    cursor.depth -= 1
    cursor.close()
    return build.listed("index", marks)


def limits(cursor: Cursor, whole: bool = True) -> tuple[Node | None, Node | None]:
    """The subscript and superscript of an operator."""
    below = above = None
    while True:
        kind = cursor.tokens[cursor.at].kind
        if kind == "sub" and below is None:
            cursor.at += 1
            below = _index(cursor) if whole else cursor.argument()
        elif kind == "sup" and above is None:
            cursor.at += 1
            negative = cursor.tokens[cursor.at].value == "neg" and cursor.tokens[cursor.at + 1].kind == "number"
            cursor.at += negative
            above = cursor.argument(whole)
            above = wrap("neg", above, above.start, above.end) if negative else above
        else:
            return below, above


def _application(cursor: Cursor, head: Node, first: Token, before: Token) -> Node | None:
    opener = cursor.tokens[cursor.at]
    brackets = "([" if head.name in ("E", "P", "f", "g", "𝔼", "ℙ") else "("
    if opener.value not in brackets or first.kind not in ("letter", "const", "accent", "wild") or cursor.at_modulus():
        return None
    if head.op == "seg":
        return None
    at = cursor.at
    argument = cursor.group()
    if cursor.functions is None:
        cursor.functions = letters.applied_letters(cursor.tokens)
    is_known = opener.value == "[" or (head.op == "var" and head.name in cursor.functions)
    if is_known or letters.is_applied(head, argument, before, cursor.tokens[cursor.at]):
        if head.op == "pow" and head.children[1].key == build.MINUS_ONE:
            head = build.inverse_map(head.children[0], head.children[1], head.start, head.end)
        return branch("apply", (head, *build.arguments(argument)), head.start, cursor.end)
    # The group is a factor: keep it, so that nested groups are not read again and again.
    cursor.read_ahead = (at, cursor.at, argument)
    cursor.at = at
    return None


def prescripts(cursor: Cursor, token: Token) -> Node:
    if nuclide := read_substance(cursor):
        return nuclide
    if cursor.tokens[cursor.at + 1].value in ("circ", "prime") or (
        cursor.tokens[cursor.at + 1].size == 2 and cursor.tokens[cursor.at + 2].value == "circ"
    ):
        return leaf("const", BLANK, token.start, token.start)
    marks = build.bounds(*limits(cursor))
    is_root = cursor.source.startswith("√", cursor.tokens[cursor.at].start)
    cursor.descend()
    base = cursor.factor() if cursor.starts_factor() else cursor.blank()
    cursor.depth -= 1
    if is_root and base.op == "pow" and [mark.op for mark in marks] == ["above"]:
        return branch("pow", (base.children[0], build.inverse(marks[0].children[0])), token.start, cursor.end)
    return branch("prescript", (base, *marks), token.start, cursor.end)


def _with_exponent(base: Node, exponent: Node, start: int, end: int) -> Node:
    """A power, unless it is the C_n^k or A_n^k of counting."""
    if base.op == "sub" and base.children[0].key in ("var:C", "var:A") and exponent.op in _COUNTS:
        total = base.children[1]
        if total.op == "num":
            counts = float(total.name) >= max(2.0, float(exponent.name) if exponent.op == "num" else 0.0)
        elif total.op in SYMBOL_OPS:
            counts = False
        else:
            # C_v^2 is a square, and A_i^j a tensor's component.
            is_general = base.children[0].name == "C" and exponent.op != "num" and total.key.islower()
            counts = is_general or "wild" in total.key or any(f"var:{name}" in total.key for name in "nmNMkxr")
        if counts and exponent.name != "T":
            return branch("binom" if base.children[0].name == "C" else "perm", (total, exponent), start, end)
    return build.power(base, exponent, start, end)
