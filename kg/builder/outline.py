"""Decides which topics are classes, which are entries, and which only aspects of an entry, such as its proof."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kg.builder.headings import Aspect, aspect_of, clean_title, is_law, names_in, sounds_like_a_term, subjects_in
from kg.builder.pages import Topic
from kg.builder.sentences import Sentence, passages_of
from kg.words import as_term
from loaders.model import Paragraph

# Paragraphs that open with such a label leave the statement of a topic, or return to it.
_ASIDE = re.compile(
    r"(?i)(?:证明|证|解|解答|例题?|例子|示例|举例|注意?|提示|推论|引理|练习|习题|参考|实现|proof|example|solution|exercise|remark|note"
    r"|corollary|lemma)[\s\d.一二三四五]*(?:[\n:：.．(（「]|$)|例如|比如|for example|for instance"
)
_PREREQUISITES = re.compile(r"(?i)(?:前置知识|预备知识|prerequisites?|authors?)\s*[:：]")
_STATEMENT = re.compile(r"(?i)(?:定义|定理|definition|theorem)[\s\d.]*(?:[(（][^\n()（）]*[)）])?[\n:：.．]\s*")
_HEADWORD = re.compile(
    r"【([^】]{1,30})】\s*[:：]?\s*|([^\n，。,.:：(（$]{2,40}?)(?:\s*[:：]\s*|\s*(?=[(（])|\s+(?=[^\sa-z(]))"
)


@dataclass(eq=False)
class Section:
    title: str
    parent: "Section | None"


@dataclass(eq=False)
class Entry:
    # The preferred name first.
    names: list[str]
    section: Section | None
    file: str
    emphasised: frozenset[str]
    # The sentences that state it, and all of its sentences.
    statement: list[Sentence] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    # A term that is only introduced in the text of another entry.
    is_minor: bool = False

    def is_named_in(self, text: str) -> bool:
        terms = as_term(text)
        return any(as_term(name) in terms for name in self.names)


def entries_of(root: Topic) -> list[Entry]:
    entries: list[Entry] = []
    for topic in root.children:
        _Walk(entries).visit(topic, None, None, in_article=False)
    return [entry for entry in entries if entry.sentences]


class _Walk:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries

    def visit(self, topic: Topic, section: Section | None, owner: Entry | None, in_article: bool) -> None:
        aspect = aspect_of(topic.title)
        if topic.is_page or not topic.file:
            # A page called 基本概念 states nothing about the section above it, but its headings may be entries.
            owner, in_article = None, False
        if aspect is None:
            aspect = self._as_aspect(topic, owner, in_article)
        if aspect is None:
            section, owner = self._open(topic, section)
            aspect = "defines"
        elif not topic.file:
            section = Section(topic.title, section)
        elif aspect == "defines" and owner and re.search("的| of ", topic.title) and not owner.is_named_in(topic.title):
            aspect = "discusses"
        if aspect == "digresses" and topic.file and not topic.is_page:
            self._digress(topic, section, owner)
            return
        in_article = in_article or any(
            aspect_of(child.title) for child in topic.children if child.file == topic.file != ""
        )
        self._read(topic, section, owner, aspect, in_article)
        for child in topic.children:
            self.visit(child, section, owner, in_article)

    def _as_aspect(self, topic: Topic, owner: Entry | None, in_article: bool) -> Aspect | None:
        """Inside an article, a heading is an entry only if the text uses it as a term."""
        name = names_in(topic.title)[0]
        if owner and as_term(name) in map(as_term, owner.names):
            return "defines"
        if not in_article or sounds_like_a_term(name) or len(subjects_in(name)) > 1:
            return None
        opening = [paragraph.text for paragraph in _paragraphs_under(topic)][:4]
        return None if as_term(name) in as_term(" | ".join(opening)) else "discusses"

    def _open(self, topic: Topic, section: Section | None) -> tuple[Section | None, Entry | None]:
        names = names_in(topic.title)
        own = Section(topic.title, section)
        if (
            len(subjects := subjects_in(names[0])) > 1
            and not is_law(names[0])
            or re.search("[&|、]", names[0])
            or (len(subjects) > 1 and is_law(subjects[0]))
        ):
            return own, None
        entry = Entry(names, section, topic.file, topic.emphasised)
        self.entries.append(entry)
        return own, entry

    def _digress(self, topic: Topic, section: Section | None, owner: Entry | None) -> None:
        """Among applications and examples, only a named law is an entry."""
        for child in topic.children:
            if is_law(child.title) and aspect_of(child.title) is None:
                self.visit(child, section, None, in_article=True)

    def _read(
        self, topic: Topic, section: Section | None, owner: Entry | None, aspect: Aspect, in_article: bool
    ) -> None:
        stating = aspect == "defines"
        reader = owner
        for sentences in passages_of(topic.paragraphs):
            opening = sentences[0].text
            if headed := _headed(opening, topic, in_article):
                reader, stating = self._headword(headed[0], topic, section), True
                sentences[0] = sentences[0]._replace(text=opening[headed[1] :])
            elif _PREREQUISITES.match(opening):
                continue
            elif _ASIDE.match(opening):
                stating = False
                reader = owner if in_article else reader
            elif label := _STATEMENT.match(opening):
                stating = aspect == "defines"
                sentences[0] = sentences[0]._replace(text=opening[label.end() :])
            if reader:
                reader.sentences += sentences
                reader.statement += sentences * stating
            elif owner is None:
                self.entries.append(Entry([], section, topic.file, topic.emphasised, [], sentences))
            if headed and in_article and reader is not owner and not _continues(sentences[-1]):
                reader, stating = owner, False

    def _headword(self, name: str, topic: Topic, section: Section | None) -> Entry:
        names = names_in(name)
        for entry in reversed(self.entries):
            if entry.file == topic.file and entry.names and as_term(entry.names[0]) == as_term(names[0]):
                return entry
        self.entries.append(Entry(names, section, topic.file, topic.emphasised))
        return self.entries[-1]


def _continues(last: Sentence) -> bool:
    return not last.text.endswith(("。", "．", "."))


def _headed(opening: str, topic: Topic, in_article: bool) -> tuple[str, int] | None:
    """The entry that a paragraph opens by a headword, as a dictionary or a titled box does, and where its text begins."""
    title, newline, rest = opening.partition("\n")
    is_term = is_law(title) or (title in topic.emphasised and title in rest) or title == topic.title
    if newline and is_term and aspect_of(title) is None and re.fullmatch(r"[\w '’–-]{2,30}", title):
        return title, len(title) + 1
    if (
        label := re.match(r"(?i)(?:定理|theorem)[\s\d.]*[(（]([^\n()（）\ufffc]+)[)）][\s:：.．]*", opening)
    ) and is_law(label[1]):
        return label[1], label.end()
    found = _HEADWORD.match(opening)
    if found and (name := clean_title(found[1] or found[2])) in topic.emphasised and aspect_of(name) is None:
        if not in_article or is_law(name):
            return name, found.end() if found[0].rstrip()[-1] in "】:：" else 0
    return None


def _paragraphs_under(topic: Topic) -> Iterator[Paragraph]:
    yield from topic.paragraphs
    for child in topic.children:
        yield from _paragraphs_under(child)
