"""Moodle XML, as Moodle's page "Moodle XML format" describes it. An answer's `fraction` is its share of the marks."""

import re
from collections.abc import Iterator
from html import escape
from typing import IO
from urllib.parse import unquote

from loaders import limits
from loaders.banks.quizzes.question import BLANK, Question, as_html, marks, number_in, root_of
from loaders.documents.elements import Element
from loaders.piece import Options, Record

_FILE = re.compile(r"""@@PLUGINFILE@@(/[^"'<>?]*)[^"'<>]*""")
# An embedded answer, such as {1:MULTICHOICE:=right#feedback~wrong}.
_CLOZE = re.compile(r"\{\d*:([A-Z_]{2,20}):((?>(?:[^\\}]|\\.){0,5000}))\}", re.DOTALL)
_CLOZE_ANSWER = re.compile(r"(?:^|~)(=|%-?[\d.,]+%)?((?:[^\\~#]|\\.)*)(?:#(?:[^\\~]|\\.)*)?", re.DOTALL)
_GAP = re.compile(r"\[\[(\d{1,3})\]\]")


def records(stream: IO[bytes], options: Options) -> Iterator[Record]:
    category, number = "", 0
    for element in root_of(stream, options).iterfind("question"):
        if element.get("type") == "category":
            category = re.sub(r"^\$\w+\$/(?:top/?)?", "", element.findtext("category/text", "").strip())
            continue
        number += 1
        question = _question(element)
        question.columns = {
            "id": element.findtext("idnumber", ""),
            "title": element.findtext("name/text", ""),
            "category": category,
            "marks": marks(element.findtext("defaultgrade")),
            "tags": ", ".join(tag.text or "" for tag in element.iterfind("tags/tag/text")),
        }
        yield question.record(number, element.sourceline)


def _question(element: Element) -> Question:
    kind = element.get("type", "")
    question = Question(_html(element.find("questiontext")))
    question.feedback = [_html(element.find(name)) for name in ("generalfeedback", "graderinfo")]
    answers = [(answer, number_in(answer.get("fraction")) > 0) for answer in element.iterfind("answer")]
    question.feedback += (_html(answer.find("feedback")) for answer, is_right in answers if is_right)
    if "multi" in kind and len(answers) > 1:
        single = element.findtext("single", "").strip() in ("true", "1")
        best = _best([answer for answer, _ in answers])
        question.offer([(_html(answer), answer in best if single else is_right) for answer, is_right in answers])
    elif kind == "matching":
        pairs = element.iterfind("subquestion")
        question.match([(_html(pair), escape(pair.findtext("answer/text", ""))) for pair in pairs])
    elif kind in ("cloze", "multianswer"):
        question.stem = _CLOZE.sub(lambda gap: _embedded(gap, question), question.stem)
    elif words := [escape(word.text or "") for word in element.xpath("selectoption/text | dragbox/text")]:
        question.answers = [words[int(n) - 1] for n in _GAP.findall(question.stem) if 0 < int(n) <= len(words)]
        question.stem = _GAP.sub(BLANK, question.stem) + f"<div>{' / '.join(sorted(words))}</div>"
    else:
        question.answers = [_html(answer) for answer in _best([answer for answer, _ in answers])]
    return question


def _best(answers: list[Element]) -> list[Element]:
    most = max((number_in(answer.get("fraction")) for answer in answers), default=0)
    return [answer for answer in answers if number_in(answer.get("fraction")) == most > 0]


def _embedded(gap: re.Match[str], question: Question) -> str:
    found = [(weight, re.sub(r'\\([}#~/"\\])', r"\1", text)) for weight, text in _CLOZE_ANSWER.findall(gap[2])]
    right = [text for weight, text in found if weight in ("=", "%100%")] or [found[0][1]]
    # A number is followed by its tolerance.
    question.answers.append(right[0].partition(":")[0] if gap[1].startswith("N") else " / ".join(right))
    return f"{BLANK} ({' / '.join(text for _, text in found)})" if gap[1].startswith("M") else BLANK


def _html(element: Element | None) -> str:
    """The text of a part. Its pictures stand beside it, in base64."""
    if element is None:
        return ""
    files = {file.get("path", "/") + file.get("name", ""): file.text or "" for file in element.iterfind("file")}

    def address(file: re.Match[str]) -> str:
        data = files.get(unquote(file[1]))
        return file[1].lstrip("/") if data is None else "data:;base64," + "".join(data.split())

    text = as_html(element.findtext("text", ""), element.get("format", "moodle"))
    limits.check_size(text.count("@@PLUGINFILE@@") * max(map(len, files.values()), default=0))
    return _FILE.sub(address, text)
