"""Lists names that deserve a second look: those of several entries, and synonyms that may be siblings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from pyoxigraph import Literal, NamedNode

from kg.ontology.checks.findings import Finding
from kg.ontology.checks.scope import NAME_PROPERTIES, Scope
from kg.text.words import as_term
from kg.vocabulary import SKOS

# Two names that differ by the members of one of these groups name different things.
_CONTRASTS = [
    group.split()
    for group in (  # noqa: SIM905
        "内 外|正 负 反 逆|增 减|加 减 乘 除|单 双 满|串 并|凸 凹|奇 偶|大 小|上 下|左 右|高 低|强 弱|阴 阳|"
        "酸 碱|吸 放|横 纵|动 静|直 交|实 虚|充分 必要|平行 垂直|氧化 还原|正弦 余弦 正切|等差 等比|"
        "一次 二次|椭圆 双曲线 抛物线|"
        "inner outer|internal external|positive negative|increasing decreasing|series parallel|convex concave|"
        "odd even|maximum minimum|strong weak|acid base|direct inverse|static kinetic|horizontal vertical|"
        "sine cosine tangent|addition subtraction|multiplication division|oxidation reduction|injective surjective"
    ).split("|")
]
_NEGATIONS = ("非", "不", "无", "non ", "non", "in", "un", "ir")
_AND = re.compile("[与和及、]| and ")


def list_ambiguous_names(scope: Scope) -> Iterator[Finding]:
    owners: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for triple in scope.triples:
        if triple.predicate in NAME_PROPERTIES and isinstance(triple.object, Literal):
            owners[as_term(triple.object.value)][str(triple.subject).strip("<>")] = triple.object.value
    checked = {entry.value for entry in scope.entries}
    for names in owners.values():
        if len(names) > 1 and (own := next((owner for owner in names if owner in checked), None)):
            yield Finding("note", own, f"{names[own]} also names {', '.join(sorted(names.keys() - {own}))}")


def list_doubtful_synonyms(scope: Scope) -> Iterator[Finding]:
    for entry in scope.entries:
        preferred, synonyms = (list(map(as_term, scope.texts(entry, label))) for label in NAME_PROPERTIES)
        doubts = [*_contrasts(preferred + synonyms), *_halves(preferred, synonyms), *_parents(scope, entry)]
        yield from (Finding("note", entry.value, doubt) for doubt in dict.fromkeys(doubts))


def _contrasts(names: list[str]) -> Iterator[str]:
    for one, other in permutations(names, 2):
        if any(other == negation + one for negation in _NEGATIONS):
            yield f"{other} may be the opposite of {one}"
        elif one < other and any(_differ_by(one, other, group) for group in _CONTRASTS):
            yield f"{one} and {other} may be siblings"


def _differ_by(one: str, other: str, group: list[str]) -> bool:
    return any(word in one and one.replace(word, rival) == other for word, rival in permutations(group, 2))


def _halves(preferred: list[str], synonyms: list[str]) -> Iterator[str]:
    """An entry called "A and B" is not called A."""
    for name in preferred:
        if len(halves := _AND.split(name)) > 1:
            yield from (f"{half} may be only a part of {name}" for half in halves if half in synonyms)


def _parents(scope: Scope, entry: NamedNode) -> Iterator[str]:
    own = set(map(as_term, scope.texts(entry, *NAME_PROPERTIES)))
    for parent in scope.objects(entry, SKOS.broader):
        shared = own.intersection(map(as_term, scope.texts(parent, *NAME_PROPERTIES)))
        yield from (f"{name} also names the broader {str(parent).strip('<>')}" for name in sorted(shared))
