"""Content MathML to LaTeX, by the operators of MathML 3, chapter 4. Strict markup names them in <csymbol>."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from formulas.notation.symbols import FUNCTIONS

# How tightly written maths holds together.
LOGIC, RELATION, SUM, PRODUCT, POWER, ATOM = range(6)
Written = tuple[str, int]

_INFIX = {
    LOGIC: r"and:\land or:\lor xor:\oplus implies:\Rightarrow equivalent:\equiv",
    RELATION: r"""eq:= neq:\ne lt:< gt:> leq:\le geq:\ge approx:\approx in:\in notin:\notin subset:\subseteq
        prsubset:\subset notsubset:\nsubseteq notprsubset:\not\subset tendsto:\to factorof:\mid""",
    SUM: r"plus:+ minus:- union:\cup setdiff:\setminus rem:\bmod",
    PRODUCT: r"""times:\cdot scalarproduct:\cdot vectorproduct:\times cartesianproduct:\times outerproduct:\otimes
        intersect:\cap compose:\circ""",
}
_OPERATORS = {
    name: (sign, level) for level, rows in _INFIX.items() for name, sign in (row.split(":") for row in rows.split())
}
# Each template with how tightly its first operand must hold together, and how tightly the result does.
_TEMPLATES = {
    "divide": (r"\frac{{{0}}}{{{1}}}", LOGIC, POWER),
    "quotient": (r"\lfloor\frac{{{0}}}{{{1}}}\rfloor ", LOGIC, ATOM),
    "power": ("{0}^{{{1}}}", ATOM, POWER),
    "exp": ("e^{{{0}}}", LOGIC, POWER),
    "abs": (r"\left|{0}\right|", LOGIC, ATOM),
    "card": (r"\left|{0}\right|", LOGIC, ATOM),
    "floor": (r"\lfloor {0}\rfloor ", LOGIC, ATOM),
    "ceiling": (r"\lceil {0}\rceil ", LOGIC, ATOM),
    "factorial": ("{0}!", ATOM, POWER),
    "conjugate": (r"\overline{{{0}}}", LOGIC, ATOM),
    "transpose": ("{0}^{{T}}", ATOM, POWER),
    "inverse": ("{0}^{{-1}}", ATOM, ATOM),
    "not": (r"\neg {0}", ATOM, POWER),
    "unary_minus": ("-{0}", PRODUCT, SUM),
    "grad": (r"\nabla {0}", POWER, PRODUCT),
    "divergence": (r"\nabla\cdot {0}", POWER, PRODUCT),
    "curl": (r"\nabla\times {0}", POWER, PRODUCT),
    "laplacian": (r"\nabla^2 {0}", POWER, PRODUCT),
    "selector": ("{0}_{{{all}}}", ATOM, ATOM),
    # LaTeXML keeps scripts whose meaning it does not know.
    "subscript": ("{0}_{{{1}}}", ATOM, ATOM),
    "superscript": ("{0}^{{{1}}}", ATOM, POWER),
}
_BINDERS = {"sum": r"\sum", "product": r"\prod", "int": r"\int", "limit": r"\lim"}
_FUNCTIONS = {"determinant": "det", "real": "Re", "imaginary": "Im"}
_CONSTANTS = {"pi": r"\pi ", "exponentiale": "e", "imaginaryi": "i", "infinity": r"\infty ", "eulergamma": r"\gamma "}
_CONSTANTS |= {"emptyset": r"\varnothing ", "reals": "ℝ", "integers": "ℤ", "rationals": "ℚ", "naturalnumbers": "ℕ"}
_CONSTANTS |= {"complexes": "ℂ", "true": r"\mathrm{true}", "false": r"\mathrm{false}"}
_CLOSURES = {"closed": "[{}]", "open": "({})", "open-closed": "({}]", "closed-open": "[{})"}
_NUMBERS = {"rational": (r"\frac{{{}}}{{{}}}", POWER), "e-notation": (r"{}\times10^{{{}}}", PRODUCT)}
_NUMBERS |= {"complex-cartesian": ("{}+{}i", SUM)}
_QUALIFIERS = ("bvar", "lowlimit", "uplimit", "degree", "logbase", "condition", "domainofapplication")

CONTENT_TAGS = {"apply", "reln", "bind", "ci", "cn", "csymbol", "set", "list", "vector", "interval", "matrix"}
CONTENT_TAGS |= {"piecewise", "lambda", *_CONSTANTS}


class ContentWriter:
    """`presentation` writes the markup or the text within a token."""

    def __init__(self, presentation: Callable[[Element], str]) -> None:
        self._presentation = presentation

    def text(self, element: Element, floor: int = LOGIC) -> str:
        latex, level = self._write(element)
        return latex if level >= floor else rf"\left({latex}\right)"

    def _joined(self, elements: Element | list[Element], separator: str = ",", floor: int = LOGIC) -> str:
        return separator.join(self.text(element, floor) for element in elements)

    def _write(self, element: Element) -> Written:
        name = _name(element)
        match element.tag:
            case "apply" | "reln" | "bind" if len(element):
                return self._applied(element[0], element[1:])
            case "cn":
                parts = (element.text or "").split()
                if len(parts) == 2 and (number := _NUMBERS.get(element.get("type", ""))):
                    return number[0].format(*parts), number[1]
                latex = self._presentation(element)
                return latex, SUM if latex.startswith("-") else ATOM
            case "ci" if element.get("type") == "vector":
                return rf"\vec{{{self._presentation(element)}}}", ATOM
            case "set" if (condition := element.find("condition")) is not None:
                return rf"\{{{self._joined(element.findall('bvar'))}\mid {self.text(condition)}\}}", ATOM
            case "set":
                return rf"\{{{self._joined(element)}\}}", ATOM
            case "list" | "vector" | "interval":
                closure = element.get("closure", "closed" if name == "interval" else "open")
                return _CLOSURES.get(closure, "({})").format(self._joined(element)), ATOM
            case "matrix" | "piecewise":
                kind = "pmatrix" if name == "matrix" else "cases"
                rows = r"\\ ".join(self._joined(row, "&") for row in element)
                return rf"\begin{{{kind}}}{rows}\end{{{kind}}}", ATOM
            case "lambda" if len(element):
                return rf"{self._joined(element.findall('bvar'))}\mapsto {self.text(element[-1])}", LOGIC
            case tag if tag in _QUALIFIERS or tag == "semantics":
                return self._write(element[0]) if len(element) else ("", ATOM)
        return _CONSTANTS.get(name) or self._presentation(element), ATOM

    def _applied(self, head: Element, rest: list[Element]) -> Written:
        name = _name(head)
        operands = [element for element in rest if element.tag not in _QUALIFIERS]
        given = {element.tag: element for element in rest if element.tag in _QUALIFIERS}
        if name == "minus" and len(operands) == 1:
            name = "unary_minus"
        if name in _OPERATORS and operands:
            sign, level = _OPERATORS[name]
            is_flat = name in ("plus", "times")
            first = self.text(operands[0], level if level > RELATION else level + 1)
            others = [self.text(operand, level if is_flat else level + 1) for operand in operands[1:]]
            return f"{sign} ".join([first, *others]).replace("+ -", "-"), level
        if name in _TEMPLATES and operands:
            template, floor, level = _TEMPLATES[name]
            others = [self.text(operand) for operand in operands[1:]]
            return template.format(self.text(operands[0], floor), *others, "", all=" ".join(others)), level
        if name == "root" and operands:
            degree = [given["degree"]] if "degree" in given else operands[1:]
            index = self._joined(degree)
            return rf"\sqrt{f'[{index}]' if index not in ('', '2') else ''}{{{self.text(operands[0])}}}", POWER
        if name in ("diff", "partialdiff") and operands:
            return self._derivative(name, operands[-1], [element for element in rest if element.tag == "bvar"])
        if name in _BINDERS and operands:
            return self._bound(name, operands, given)
        if name in ("forall", "exists") and operands:
            return rf"\{name} {self._joined(rest[-2:-1])}:{self.text(operands[-1])}", LOGIC
        if head.tag in CONTENT_TAGS - {"csymbol"}:
            function = self.text(head, ATOM)
        else:
            name = _FUNCTIONS.get(name, name)
            function = f"\\{name}" if name in FUNCTIONS - {"lcm"} else rf"\operatorname{{{name}}}"
        if "logbase" in given:
            function += f"_{{{self.text(given['logbase'])}}}"
        return rf"{function}\left({self._joined(operands)}\right)", POWER

    def _derivative(self, name: str, function: Element, variables: list[Element]) -> Written:
        if not variables:
            return self.text(function, ATOM) + "'", ATOM
        sign = r"\mathrm{d}" if name == "diff" else r"\partial "
        orders = [self._joined(variable.findall("degree")) or "1" for variable in variables]
        letters = [self._joined([part for part in variable if part.tag != "degree"]) for variable in variables]
        total = str(sum(map(int, orders))) if all(o.isdecimal() and len(o) < 4 for o in orders) else "+".join(orders)
        below = "".join(f"{sign}{letter}{_raised(order)}" for letter, order in zip(letters, orders, strict=True))
        return rf"\frac{{{sign}{_raised(total)}{self.text(function, ATOM)}}}{{{below}}}", POWER

    def _bound(self, name: str, operands: list[Element], given: dict[str, Element]) -> Written:
        texts = {tag: self.text(element) for tag, element in given.items()}
        variable, below, above = (texts.get(tag, "") for tag in ("bvar", "lowlimit", "uplimit"))
        if len(operands) > 1 and operands[0].tag == "interval" and len(operands[0]) == 2:
            below, above = map(self.text, operands[0])
        if below and variable and name != "int":
            below = variable + (r"\to " if name == "limit" else "=") + below
        below = below or texts.get("condition") or texts.get("domainofapplication") or ""
        scripts = (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")
        differential = rf"\,\mathrm{{d}}{variable}" if name == "int" and variable else ""
        return f"{_BINDERS[name]}{scripts} {self.text(operands[-1], PRODUCT)}{differential}", SUM


def _name(element: Element) -> str:
    return "".join(filter(str.isidentifier, (element.text or "").strip())) if element.tag == "csymbol" else element.tag


def _raised(order: str) -> str:
    return "" if order == "1" else f"^{{{order}}}"
