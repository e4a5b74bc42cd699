"""At which level does a pattern match a formula? A backtracking search, shared by the pair functions and the index.

Each step of the pattern chooses a node below the one that its parent chose, or, if it stands for an expression in a
sum or product, a set of the operands that are still free. Of all matches the search finds the one that keeps the
most letters, and it stops as soon as one keeps all that the formula has.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulas.matching.nodes import MUL, NEG, SEG, helper, kernel, mix
from formulas.matching.packing import IS_SYMBOL, Nodes
from formulas.matching.pattern import (
    FIXED,
    GROUPS,
    NUMBER,
    PARTIAL,
    RIGID,
    SIGN_TO_VARIABLE,
    SIGN_TO_WILDCARD,
    TAKES_VARIABLE,
    TAKES_WILDCARD,
    VARIABLE,
    WILDCARD,
    Pattern,
)
from formulas.matching.sfe import Level

INSTANCE, STRUCTURE, RENAMED, EXACT = map(int, (Level.INSTANCE, Level.STRUCTURE, Level.RENAMED, Level.EXACT))

# What a variable earns for becoming itself, m₁ or m′ for m, and M or an expression that holds m.
SAME_SYMBOL, SAME_BASE, SAME_LETTER = 1.0, 0.9, 0.8
# One search tries at most this many choices, plus the square of the pattern's length. It then keeps the best so far.
MAX_CHOICES = 20_000

FREE = -1
_ALL = -1
_EPSILON = 1e-9

# A node to try as the root of a match, and the levels that its signature allows.
CANDIDATE = np.dtype([("node", np.int32), ("weakest", np.int16), ("strongest", np.int16)], align=True)
HIT = np.dtype([("formula", np.int32), ("letters", np.float32), ("level", np.int8), ("contained", np.bool_)], True)
_STATE = np.dtype(
    [
        ("choice", np.int64),  # a node, or a bit for each free operand taken
        ("image", np.int64),  # the operator whose operands the children choose from
        ("value", np.int64),  # the hash of what a variable bound
        ("lost", np.float64),  # the credit for letters that the steps before have missed
    ],
    align=True,
)


class Search(NamedTuple):
    pattern: Nodes
    steps: Nodes
    nodes: Nodes
    state: Nodes
    owners: NDArray[np.int32]  # for each node from the root of the match on, the step that took it
    best_owners: NDArray[np.int32]  # the same for the best match, counted from the start of the formula


def find_matches(
    pattern: Pattern,
    nodes: Nodes,
    starts: NDArray[np.int64],
    candidates: Nodes,
    longest: int,
    owners: NDArray[np.int32],
) -> Nodes:
    """The best match in each formula that has one. `owners`, unless empty, is told which step took which node."""
    hits = np.empty(min(len(candidates), len(starts)), HIT)
    state = np.empty(len(pattern.steps) + 1, _STATE)
    scratch = np.empty(longest, np.int32)
    return hits[: _find_matches(pattern.nodes, pattern.steps, nodes, state, scratch, owners, starts, candidates, hits)]


@kernel
def _find_matches(
    pattern: Nodes,
    steps: Nodes,
    nodes: Nodes,
    state: Nodes,
    owners: NDArray[np.int32],
    best_owners: NDArray[np.int32],
    starts: NDArray[np.int64],
    candidates: Nodes,
    hits: Nodes,
) -> int:
    search = Search(pattern, steps, nodes, state, owners, best_owners)
    variables = 0
    for step in range(len(steps)):
        variables += steps[step].role == VARIABLE and steps[step].first == step
    found = formula = best_rank = 0
    best_credit = 0.0
    for index in range(len(candidates)):
        candidate = candidates[index]
        while starts[formula + 1] <= candidate.node:
            formula += 1
            best_rank = 0
        # Matches rank by level, then whole before contained, then by letters.
        for rank in range(2 * candidate.strongest + 1, max(2 * candidate.weakest, best_rank) - 1, -1):
            level, whole = rank >> 1, rank & 1 == 1
            if whole and candidate.node != starts[formula]:
                continue
            credit = _search(
                search, candidate.node, starts[formula], level, whole, best_credit if rank == best_rank else -1.0
            )
            if credit >= 0:
                found += best_rank == 0
                best_rank, best_credit = rank, credit
                hit = hits[found - 1]
                hit.formula, hit.level, hit.contained = formula, level, not whole
                hit.letters = credit / variables if variables else 1.0
                break
    return found


@helper
def _search(search: Search, root: int, start: int, level: int, whole: bool, to_beat: float) -> float:
    """The credit for letters of the best match at this root, or -1 if none earns more than `to_beat`."""
    steps, state = search.steps, search.state
    if not _fits(search, 0, root, level, whole):
        return -1.0
    present = search.nodes[root].letters
    possible = 0.0
    for step in range(len(steps)):
        if steps[step].first == step:
            possible += _possible(search, step, present)
    for offset in range(search.nodes[root].size):
        search.owners[offset] = FREE
    best = -1.0
    step = 0
    state[0].choice, state[0].lost = _ALL - 1, 0.0
    for _ in range(MAX_CHOICES + len(steps) ** 2):
        if step < 0 or possible <= to_beat + _EPSILON:
            break
        if step == len(steps):
            best = to_beat = max(possible - state[step].lost, 0.0)
            _record(search, root, start)
            step -= 1
            continue
        if steps[step].flags & GROUPS and _is_open(steps[step], level):
            credit = _choose_group(search, step, root, level, whole)
        else:
            credit = _choose_node(search, step, root, level, whole)
        if credit == _EXHAUSTED:
            step -= 1
        elif credit != _REFUSED:
            lost = state[step].lost + max(_possible(search, step, present) - credit, 0.0) / steps[step].count
            if possible - lost > to_beat + _EPSILON:
                step += 1
                state[step].choice, state[step].lost = _ALL - 1, lost
    return best


_EXHAUSTED, _REFUSED = -2.0, -1.0


@helper
def _possible(search: Search, step: int, present: int) -> float:
    at = search.steps[step]
    return SAME_SYMBOL if at.role == VARIABLE and _base(search.pattern, at.node).letters & present else 0.0


@helper
def _is_open(step: Any, level: int) -> bool:
    """Whether the step stands for any expression."""
    return bool(step.role == WILDCARD or (step.role == VARIABLE and level == INSTANCE))


@helper
def _record(search: Search, root: int, start: int) -> None:
    for at in range(len(search.best_owners)):
        offset = start + at - root
        search.best_owners[at] = search.owners[offset] if 0 <= offset < search.nodes[root].size else FREE


@helper
def _fits(search: Search, step: int, at: int, level: int, whole: bool) -> bool:
    """Whether a node can be a step's image, judged without its operands and without the bindings so far."""
    plan, node = search.steps[step], search.nodes[at]
    wanted = search.pattern[plan.node]
    if _is_open(plan, level):
        return True
    if plan.flags & RIGID and level != INSTANCE:
        if node.shape != wanted.shape or (level == EXACT and node.exact != wanted.exact):
            return False
    if plan.role == VARIABLE:
        return bool(node.flags & IS_SYMBOL)
    if node.label != wanted.label:
        return False
    if plan.role == NUMBER:
        return bool(level == STRUCTURE or node.exact == wanted.exact)
    stretches = TAKES_WILDCARD | TAKES_VARIABLE * (level == INSTANCE) | PARTIAL * (not whole)
    return bool(node.arity >= wanted.arity if plan.flags & stretches else node.arity == wanted.arity)


@helper
def _choose_node(search: Search, step: int, root: int, level: int, whole: bool) -> float:
    """Move a step on to its next node, and return its credit."""
    plan, state, nodes = search.steps[step], search.state[step], search.nodes
    at = state.choice
    if at >= 0:
        search.owners[at - root] = FREE
        if step == 0 or plan.position >= 0:
            return _EXHAUSTED
    if step == 0:
        at = root
    else:
        parent = search.state[plan.parent].image
        end = parent + nodes[parent].size
        at = parent + 1 if at < 0 else at + nodes[at].size
        for _ in range(plan.position):
            at += nodes[at].size
        while at < end and search.owners[at - root] != FREE:
            at += nodes[at].size
        if at == end:
            return _EXHAUSTED
    state.choice = at
    search.owners[at - root] = step
    signs = SIGN_TO_WILDCARD | SIGN_TO_VARIABLE * (level == INSTANCE)
    if plan.flags & signs and nodes[at].label == NEG and nodes[at + 1].label == MUL:
        at += 1
    state.image = at
    if not _fits(search, step, at, level, whole):
        return _REFUSED
    if plan.role == FIXED or plan.role == NUMBER:
        return 0.0
    return _bind(search, step, level, at, nodes[at].exact, nodes[at].letters)


@helper
def _choose_group(search: Search, step: int, root: int, level: int, whole: bool) -> float:
    """Move a step on to its next set of operands, smallest sets first, and return its credit."""
    plan, state, nodes, owners = search.steps[step], search.state[step], search.nodes, search.owners
    parent = search.state[plan.parent].image
    end = parent + nodes[parent].size
    free = 0
    at = parent + 1
    while at < end:
        if owners[at - root] == step:
            owners[at - root] = FREE
        free += owners[at - root] == FREE
        at += nodes[at].size
    if plan.later == 0 and (whole or not search.steps[plan.parent].flags & PARTIAL):
        state.choice = 0 if state.choice == _ALL else _ALL
    else:
        state.choice = _next_subset(state.choice, min(free, 62), free - plan.later)
    if state.choice == 0:
        return _EXHAUSTED
    chosen = state.choice
    taken = hashes = letters = last = 0
    at = parent + 1
    while at < end:
        if owners[at - root] == FREE:
            if chosen & 1:
                owners[at - root] = step
                taken, last = taken + 1, at
                hashes += mix(0, nodes[at].exact)
                letters |= nodes[at].letters
            chosen >>= 1
        at += nodes[at].size
    if taken == 1:
        return _bind(search, step, level, last, nodes[last].exact, letters)
    return _bind(search, step, level, parent, mix(nodes[parent].label, hashes), letters)


@helper
def _next_subset(subset: int, width: int, largest: int) -> int:
    """The next set of `width` bits by size and then by value (Gosper's hack), or 0 after the last."""
    if subset < 0:
        return 1
    lowest = subset & -subset
    raised = subset + lowest
    following = raised | ((raised ^ subset) >> 2) // lowest
    if following < 1 << width:
        return following
    size = 1
    while subset:
        subset &= subset - 1
        size += 1
    return (1 << size) - 1 if size <= min(width, largest) else 0


@helper
def _bind(search: Search, step: int, level: int, at: int, value: int, letters: int) -> float:
    """Bind a variable or wildcard to the expression with this hash, which is the node `at` or a part of it."""
    plan, state = search.steps[step], search.state
    state[step].value = value
    if plan.role == WILDCARD or level != STRUCTURE:
        if state[plan.first].value != value:
            return _REFUSED
        if plan.role == WILDCARD:
            return 0.0
    if level == RENAMED and plan.first == step:
        for earlier in range(step):
            if search.steps[earlier].role == VARIABLE and state[earlier].value == value:
                return _REFUSED
    if search.pattern[plan.node].exact == value:
        return SAME_SYMBOL
    wanted = _base(search.pattern, plan.node)
    if search.nodes[at].flags & IS_SYMBOL:
        base = _base(search.nodes, at)
        if base.exact == wanted.exact:
            return SAME_BASE
        letters = base.letters
    return SAME_LETTER if wanted.letters & letters else 0.0


@helper
def _base(nodes: Nodes, at: int) -> Any:
    """The letter or segment that a symbol decorates."""
    while nodes[at].arity and nodes[at].label != SEG:
        at += 1
    return nodes[at]
