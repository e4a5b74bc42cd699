"""Words a hit's evidence for a teacher. Formulas in a reason stand between dollar signs."""

from collections.abc import Callable

from sparql.findings import TERM_KINDS, Finding
from sparql.requests import FAINT_SCORE

TERMS_QUOTED = 5

_PHRASES = {
    "name": ("提到{concept}", "names {concept}"),
    "narrower": ("提到{terms}，属于{concept}", "names {terms}, which comes under {concept}"),
    "context": ("语境符合{concept}：{terms}", "the context fits {concept}: {terms}"),
    "faint": ("只是用词与{concept}沾边：{terms}", "only a few words point to {concept}: {terms}"),
    "word": ("含有{terms}", "has the words {terms}"),
    "confirmed": ("已由用户标为{concept}", "tagged as {concept} by a user"),
    "akin": ("与其他{concept}的题目用词相近", "worded like other problems on {concept}"),
    "doubtful": (
        "有形似{concept}的式子，但语境不足以确认：${latex}$",
        "has a look-alike of {concept}, with too little context to be sure: ${latex}$",
    ),
    "concept narrower": ("用到{concept}之下的公式：${latex}$", "uses a formula that comes under {concept}: ${latex}$"),
    "concept exact": ("用到{concept}：${latex}$", "uses {concept}: ${latex}$"),
    "concept renamed": ("用到{concept}，字母不同：${latex}$", "uses {concept} with other letters: ${latex}$"),
    "concept structure": ("有与{concept}同结构的式子：${latex}$", "has a formula shaped like {concept}: ${latex}$"),
    "concept instance": ("代入使用{concept}：${latex}$", "applies {concept} to its own quantities: ${latex}$"),
    "concept rearranged": ("用到{concept}的变形式：${latex}$", "uses {concept}, rearranged: ${latex}$"),
    "concept family": ("有{concept}这一类的方程：${latex}$", "has an equation of the type of {concept}: ${latex}$"),
    "exact": ("含有这个公式：${latex}$", "has the formula: ${latex}$"),
    "rearranged": ("含有这个公式的变形式：${latex}$", "has a rearrangement of the formula: ${latex}$"),
    "family": ("含有同一类的方程：${latex}$", "has an equation of the same family: ${latex}$"),
    "renamed": ("含有这个公式，字母不同：${latex}$", "has the formula with other letters: ${latex}$"),
    "structure": ("含有同结构的式子：${latex}$", "has a formula of the same shape: ${latex}$"),
    "instance": ("含有这个公式的实例：${latex}$", "has an instance of the formula: ${latex}$"),
    "none": ("含有相似的式子：${latex}$", "has a similar formula: ${latex}$"),
}


def reasons_for(findings: list[Finding], name_of: Callable[[str], str], language: str) -> list[str]:
    column, comma = (0, "、") if language == "zh" else (1, ", ")
    reasons = []
    quoted: set[str] = set()
    for finding in findings:
        concept = name_of(finding.concept) if finding.concept else ""
        for phrase, terms in _phrases(finding, quoted):
            words = {"terms": comma.join(terms[:TERMS_QUOTED]), "latex": finding.hit and finding.hit.latex}
            reasons.append(_PHRASES[phrase][column].format(concept=concept, **words))
        if finding.hit:
            quoted.add(finding.hit.formula)
    return list(dict.fromkeys(reasons))


def _phrases(finding: Finding, quoted: set[str]) -> list[tuple[str, list[str]]]:
    """The keys of the phrases that word a finding, each with its terms. A formula is quoted once."""
    phrases: list[tuple[str, list[str]]] = [(kind, finding.terms[kind]) for kind in TERM_KINDS if kind in finding.terms]
    hit, is_faint = finding.hit, finding.score < FAINT_SCORE
    if hit and hit.formula not in quoted:
        use = "doubtful" if is_faint else f"concept {'narrower' if hit.narrower else hit.level}"
        phrases.insert(1 if "name" in finding.terms else 0, (use if finding.concept else hit.level, []))
    if finding.concept and finding.confirmed:
        phrases.insert(0, ("confirmed", []))
    if is_faint and [phrase for phrase, _ in phrases] == ["context"]:
        return [("faint", finding.terms["context"])]
    return phrases or ([("akin", [])] if finding.concept and not hit else [])
