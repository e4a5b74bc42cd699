"""Mines synonyms from phrases such as 亦称 and "also called", and translations from brackets.

What follows a cue is easy to read; the risk lies in what it renames. In 有界的多面体也称为多胞形 that is not 多面体.
So the head must be a whole clause, or a term that the sentence has just introduced.
"""

import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from kg.ontology.builder.headings import aspect_of, language_of
from kg.ontology.builder.sentences import FORMULA
from kg.text.words import as_term

MAX_NAME = 60

_ADVERB = r"(?:有时候?|通常|常常|常|一般|往往|习惯上|以下|下文|后文|国内|因此|所以|故而?|可以|可|被)"
_CUE = re.compile(
    rf"{_ADVERB}*(?:(?:亦|又|也|还|或){_ADVERB}*(?:称之为|称为|称作|称做|称|叫做|叫作|叫|名为|译作|译为)|[又亦别]名"
    rf"|(?:也|或)?{_ADVERB}*(?:简|俗|旧|全|别)称(?:之为|为|作)?)[\s:：]*"
    r"|(?i:\b(?:(?:which |and )?(?:is|are) )?(?:(?:sometimes|often|commonly) )?(?:also|sometimes|often|commonly"
    r"|otherwise|formerly)"
    r"(?: (?:sometimes|often|commonly|simply|widely))? (?:called|known as|referred to as|termed|named)"
    r"|\ba\.k\.a\.|\b(?:often |usually )?abbreviated(?: as| to)?)\s+"
    r"|(?P<weak>(?:^|(?<=[，,(（)）]))\s*(?:亦?即|i\.e\.,?)\s*)"
)
_STANDS_FOR = re.compile(r"(?:是|即)?(.+)的[简俗旧全别]称[。．]?")
_QUOTES = '「」“”"‘『』《》'
_BRACKET = r"\s*[(（][^()（）]*[)）]"
_NAME = re.compile(
    r"\s*(?i:(?:simply |just )?(?:the"
    rf"|an?) )?[{_QUOTES}]?\s*([^，,。．.；;：:、()（）{_QUOTES}\n]+?)\s*[{_QUOTES}]?({_BRACKET})?\s*"
    r"(?:(?P<more>、|或者?(?:称为|称作|称|叫做|叫)?|,? or\b)|等?(?=[，,。．.；;：:)）\n(（]|$)"
    r"|(?= (?:is|are|was|states|says|because|in|when|since|after|for|by|which|that|and|if|as)\b))"
)
_NOT_A_NAME = re.compile(
    rf"[{FORMULA}=<>\[\]/]|[的是这那其它该此了]|^[为在将把与对]|^[前后][两几三]|(?<!行)为|^\W|^\d+$|我们|如下|一个"
    r"|一种|可以|所有|下面|上述|上式"
    r"|(?i:\b(?:this|that|these|it|its|they|we|is|are|was|be|has|have|such|their|which|there|if|when|from|see)\b)"
)
_INTRODUCER = re.compile(
    r".*(?:称[作做]|叫[做作]?|称.{0,30}[为是]|定义为|(?<!它)就是|所谓的?|(?i:\b(?:called|known as|termed|define)\b))"
)
_OPENER = re.compile(
    r"^\s*(?:所以|因此|因而|于是|故而?|而|其中|这里|此外|另外|有时|通常|一般|注意|(?i:(?:the|an?|thus|so|and)\b))*\s*"
)
_PRONOUN = re.compile(
    r"(?i)(?:它|其|[该此本]|这[一个]?)(?:定理|定律|公式|原理|法则|算法|方法)?|it|this(?: (?:theorem|law|rule|formula))?"
)
_GLOSS = re.compile(r"\s*[(（]\s*(?:英[语文]名?[:：]\s*)?([^()（）]+)[)）]")
_ENGLISH = re.compile(r"(?i:the )?([A-Za-z][A-Za-zÀ-ž'’ –-]*[A-Za-z])")


class Synonym(NamedTuple):
    head: str
    name: str
    kind: Literal["cue", "translation"]


def mine(text: str, terms: Collection[str], subject: str = "") -> Iterator[Synonym]:
    """The synonyms in a sentence. `terms` are known terms, case-folded; `subject` is what it is about, if known."""
    if subject and (found := _STANDS_FOR.fullmatch(text)) and is_name(found[1]):
        yield Synonym(subject, found[1], "cue")
    head, done = "", 0
    for cue in _CUE.finditer(text):
        if cue.start() < done:
            continue
        follows_on = head and not text[done : cue.start()].strip("，,、 (（)）")
        head = head if follows_on else _head(text[: cue.start()], terms, subject)
        names, done = _names(text, cue.end())
        for name in names if head else ():
            if as_term(name) != as_term(head) and (not cue["weak"] or _is_renaming(head, name, text[done:], terms)):
                yield Synonym(head, name, "cue")


def only_renames(text: str) -> bool:
    """A dictionary's entry often opens with nothing but its synonyms."""
    return bool((cue := _CUE.match(text)) and _names(text, cue.end())[1] >= len(text) - 1)


def is_name(name: str) -> bool:
    size = len(name.split()) * 2 if language_of(name) == "en" else len(re.sub(r"[A-Za-z'’–-]+|\s", "", name)) + 1
    return len(name) > 1 and size <= 12 and not _NOT_A_NAME.search(name) and aspect_of(name) is None


def _names(text: str, at: int) -> tuple[list[str], int]:
    names = []
    while found := _NAME.match(text, at):
        names.append(found[1].strip())
        at = found.end()
        if not found["more"]:
            break
    # In C-finite 或 C-recursive 数列 the last word belongs to both.
    if len(names) > 1 and (shared := re.fullmatch(r"[ -~]+?( ?[^ -~]+)", names[-1])):
        names = [name + shared[1] if name.isascii() else name for name in names]
    return list(filter(is_name, names)), at


def _head(before: str, terms: Collection[str], subject: str) -> str:
    is_apart = before.rstrip().endswith(("，", ",", "(", "（"))
    before = re.sub(rf"(?:{_BRACKET})*[\s，,(（]*$", "", before)
    if not before:
        return subject
    plain = re.sub(f"[{_QUOTES}]", "", re.sub(_BRACKET, "", before))
    *earlier, clause = re.split(r"[，,；;：:\n(（]", plain)
    clause = _OPENER.sub("", clause).strip()
    if _PRONOUN.fullmatch(clause):
        return "" if earlier else subject
    is_conditional = any(re.search(r"时\s*$|如果|若|(?i:\b(?:if|when)\b)", part) for part in earlier)
    is_term = clause.casefold() in terms or not (earlier or re.search(r"(?<!of) (?:the|an?) ", clause))
    if is_term and is_name(clause) and not _INTRODUCER.match(clause) and not is_conditional:
        return clause
    if is_apart and (introducer := _INTRODUCER.match(clause)):
        introduced = _OPENER.sub("", clause[introducer.end() :]).strip()
        # 称为A的逆矩阵 introduces 逆矩阵, but only emphasis shows where the term begins.
        owned = re.split("的|一个", introduced)[-1].strip()
        return introduced if is_name(introduced) else owned if owned.casefold() in terms and is_name(owned) else ""
    if is_apart and subject and re.match(rf"(?i)(?:the |an? )?{re.escape(subject)}\s*(?:是|指| is )", plain):
        return subject
    return ""


def _is_renaming(head: str, name: str, after: str, terms: Collection[str]) -> bool:
    """即 mostly explains. It renames only between two terms, or two names of one kind: 勾股定理，即毕达哥拉斯定理."""
    is_closed = not after or after[0] in "，,。．.)）"
    return (
        is_closed
        and head.casefold() in terms
        and (name.casefold() in terms or (name[-2:] == head[-2:] and len(name) <= len(head) + 4))
    )


def translations(text: str, terms: Collection[str]) -> Iterator[Synonym]:
    """English in brackets after a Chinese term, and initials in brackets after an English one."""
    for gloss in _GLOSS.finditer(text):
        before = text[: gloss.start()].rstrip(_QUOTES + " ")
        endings = (before[-size:] for size in range(MAX_NAME, 0, -1))
        head = next((ending for ending in endings if ending.casefold() in terms), "")
        rest = before.removesuffix(head).rstrip(_QUOTES)[-2:]
        # Otherwise the brackets may translate a longer term that ends in this one.
        if not is_name(head) or not re.search(r"(?:^|[\s\W]|称为|称作|叫做|[称叫是为即或])$", rest):
            continue
        for part in re.split(r"\s*(?:[,，;；]|\bor\b|或)\s*(?:简称)?\s*", gloss[1].strip()):
            if (found := _ENGLISH.fullmatch(part)) and is_name(name := found[1]) and _translates(head, name):
                yield Synonym(head, name, "translation")


def _translates(head: str, name: str) -> bool:
    if language_of(head) == "zh":
        return len(name) > 2
    return name.isupper() and name == "".join(word[0] for word in re.findall(r"\w+", head)).upper()
