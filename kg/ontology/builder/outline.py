"""Decides which topics are classes, which are entries, and which only aspects of an entry, such as its proof."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from statistics import median

from kg.ontology.builder.headings import (
    Aspect,
    aspect_of,
    clean_title,
    defined_by,
    is_law,
    is_list,
    names_in,
    sounds_like_a_term,
)
from kg.ontology.builder.pages import Topic
from kg.ontology.builder.sentences import Sentence, passages_of
from kg.text.words import as_term
from loaders.model import Paragraph

# Among a dictionary's headings, this share may sound like aspects, as 定理 and 方法 do, and still be entries.
ASPECTS_IN_A_DICTIONARY = 0.15
# So many such headings in a row are a dictionary's, even under a chapter that has 概述 and 习题.
DICTIONARY_HEADINGS = 12
PARAGRAPHS_IN_A_DICTIONARY = 4

# Paragraphs that open with such a label leave the statement of a topic, or return to it.
_ASIDE = re.compile(
    r"(?i)(?:证明|证|解|解答|例题?|例子|示例|举例|注意?|提示|推论|引理|练习|习题|参考|实现|proof|example|solution|exercise"
    r"|remark|note|corollary|lemma)[\s\d.一二三四五]*(?:[\n:：.．(（「]|$)|例如|比如|for example|for instance"
)
_STATEMENT = re.compile(
    r"(?i)(?:定义|定理|definition|theorem)[\s\d.]*(?:[(（]([^\n()（）\ufffc]*)[)）])?[\n:：.．]?\s*(?<![义理nm])"
)
_FURNITURE = re.compile(
    r"(?i)(?:前置知识|预备知识|主条目|prerequisites?|authors?|main articles?|see also)\s*[:：]"
    r"|this article is about|for other uses|from wikipedia|维基百科|[a-z ]{1,12}$"
)
_BOX_TITLE = re.compile(r"([\w '’–-]{2,30}(?:[(（][\w '’–-]+[)）])?)\n")
_HEADWORD = re.compile(
    r"【([^】]{1,30})】\s*[:：]?\s*|([^\n，。,.:：(（\ufffc]{2,40}?)(?:\s*[:：]\s*|(?=\s*[(（]|\s+[^\sa-z]))"
)


@dataclass(eq=False)
class Section:
    title: str
    parent: "Section | None"


@dataclass(eq=False)
class Entry:
    # The preferred name first. Text that belongs to no entry is kept in one with no name, for the terms it introduces.
    names: list[str]
    section: Section | None
    file: str
    emphasised: frozenset[str]
    # The runs of sentences that state it, such as its lead and its definition; and all of its sentences.
    statements: list[list[Sentence]] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    # A term that is only introduced in the text of another entry.
    is_minor: bool = False
    # It is an article or a section of one, rather than an entry of a dictionary.
    is_article: bool = False

    @property
    def opening(self) -> list[Sentence]:
        return self.statements[0][:3] if self.statements else []

    def is_called(self, name: str) -> bool:
        return as_term(name) in map(as_term, self.names)

    def is_named_in(self, text: str) -> bool:
        terms = as_term(text)
        return any(as_term(name) in terms for name in self.names)


@dataclass
class _Place:
    """Where the walk stands. In an article, which has headings such as 定义 and 证明, most headings are not entries."""

    section: Section | None
    owner: Entry | None
    in_article: bool


def entries_of(root: Topic) -> list[Entry]:
    walk = _Walk()
    for topic in root.children:
        walk.visit(topic, _Place(None, None, _is_article(root)))
    return [entry for entry in walk.entries if entry.sentences]


class _Walk:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._named: dict[tuple[str, str], Entry] = {}

    def visit(self, topic: Topic, above: _Place) -> None:
        is_heading = bool(topic.file) and not topic.is_page
        place = (
            _Place(above.section, above.owner, above.in_article) if is_heading else _Place(above.section, None, False)
        )
        aspect = self._aspect(topic, place)
        if aspect is None or not topic.file:
            place.section = Section(topic.title, above.section)
        if aspect is None:
            place.owner = None if is_list(topic.title) else self._entry(topic.title, topic, above.section)
        elif name := defined_by(topic.title):
            place.owner = self._entry(name, topic, above.section)
        elif aspect == "digresses" and is_heading:
            # Among applications and examples, only a named law is an entry.
            for law in (child for child in topic.children if is_law(child.title) and not aspect_of(child.title)):
                self.visit(law, _Place(place.section, None, True))
            return
        place.in_article = _is_article(topic) or (place.in_article and len(topic.children) < DICTIONARY_HEADINGS)
        if place.owner and (place.in_article or topic.children):
            place.owner.is_article = True
        self._read(topic, place, aspect in (None, "defines"))
        for child in topic.children:
            self.visit(child, place)

    def _aspect(self, topic: Topic, place: _Place) -> Aspect | None:
        if not any(map(str.isalpha, names_in(topic.title)[0])):
            return "discusses"
        aspect = aspect_of(topic.title)
        if aspect and (place.in_article or topic.is_page or not topic.file or aspect == "digresses" or topic.children):
            is_foreign = place.owner and re.search("的| of ", topic.title) and not place.owner.is_named_in(topic.title)
            return "discusses" if aspect == "defines" and is_foreign and not defined_by(topic.title) else aspect
        name = names_in(topic.title)[0]
        if place.owner and place.owner.is_called(name):
            return "defines"
        if not place.in_article or sounds_like_a_term(name) or re.search("[&|、与和]| and ", name):
            return None
        opening = " | ".join(paragraph.text for paragraph in islice(_paragraphs_under(topic), 4))
        return None if as_term(name) in as_term(opening) else "discusses"

    def _entry(self, title: str, topic: Topic, section: Section | None) -> Entry:
        """A name stands for one entry on each page."""
        names = names_in(title)
        key = topic.file, as_term(names[0])
        if key not in self._named:
            self._named[key] = Entry(names, section, topic.file, topic.emphasised)
            self.entries.append(self._named[key])
        return self._named[key]

    def _read(self, topic: Topic, place: _Place, defines: bool) -> None:
        if place.owner is None:
            self.entries.append(Entry([], place.section, topic.file, topic.emphasised))
        reader = owner = place.owner or self.entries[-1]
        run: list[Sentence] | None = [] if defines else None
        for first, *rest in passages_of(topic.paragraphs):
            name, start = _headword(first.text, topic, place.in_article)
            if name:
                reader, run = self._entry(name, topic, place.section), []
                reader.is_article |= place.in_article
            elif _FURNITURE.match(first.text):
                continue
            elif _ASIDE.match(first.text):
                run = None
            elif label := _STATEMENT.match(first.text):
                run, start = [] if defines else None, label.end()
            sentences = ([first._replace(text=first.text[start:])] if first.text[start:] else []) + rest
            reader.sentences += sentences
            if run is not None and sentences:
                if not run:
                    reader.statements.append(run)
                run += sentences
            # In an article, a headword holds only until its sentence has ended.
            if (
                place.in_article
                and reader is not owner
                and sentences
                and sentences[-1].text.endswith(("。", "．", "."))
            ):
                reader, run = owner, None


def _is_article(topic: Topic) -> bool:
    headings = [child for child in topic.children if child.file and not child.is_page]
    aspects = sum(bool(aspect_of(heading.title)) for heading in headings)
    lengths = [len(heading.paragraphs) for heading in headings]
    return aspects > ASPECTS_IN_A_DICTIONARY * len(headings) or median(lengths or [0]) > PARAGRAPHS_IN_A_DICTIONARY


def _headword(opening: str, topic: Topic, in_article: bool) -> tuple[str, int]:
    """The entry that a titled box, a named theorem or a dictionary's paragraph opens, and where its text begins."""
    if (box := _BOX_TITLE.match(opening)) and not aspect_of(title := box[1]):
        is_used = title in topic.emphasised and title in opening[box.end() :]
        if is_used or is_law(names_in(title)[0]) or title == topic.title:
            return title, box.end()
    if (label := _STATEMENT.match(opening)) and (name := _name_of_theorem(label[0], label[1] or "")):
        return name, label.end()
    found = _HEADWORD.match(opening)
    name = clean_title(found[1] or found[2]) if found else ""
    if found and name in topic.emphasised and not aspect_of(name) and (is_law(name) or not in_article):
        return name, 0 if found[0] == found[2] else found.end()
    return "", 0


def _name_of_theorem(label: str, bracket: str) -> str:
    """From 定理（裴蜀定理）, or from 定理（Lagrange）, which gives only the discoverer."""
    if is_law(bracket):
        return "" if aspect_of(bracket) else bracket
    if not re.fullmatch(r"[A-Z][^\W\d_]+(?:[–-][A-Z][^\W\d_]+)*", bracket):
        return ""
    return {"定理": f"{bracket} 定理", "th": f"{bracket} theorem"}.get(label[:2].lower(), "")


def _paragraphs_under(topic: Topic) -> Iterator[Paragraph]:
    yield from topic.paragraphs
    for child in topic.children:
        yield from _paragraphs_under(child)
