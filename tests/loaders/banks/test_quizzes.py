"""Moodle XML, GIFT and QTI."""

import base64
from html import escape

import pytest

from tests.support.format_samples import zipped

CHOICE = [("stem", "Which is a force?"), ("option", "A. mass"), ("option", "B. weight"), ("answer", "B")]
EXPLAINED = [*CHOICE, ("solution", "It is $G=mg$.")]
MATCHING = [
    ("stem", "Match."),
    ("stem", "(1) force"),
    ("stem", "(2) work"),
    ("option", "A. J"),
    ("option", "B. N"),
    ("answer", "(1) B"),
    ("answer", "(2) A"),
]
GIFT = [
    ("Which is a force? {~mass#no =weight ####It is $G\\=mg$.}", EXPLAINED),
    ("// a comment\n::a::[html]<p>Which is a force?</p>{\n~%-50%mass\n~%50%weight\n}", CHOICE),
    ("Match. {=force -> N =work -> J}", MATCHING),
    ("Water boils at {#100:1} degrees.", [("stem", "Water boils at ______ degrees."), ("answer", "100 ± 1")]),
    ("Unit? {=joule =%50%watt}", [("stem", "Unit?"), ("answer", "joule")]),
    (r"::a:: $\frac{a}{b}\neq 0$?\nWhy? {F}", [("stem", "$\\frac{a}{b}\\neq 0$?\nWhy?"), ("answer", "False")]),
]


def part(name, html, attributes=""):
    return f'<{name} format="html" {attributes}><text>{escape(html)}</text></{name}>'


def question(kind, stem, rest=""):
    return f'<question type="{kind}">{part("questiontext", stem)}{rest}</question>'


def pair(left, right):
    return f"<subquestion><text>{left}</text><answer><text>{right}</text></answer></subquestion>"


MOODLE = [
    (
        question(
            "multichoice",
            "<p>Which is a force?</p>",
            part("generalfeedback", r"It is \(G=mg\).")
            + "<defaultgrade>2.0000000</defaultgrade><penalty>0.33</penalty><single>true</single>"
            + part("answer", "<p>mass</p>", 'fraction="20"')
            + part("answer", "weight", 'fraction="100"'),
        ),
        EXPLAINED,
    ),
    (question("matching", "Match.", pair("force", "N") + pair("work", "J")), MATCHING),
    (
        question("truefalse", "Mass is a force.", part("answer", "true") + part("answer", "false", 'fraction="100"')),
        [("stem", "Mass is a force."), ("answer", "false")],
    ),
    (
        question("cloze", "{1:NUMERICAL:=9.8:0.1} is {:MC:big#no~=small}."),
        [("stem", "______ is ______ (big / small)."), ("answer", "9.8"), ("answer", "small")],
    ),
]


def material(html):
    return f'<material><mattext texttype="text/html">{escape(html)}</mattext></material>'


def choices(name, *texts, prompt=""):
    labels = "".join(f'<response_label ident="{text}">{material(text)}</response_label>' for text in texts)
    return f'<response_lid ident="{name}">{material(prompt)}<render_choice>{labels}</render_choice></response_lid>'


def condition(test, score):
    return f'<respcondition><conditionvar>{test}</conditionvar><setvar action="Set">{score}</setvar></respcondition>'


def equal(name, value):
    return f'<varequal respident="{name}">{value}</varequal>'


def item(presentation, conditions, feedback=""):
    content = f"<presentation>{presentation}</presentation><resprocessing>{conditions}</resprocessing>{feedback}"
    return f'<questestinterop xmlns="urn:qti"><section><item ident="i">{content}</item></section></questestinterop>'


QTI_2 = (
    '<assessmentItem xmlns="urn:qti" identifier="i"><responseDeclaration identifier="R" baseType="identifier">'
    "<correctResponse><value>w</value></correctResponse></responseDeclaration><itemBody>"
    '<choiceInteraction responseIdentifier="R"><prompt>Which is a force?</prompt><simpleChoice identifier="m">mass'
    '<feedbackInline>No.</feedbackInline></simpleChoice><simpleChoice identifier="w">weight</simpleChoice>'
    '</choiceInteraction></itemBody><modalFeedback identifier="all">It is '
    "<math><annotation encoding='TeX'>G=mg</annotation></math>.</modalFeedback></assessmentItem>"
)
QTI = [
    (
        item(
            material("<p>Which is a force?</p>") + choices("r", "mass", "weight"),
            condition(f"<and>{equal('r', 'weight')}<not>{equal('r', 'mass')}</not></and>", 100)
            + condition(equal("r", "mass"), 0),
            f'<itemfeedback ident="general_fb">{material("It is <img data-equation-content=G=mg>.")}</itemfeedback>'
            f'<itemfeedback ident="mass_fb">{material("No.")}</itemfeedback>',
        ),
        EXPLAINED,
    ),
    (
        item(
            material("Match.") + choices("f", "J", "N", prompt="force") + choices("w", "J", "N", prompt="work"),
            condition(equal("f", "N"), 50) + condition(equal("w", "J"), 50),
        ),
        MATCHING,
    ),
    (item(material("Unit?") + "<response_str/>", condition(equal("r", "J"), 1)), [("stem", "Unit?"), ("answer", "J")]),
    (QTI_2, EXPLAINED),
    (
        '<qti-assessment-item><qti-response-declaration base-type="float"><qti-correct-response><qti-value>2.5'
        "</qti-value></qti-correct-response></qti-response-declaration><qti-item-body><p>Half of 5 is "
        "<qti-text-entry-interaction/>.</p></qti-item-body></qti-assessment-item>",
        [("stem", "Half of 5 is ______."), ("answer", "2.5")],
    ),
]


@pytest.mark.parametrize(
    ("name", "content", "parts"),
    [
        *(("a.txt", *case) for case in GIFT),
        *(("a.xml", f"<quiz>{content}</quiz>", parts) for content, parts in MOODLE),
        *(("a.xml", *case) for case in QTI),
    ],
    ids=lambda value: "",
)
def test_parts_of_a_question(read, name, content, parts):
    loaded = read(name, content)
    assert (list(zip(loaded.roles, loaded.texts, strict=True)), loaded.problems) == (parts, [])
    assert [document.is_problem for document in loaded.documents] == [True]


def test_gift_categories_titles_and_a_bad_question(read):
    loaded = read("a.gift", "$CATEGORY: $course$/top/力学\n\n::甲:: 对吗{T}\n\n坏{=1\n\n::乙:: 对吗{F}")
    assert [(d.title, dict(d.metadata)["category"]) for d in loaded.documents] == [("甲", "力学"), ("乙", "力学")]
    assert [(fault.kind, fault.place) for fault in loaded.problems] == [("record", "question 2")]


@pytest.mark.parametrize("text", [r"长 $3\mathrm{~m}$", r"转置 $A^{T}$", r"$\stackrel{=}{a}$", r"$\frac{1}{~2}$"])
def test_latex_is_not_taken_for_gift(read, text):
    assert read("a.txt", text).texts == [text]


def test_pictures_in_moodle_xml_and_in_a_canvas_package(read, png):
    file = f'<file name="a b.png" path="/" encoding="base64">{base64.b64encode(png).decode()}</file></questiontext>'
    moodle = question("essay", '如图<img src="@@PLUGINFILE@@/a%20b.png">').replace("</questiontext>", file)
    canvas = item(material('如图<img src="$IMS-CC-FILEBASE$/a%20b.png?canvas_download=1">'), "")
    members = {"imsmanifest.xml": b"<m>x</m>", "q/q.xml": canvas.encode(), "web_resources/a b.png": png}
    for loaded in (read("a.xml", f"<quiz>{moodle}</quiz>"), read("a.zip", zipped(members))):
        assert [[figure.data for figure in paragraph.figures] for paragraph in loaded.paragraphs] == [[png]]
