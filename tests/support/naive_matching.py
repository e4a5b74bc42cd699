"""Matching and similarity straight from their definitions, on trees: no arrays, no hashes, no pruning."""

from collections import Counter
from itertools import permutations, product

from formulas.matching.chains import implied_relations
from formulas.matching.sfe import Level, is_symbol
from formulas.tree import FLAT, UNORDERED, branch


def holds_wildcard(node):
    return any(part.op == "wild" for part in node.walk())


def variables_of(pattern):
    """The ids of the nodes that act as one variable."""
    sequences = {n.children[0] for n in pattern.walk() if n.op == "sub" and n.children[1].op == "add"}
    functions = {n.children[0] for n in pattern.walk() if n.op == "apply"}

    def is_telling(node):
        return bool(node.children) and (
            node.name == "vec"
            or holds_wildcard(node)
            or (node.op == "prime" and node in functions)
            or (node.op == "sub" and node.children[0] in sequences)
            or is_telling(node.children[0])
        )

    def find(node):
        if is_symbol(node) and not is_telling(node):
            return [node]
        return [variable for child in node.children for variable in find(child)]

    return {id(node): node for node in find(pattern)}


def base(symbol):
    return symbol if symbol.op in ("var", "seg") else base(symbol.children[0])


def letters(node):
    if node.op in ("var", "seg"):
        return {node.name.lower() or "segment"}
    return {letter for child in node.children for letter in letters(child)}


def credit(variable, node):
    if variable == node:
        return 1.0
    if is_symbol(node) and base(node) == base(variable):
        return 0.9
    return 0.8 * bool(letters(base(variable)) & letters(base(node) if is_symbol(node) else node))


class Matcher:
    """Yields every match as its bindings and its credit for letters."""

    def __init__(self, pattern, level):
        self.pattern, self.level = pattern, level
        self.variables = variables_of(pattern)
        self.counts = Counter([*self.variables.values(), *(n for n in pattern.walk() if n.op == "wild" and n.name)])

    def is_open(self, part):
        return part.op == "wild" or (self.level == Level.INSTANCE and id(part) in self.variables)

    def is_lone(self, part):
        return self.is_open(part) and self.counts[part] <= 1

    def bind(self, part, value, earned, bound):
        if part.op == "wild":
            if not part.name or bound.get(part, value) == value:
                yield bound | {part: value}, 0.0
            return
        others = [node for key, node in bound.items() if key != part and key.op != "wild"]
        if {
            Level.EXACT: part == value,
            Level.RENAMED: bound.get(part, value) == value and value not in others,
            Level.STRUCTURE: True,
            Level.INSTANCE: bound.get(part, value) == value,
        }[self.level]:
            yield bound | {part: value}, earned / self.counts[part]

    def node(self, part, node, bound, top=False, partial=False):
        if part.op == "wild" or id(part) in self.variables:
            if self.is_open(part) or is_symbol(node):
                yield from self.bind(part, node, part.op != "wild" and credit(part, node), bound)
            return
        if part.op == "mul" and node.op == "neg" and not top and any(map(self.is_lone, part.children)):
            node = node.children[0]
        if part.op != node.op or (part.name != node.name and (part.op, self.level) != ("num", Level.STRUCTURE)):
            return
        if part is self.pattern and part.op == "neg" and part.children[0].op == "mul":
            yield from self.node(part.children[0], node.children[0], bound, top, partial)
            return
        for groups in self.deals(part, node, partial and part.op != "set"):
            yield from self.operands(part, list(zip(part.children, groups, strict=True)), bound)

    def deals(self, part, node, partial):
        """Every way to deal the node's operands out to the pattern's."""
        wanted, operands = len(part.children), node.children
        if part.op in FLAT - {"eq"} and any(map(self.is_open, part.children)):
            for takers in product(range(wanted + partial), repeat=len(operands)):
                groups = [[o for o, taker in zip(operands, takers, strict=True) if taker == i] for i in range(wanted)]
                if all(len(g) == 1 or (g and self.is_open(c)) for c, g in zip(part.children, groups, strict=True)):
                    yield groups
        elif len(operands) == wanted or (partial and part.op in UNORDERED):
            for order in permutations(operands, wanted) if part.op in UNORDERED else [operands]:
                yield [[operand] for operand in order]

    def operands(self, parent, pairs, bound):
        if not pairs:
            yield bound, 0.0
            return
        part, group = pairs[0]
        if len(group) == 1:
            ways = self.node(part, group[0], bound)
        else:
            best = part.op != "wild" and max(credit(part, node) for node in group)
            ways = self.bind(part, branch(parent.op, group), best if self.is_lone(part) else min(best, 0.8), bound)
        for after, earned in ways:
            for final, more in self.operands(parent, pairs[1:], after):
                yield final, earned + more


def match(pattern, tree):
    """The level, whether it is contained, and the share of letters kept; or None."""
    implied = [relation for node in tree.walk() if node.op == "chain" for relation in implied_relations(node)]
    parts = [node for root in (tree, *implied) for node in root.walk()]
    for level in (Level.EXACT, Level.RENAMED, Level.STRUCTURE, Level.INSTANCE):
        matcher = Matcher(pattern, level)
        variables = len(set(matcher.variables.values()))
        for contained, roots in ((False, [tree]), (True, parts)):
            earned = [got for root in roots for _, got in matcher.node(pattern, root, {}, True, contained)]
            if earned:
                return level, contained, max(earned) / variables if variables else 1.0
    return None


def kind(node):
    return "var" if is_symbol(node) else label(node)


def label(node):
    return node.op if node.op in ("var", "num", "wild") else (node.op, node.name)


def places(node):
    return [(None if node.op in UNORDERED else index, child) for index, child in enumerate(node.children)]


def pieces(node, parent=None, grandparent=None):
    """Each node with its name, edge, path and placed subtree."""
    edge = ("edge", parent, kind(node))
    yield node, [("name", node.name or node.op), edge, (grandparent, edge), ("placed", parent, node.key)]
    for place, child in places(node):
        yield from pieces(child, (label(node), place), parent)


class Scorer:
    """The default score, with one common subtree."""

    def __init__(self, query, scoring):
        self.query, self.scoring, self.variables = query, scoring, variables_of(query)
        self.counts = Counter([*self.variables.values(), *(n for n in query.walk() if n.op == "wild" and n.name)])
        exponents = [n.children[1] for n in query.walk() if n.op == "pow"]
        unwritten = [e for e in exponents if e.key in ("neg(num:1)", "pow(num:2 neg(num:1))")]
        self.unwritten = {id(node) for exponent in unwritten for node in exponent.walk()}
        self.parts = list(self.walk(query))
        self.leaves = [part for part in self.parts if not self.operands(part)]

    def weight(self, part):
        if part.op in ("fn", "const"):
            return self.scoring.named_weight
        return self.scoring.unwritten_weight if id(part) in self.unwritten else self.scoring.leaf_weight

    def operands(self, part):
        def turn(placed):
            child = placed[1]
            role = 3 if child.op == "wild" else 2 if id(child) in self.variables else child.op == "num"
            return role, -len(list(child.walk())), -self.counts.get(child, child.op == "wild")

        return [] if id(part) in self.variables else sorted(places(part), key=turn)

    def walk(self, part):
        yield part
        for _, child in self.operands(part):
            yield from self.walk(child)

    def common(self, part, node, path=()):
        """The weight and identical leaves of the common subtree here, and its pairs of leaves."""
        if not self.operands(part):
            fits = part.op == "wild" or kind(part) == kind(node)
            return (self.weight(part), int(part == node), [(part, node, (path, kind(part)))]) if fits else (0, 0, [])
        if (label(part), is_symbol(part)) != (label(node), is_symbol(node)):
            return 0, 0, []
        free, weight, same, pairs = places(node), 0, 0, []
        for place, operand in self.operands(part):
            below = (path, label(part), is_symbol(part), place)
            found = [(self.common(operand, child, below), at) for at, (p, child) in enumerate(free) if p == place]
            best, at = max(found, key=lambda option: option[0][:2], default=((0, 0, []), 0))
            if best[0]:
                del free[at]
                weight, same, pairs = weight + best[0], same + best[1], pairs + best[2]
        return weight and weight + self.weight(part), same, pairs

    def mark_and_cross(self, pairs):
        symbols = list(dict.fromkeys(self.leaves))
        symbols.sort(key=self.leaves.count, reverse=True)
        pairs = sorted(pairs, key=lambda pair: symbols.index(pair[0]))
        crossed, total = set(), 0.0
        for symbol in symbols:
            own = [(leaf, path) for leaf, _, path in pairs if leaf == symbol]
            if symbol.key == "wild":
                total += sum(self.weight(leaf) for leaf, _ in own)
                continue
            best, choice = 0.0, None
            for other in dict.fromkeys(node for _, node, _ in pairs if node not in crossed or symbol.op == "wild"):
                paths = Counter(path for _, node, path in pairs if node == other)
                earned = 0.0
                for leaf, path in own:
                    earned += self.weight(leaf) * (paths[path] > 0)
                    paths[path] -= 1
                earned *= 1.0 if other == symbol or symbol.op == "wild" else self.scoring.renamed
                if earned > best or (earned == best > 0 and choice in symbols):
                    best, choice = earned, other
            total += best
            crossed |= set() if symbol.op == "wild" else {choice}
        return total

    def shared(self, tree):
        wanted = [
            (self.weight(node) * self.scoring.gram_weights[index], piece)
            for node, own in pieces(self.query)
            for index, piece in enumerate(own[:3] if holds_wildcard(node) else own)
            if node.op != "wild" or node is self.query
        ]
        left = Counter(piece for _, own in pieces(tree) for piece in own)
        found = 0
        for weight, piece in sorted(wanted, key=lambda entry: -entry[0]):
            found += weight * (left[piece] > 0)
            left[piece] -= 1
        return found / sum(weight for weight, _ in wanted)

    def __call__(self, tree):
        score = self.shared(tree)
        if len(self.parts) > 1:
            options = [self.common(part, node) for part in self.parts if self.operands(part) for node in tree.walk()]
            weight, _, pairs = max(options, key=lambda option: option[:2])
            structure = weight / sum(map(self.weight, self.parts))
            symbols = 1 / (1 + (1 - self.mark_and_cross(pairs) / sum(map(self.weight, self.leaves))) ** 2)
            trees = 2 * structure * symbols / (structure + symbols)
            score = self.scoring.gram_share * score + (1 - self.scoring.gram_share) * trees
        own, leaves = (sum(not node.children for node in root.walk()) for root in (self.query, tree))
        return score * float(self.scoring.length(leaves, own))
