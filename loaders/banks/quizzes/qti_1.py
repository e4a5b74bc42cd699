"""QTI 1.2, which Canvas, Blackboard and Common Cartridge write.

It marks no choice as right. A choice is right if a condition that gives marks asks for it.
"""

import re
from collections.abc import Iterator
from html import escape
from typing import IO

from loaders.banks.quizzes.question import Question, as_html, letter, marks, number_in, root_of
from loaders.documents.elements import Element, name_of, text_of
from loaders.piece import Options, Record

# Canvas names a file from this folder of its package, and keeps each quiz in a folder beside it.
_FILE_BASE = re.compile(r"(?:\$|%24)IMS[-_]CC[-_]FILEBASE(?:\$|%24)")
_RESPONSES = ("{*}response_lid", "{*}response_grp")
_BOUNDS = {"vargte": "≥", "vargt": ">", "varlte": "≤", "varlt": "<"}


def records(stream: IO[bytes], options: Options) -> Iterator[Record]:
    for number, item in enumerate(root_of(stream, options).iter("{*}item"), 1):
        fields = {
            field.findtext("{*}fieldlabel"): field.findtext("{*}fieldentry")
            for field in item.iter("{*}qtimetadatafield")
        }
        question = _question(item)
        question.columns = {
            "id": item.get("ident", ""),
            "title": item.get("title", ""),
            "marks": marks(fields.get("points_possible") or fields.get("cc_weighting")),
        }
        yield question.record(number, item.sourceline)


def _question(item: Element) -> Question:
    presentation = item.find("{*}presentation")
    responses = [] if presentation is None else list(presentation.iter(*_RESPONSES))
    # Where there are several lists of choices, as in matching, the text in each is its own prompt.
    question = Question(_html(presentation, ("response_label", *(("response_lid",) if len(responses) > 1 else ()))))
    scoring = [condition for condition in item.iter("{*}respcondition") if _gives_marks(condition)]
    tests = [test for condition in scoring for test in condition.iterfind("{*}conditionvar//*") if _is_asked(test)]
    equal = [(test.get("respident"), text_of(test).strip()) for test in tests if name_of(test) == "varequal"]
    wanted, places = set(equal), {}
    for number, response in enumerate(responses, 1):
        labels = [(label.get("ident"), _html(label)) for label in response.iter("{*}response_label")]
        choices = [(text, (response.get("ident"), name) in wanted) for name, text in labels]
        if len(responses) == 1:
            question.offer(choices)
            continue
        question.stem += f"<div>({number}) <span>{_html(response, ('response_label',))}</span></div>"
        for text, is_right in choices:
            if text not in places:
                places[text] = len(question.choices)
                question.choices.append(text)
            if is_right:
                question.answers.append(f"({number}) {letter(places[text])}")
    if not responses:
        bounds = [f"{_BOUNDS[name_of(test)]} {text_of(test).strip()}" for test in tests if name_of(test) in _BOUNDS]
        question.answers = [escape(value) for value in [value for _, value in equal] or [", ".join(bounds)]]
    shown = {link.get("linkrefid") for condition in scoring for link in condition.iter("{*}displayfeedback")}
    for feedback in item.iter("{*}itemfeedback"):
        name = feedback.get("ident", "")
        if name in shown or name in ("general_fb", "correct_fb", "correct", "solution"):
            question.feedback.append(_html(feedback))
    return question


def _gives_marks(condition: Element) -> bool:
    changes = condition.iterfind("{*}setvar")
    return any(
        change.get("action", "Set") in ("Set", "Add") and (number_in(change.text) > 0 or change.text == "SCORE.max")
        for change in changes
    )


def _is_asked(test: Element) -> bool:
    return sum(1 for _ in test.iterancestors("{*}not")) % 2 == 0


def _html(element: Element | None, without: tuple[str, ...] = ()) -> str:
    """The material in an element, but for that inside the elements named."""
    parts = []
    for inner in () if element is None else element:
        name = name_of(inner)
        if name in ("mattext", "matemtext", "mat_formattedtext"):
            form = inner.get("texttype") or inner.get("type", "")
            parts.append(_FILE_BASE.sub("../web_resources", as_html(text_of(inner), form.lower())))
        elif name == "matimage":
            address = inner.get("uri") or "data:;base64," + "".join(text_of(inner).split())
            parts.append(f'<img src="{escape(address)}">')
        elif name not in without:
            parts.append("<br>" if name == "matbreak" else _html(inner, without))
    return " ".join(filter(None, parts))
