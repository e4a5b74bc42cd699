"""Which brackets and bars belong together? Sets each opener's `size`; one with no partner becomes `stray`."""

from formulas.notation.lexing.tokens import ENDS_OPERAND, NOTHING, STARTS_OPERAND, Token

_ENDS_BARS = frozenset({"relation", "comma", "stop", "connective", "row", "cell", "colon"})
_WATCHED = _ENDS_BARS | {"open", "close", "bar"}
_PARTNERS = {")": "([", "]": "[(", "\\}": ("\\{",), ".": ("\\{",), "⟩": "⟨|", "⌋": "⌊", "⌉": "⌈", "|": "|⟨", "‖": "‖"}
# How many unclosed brackets a closer may skip to reach its partner.
_REACH = 4


def pair_brackets(tokens: list[Token]) -> None:
    openers: list[int] = []
    bars: list[int] = []
    outer_bars: list[list[int]] = []
    for index, token in enumerate(tokens):
        kind = token.kind
        if kind not in _WATCHED:
            continue
        if token.value == "mid" and _is_bar(tokens, index, bool(bars)):
            kind, token.kind, token.value = "bar", "bar", "|"
        if kind == "open":
            openers.append(index)
            outer_bars.append(bars)
            bars = []
        elif kind == "bar":
            bars.append(index)
        elif token.value == "⟩" and bars and not (openers and tokens[openers[-1]].value == "⟨"):
            ket = bars.pop()
            tokens[ket].kind, tokens[ket].size = "open", index - ket
        else:
            if bars:
                _pair_bars(tokens, bars)
                bars = []
            if kind == "close" and (closed := _close(tokens, openers, index)):
                for skipped in outer_bars[len(outer_bars) - closed + 1 :]:
                    _pair_bars(tokens, skipped)
                bars = outer_bars[-closed]
                del outer_bars[-closed:]
    for index in openers:
        _abandon(tokens, index)
    for rest in (bars, *outer_bars):
        if rest:
            _pair_bars(tokens, rest)


def _is_bar(tokens: list[Token], index: int, follows_bar: bool) -> bool:
    r"""OCR writes \mid for either bar of |x|. It cannot be the relation if an operand is missing on one side."""
    before, after = tokens[index - 1] if index else NOTHING, tokens[index + 1] if index + 1 < len(tokens) else NOTHING
    if follows_bar:
        return after.kind not in STARTS_OPERAND and after.value != "neg"
    is_open = before.kind in ("", "sign", "relation", "product", "frac") or before.value == "{"
    return is_open and (index < 2 or tokens[index - 2].kind not in ("sub", "sup"))


def _close(tokens: list[Token], openers: list[int], index: int) -> int:
    """Pair the closer at `index`, and say how many openers that ends."""
    closer = tokens[index].value
    for back in range(1, min(len(openers), _REACH) + 1):
        opener = tokens[openers[-back]]
        if closer == "}":
            fits = opener.value == "{"
        elif closer.startswith("end "):
            fits = opener.value[6:] == closer[4:] and opener.value.startswith("begin ")
        else:
            fits = opener.value in _PARTNERS.get(closer, ())
        if fits:
            opener.size = index - openers[-back]
            for _ in range(back - 1):
                _abandon(tokens, openers.pop())
            openers.pop()
            return back
        if opener.value == "{":
            break
    _abandon(tokens, index)
    return 0


def _abandon(tokens: list[Token], index: int) -> None:
    r"""The bracket of \left. x\right) or \left(x\right. at the edge of a span has its partner in the prose."""
    token = tokens[index]
    token.kind = "stop" if token.font == "half" and index in (0, len(tokens) - 1) else "stray"


def _pair_bars(tokens: list[Token], bars: list[int]) -> None:
    """Sort the bars between two relations into absolute values, restrictions f|_U, and the relations | and ∥."""
    opened: list[int] = []
    for place, index in enumerate(bars):
        bar = tokens[index]
        if bar.kind != "bar":
            continue
        before = tokens[index - 1].kind if index else ""
        after = tokens[index + 1] if index + 1 < len(tokens) else bar
        follows_operand = before in ENDS_OPERAND or before == "words" or (index > 1 and tokens[index - 2].kind == "sup")
        is_dot = index > 1 and tokens[index - 1].value == "cdot" and index - 2 in opened[-1:]
        if opened and (follows_operand or is_dot) and tokens[opened[-1]].value == bar.value:
            first = opened.pop()
            tokens[first].kind, bar.kind = "open", "close"
            tokens[first].size = index - first
        elif after.kind in ("sub", "sup") and follows_operand:
            bar.kind, bar.value = "postfix", "at"
        elif before not in ENDS_OPERAND or (len(bars) - place) % 2 == 0:
            opened.append(index)
        else:
            bar.kind, bar.value = "relation", "mid" if bar.value == "|" else "parallel"
    for index in opened:
        bar = tokens[index]
        between = 0 < index < len(tokens) - 1 and tokens[index - 1].kind in ENDS_OPERAND
        if between and index + 1 in opened:
            bar.kind, bar.value = "relation", "parallel"
            tokens[index + 1].kind, tokens[index + 1].value = "relation", "parallel"
        elif bar.kind == "bar":
            bar.kind, bar.value = ("relation", "mid" if bar.value == "|" else "parallel") if between else ("stray", "|")
