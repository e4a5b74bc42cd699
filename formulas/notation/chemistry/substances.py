r"""Is this chemistry? Outside \ce, F₁+F₂, PF₂ and W=Pt could all be spelled from elements, so it takes evidence."""

from collections import Counter

from formulas.notation.lexing.tokens import Token
from formulas.tree import Node

ELEMENTS = frozenset(
    """H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb
    Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg
    Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og
    """.split()  # noqa: SIM905
)
# Symbols that are seldom a product of two variables.
_TELLING = frozenset({"Na", "Cl", "Fe", "Cu", "Zn", "Al", "Ag", "Si", "Li", "He", "Hg", "Au", "Ni", "Ne"})
_TELLING_IN_COMPOUNDS = _TELLING | {"Mg", "Ca", "Ba", "Mn", "Br", "Pb", "Cr", "Se", "Ti", "Sn", "Co"}
_WELL_KNOWN = frozenset({"N2O", "K2O", "K2S", "CS2", "KOH", "HCN", "KSCN", "HCHO", "HCOOH"})
_GASES = frozenset({"H2", "O2", "N2", "O3"})
_UPRIGHT_ALONE = _GASES | {"I2", "Ca", "Br2"}
_SIMPLE_IONS = frozenset({"H+", "H-", "K+", "F-", "I-"})


def is_telling(parts: list[Node], font: str) -> bool:
    """Whether a substance is unlikely to be a product of variables or a run of points."""
    leaves = [node.name for part in parts for node in part.walk() if not node.children]
    elements = [name for name in leaves if name in ELEMENTS]
    text = "".join(leaves)
    if len(elements) < 2:
        upright = font in ("upright", "text")
        return not _TELLING.isdisjoint(elements) or (upright and text in _UPRIGHT_ALONE)
    if not _TELLING_IN_COMPOUNDS.isdisjoint(elements) or text in _WELL_KNOWN:
        return True
    counted = [part.children[0].name for part in parts if part.op == "atoms"]
    # An ellipse has only the foci F₁ and F₂.
    is_fluoride = len(elements) == 2 and text[1:] in ("F3", "F4", "F5", "F6")
    return is_fluoride or "H" in counted or ("O" in counted and elements[0] != "O" and text not in ("BO2", "PO2"))


def is_telling_ion(parts: list[Node], charge: str) -> bool:
    """Whether a charged substance is unlikely to be a variable with a raised sign."""
    first = parts[0].name
    return len(charge) > 1 or len(parts) > 1 or first in _TELLING_IN_COMPOUNDS or first + charge in _SIMPLE_IONS


def is_typed_gas(tokens: list[Token], node: Node) -> bool:
    """O2 or O₂ alone is oxygen, where O_2 is as often a circle's centre."""
    is_typed = len(tokens) <= 6 and tokens[1].kind == "sub" and tokens[1].start == tokens[-2].start
    return is_typed and "".join(part.name for part in node.walk()) in _GASES


def conserves_atoms(left: Node, right: Node) -> bool:
    """Whether different substances hold the same atoms. One element proves little: S₄=2S₂ speaks of sums."""
    atoms = _atoms(left)
    if atoms != _atoms(right) or "atoms(" not in left.key + right.key or (len(atoms) < 2 and "O" not in atoms):
        return False
    before, after = (
        {frozenset(_atoms(part).items()) for part in side.walk() if part.op == "species"} for side in (left, right)
    )
    return before.isdisjoint(after)


def _atoms(node: Node) -> Counter[str]:
    if node.name in ELEMENTS:
        return Counter([node.name])
    times = next((int(part.name) for part in node.children if part.name.isdecimal() and len(part.name) < 4), 1)
    inner = sum(map(_atoms, node.children), Counter[str]())
    return Counter({element: count * times for element, count in inner.items()})
