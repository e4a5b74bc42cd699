"""Words a hit's evidence for a teacher. Formulas in a reason stand between dollar signs."""

from collections.abc import Callable
from typing import Any

from sparql.requests import FAINT_SCORE

TERM_KINDS = ("name", "narrower", "context", "word")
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
    "exact": ("含有这个公式：${latex}$", "has the formula: ${latex}$"),
    "renamed": ("含有这个公式，字母不同：${latex}$", "has the formula with other letters: ${latex}$"),
    "structure": ("含有同结构的式子：${latex}$", "has a formula of the same shape: ${latex}$"),
    "instance": ("含有这个公式的实例：${latex}$", "has an instance of the formula: ${latex}$"),
    "none": ("含有相似的式子：${latex}$", "has a similar formula: ${latex}$"),
}


def reasons_for(evidence: list[dict[str, Any]], name_of: Callable[[str], str], language: str) -> list[str]:
    column, comma = (0, "、") if language == "zh" else (1, ", ")
    reasons = []
    quoted = set()
    for part in evidence:
        concept = name_of(part["concept"]) if part["concept"] else ""
        keys = [kind for kind in TERM_KINDS if kind in part]
        if (hit := part.get("hit")) and hit["formula"] not in quoted:
            quoted.add(hit["formula"])
            level = "narrower" if hit["narrower"] else hit["level"]
            sure = f"concept {level}" if part["score"] >= FAINT_SCORE else "doubtful"
            keys.insert("name" in keys, sure if concept else hit["level"])
        if concept and part.get("confirmed"):
            keys.insert(0, "confirmed")
        is_faint = keys == ["context"] and part["score"] < FAINT_SCORE
        for key in keys or (["akin"] if concept and not hit else []):
            terms = comma.join(part[key][:TERMS_QUOTED]) if key in TERM_KINDS else ""
            reasons.append(
                _PHRASES["faint" if is_faint else key][column].format(
                    concept=concept, terms=terms, latex=hit and hit["latex"]
                )
            )
    return list(dict.fromkeys(reasons))
