"""SymPy as a second opinion on equivalence, and as a source of rearrangements. Only the parser's trees are shared."""

import random

import sympy
from sympy import Expr

from formulas.notation import to_latex
from formulas.tree import SYMBOL_OPS, Node

RELATIONS = ("eq", "ne", "approx", "lt", "le")
# SymPy has no ±, dots or blanks, and would let vectors commute. It takes minutes to expand a high power.
_FOREIGN = ("pm(", "mp(", "…", "□", "∞", "accent:vec", "matrix", "matmul", "tokens", "species", "partial")
_HIGHEST_POWER = 12


class UndecidedError(Exception):
    pass


def expression(node: Node, opaque: bool = False) -> Expr:
    """Whatever is not arithmetic is an unknown function, or if `opaque` a symbol that prints as it was written."""
    if any(mark in node.key for mark in _FOREIGN):
        raise UndecidedError
    if node.op == "num":
        return sympy.Rational(node.name)
    if node.key == "const:π":
        return sympy.pi
    if not node.children or node.op in SYMBOL_OPS or node.op in ("angle", "digits", "decimal"):
        # Only for a base other than 0 does SymPy expand a^(n+1).
        return sympy.Symbol(to_latex(node), nonzero=True)
    parts = [expression(child, opaque) for child in node.children]
    match node.op, parts:
        case "add", _:
            return sympy.Add(*parts)
        case "mul", _:
            return sympy.Mul(*parts)
        case "neg", [value]:
            return -value
        case "percent", [value]:
            return value / 100
        case "ratio", [top, bottom]:
            return top / bottom
        case "pow", [base, power] if not (opaque and power.free_symbols):
            if any(abs(number) > _HIGHEST_POWER for number in power.atoms(sympy.Number)):
                raise UndecidedError
            return base**power
    if opaque:
        return sympy.Symbol(rf"\left({to_latex(node)}\right)", real=True)
    if node.op == "degree":
        return parts[0] * sympy.Symbol("degree", positive=True)
    arguments = [sympy.cancel(sympy.expand(part)) for part in parts]
    if node.op == "abs" and arguments[0].could_extract_minus_sign():
        arguments[0] = -arguments[0]
    return sympy.Function(node.op + node.name)(*arguments)


def _difference(relation: Node, opaque: bool = False) -> Expr:
    left, right = (expression(side, opaque) for side in relation.children)
    difference = sympy.cancel(sympy.together(sympy.expand(right - left)))
    if not sympy.numer(difference).free_symbols or difference.has(sympy.nan, sympy.zoo):
        raise UndecidedError
    return difference


def _factor_between(a: Expr, b: Expr) -> Expr | None:
    """The number that a is of b."""
    ratio = sympy.cancel(sympy.expand(a) / sympy.expand(b))
    if ratio.free_symbols and _roots(ratio):
        ratio = sympy.simplify(ratio)
    return ratio if ratio.is_number and ratio != 0 else None


def _roots(value: Expr) -> set[Expr]:
    return {power.base for power in value.atoms(sympy.Pow) if power.exp.is_Rational and not power.exp.is_Integer}


def _squared(numerator: Expr) -> Expr:
    """Times its conjugate, if it has one square root that is more than a factor of the whole."""
    numerator = sympy.factor_terms(numerator, radical=True).as_independent(*numerator.free_symbols, as_Add=False)[1]
    roots = _roots(numerator)
    if len(roots) > 1:
        raise UndecidedError
    if not roots:
        return numerator
    root = sympy.sqrt(roots.pop())
    product = sympy.expand(numerator * sympy.expand(numerator).xreplace({root: -root}))
    if _roots(product):
        raise UndecidedError
    return sympy.numer(sympy.cancel(product))


def are_equivalent(a: Node, b: Node) -> bool:
    """By the rule in docs/matching.md. Identities are undecided, and so is what hangs on the sign of a quantity."""
    if a.op not in RELATIONS or b.op not in RELATIONS:
        if a.op in RELATIONS or b.op in RELATIONS:
            return False
        gap = sympy.cancel(sympy.expand(expression(a) - expression(b)))
        return bool((sympy.simplify(gap) if _roots(gap) else gap) == 0)
    if a.op != b.op:
        return False
    one, other = _difference(a), _difference(b)
    tops = sympy.numer(one), sympy.numer(other)
    is_inequality = a.op in ("lt", "le")
    if is_inequality and (factor := _factor_between(one, other)) is not None:
        return bool(factor > 0)
    if _factor_between(*tops) is None:
        if _factor_between(*map(_squared, tops)) is None:
            return False
        if all(map(_roots, tops)):
            raise UndecidedError
    if is_inequality:
        raise UndecidedError
    return True


def rearranged(equation: Node, chance: random.Random) -> str:
    """With a term moved, expanded on one side, cleared of denominators, or solved for a letter; perhaps scaled too."""
    left, right = (expression(side, opaque=True) for side in equation.children)
    top = sympy.expand(sympy.numer(_difference(equation, opaque=True)))
    terms = list(sympy.Add.make_args(top))
    moved = chance.choice(sympy.Add.make_args(left))
    some = sympy.Add(*chance.sample(terms, max(1, len(terms) // 2)))
    ways = [(left - moved, right - moved), (sympy.expand(left - right), sympy.S.Zero), (some, some - top)]
    letter = chance.choice(sorted(top.free_symbols, key=str))
    slope, rest = top.coeff(letter), top.coeff(letter, 0)
    if sympy.expand(slope * letter + rest - top) == 0 and not (slope + rest).has(letter) and rest != 0:
        shared = sympy.gcd(slope, rest)
        ways += [(letter, sympy.together(-rest / slope))] * 2 if shared.is_number else []
    scale = chance.choice([1, 1, 1, 2, -1, 3, sympy.Rational(1, 2)])
    # Side by side, a letter before a bracket could be a function, and two segments one figure.
    sign = "dot" if any(len(str(symbol)) > 1 for symbol in top.free_symbols) else None
    return "=".join(sympy.latex(scale * side, mul_symbol=sign) for side in chance.choice(ways))
