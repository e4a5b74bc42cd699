"""Word and PDF."""

import pytest

from formulas.notation import parse_formula
from tests.support.format_samples import docx, math_run, pdf, word_run


def m(name, *parts):
    return f"<m:{name}>{''.join(part if part.startswith('<') else math_run(part) for part in parts)}</m:{name}>"


def p(*parts):
    return f"<w:p>{''.join(part if part.startswith('<') else word_run(part) for part in parts)}</w:p>"


def field(code):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    halves = (f"<w:r><w:instrText>{half}</w:instrText></w:r>" for half in (code[:4], code[4:]))
    return mark("begin") + "".join(halves) + mark("end")


def mathtype(part):
    return f'<w:r><w:object><o:OLEObject ProgID="Equation.DSMT4" r:id="{part}"/></w:object></w:r>'


EQUATIONS = [
    (m("oMath", "v=", m("f", m("num", "s"), m("den", "t"))), "v=s/t"),
    (m("oMath", "ρ=m/V"), r"\rho=\frac{m}{V}"),
    (m("oMath", m("sSup", m("e", m("d", m("e", "a+b"))), m("sup", "2"))), "(a+b)^2"),
    (m("oMath", m("rad", m("deg", "3"), m("e", "x"))), r"\sqrt[3]{x}"),
    (m("oMath", m("nary", m("sub", "0"), m("sup", "1"), m("e", "xdx"))), r"\int_0^1 x dx"),
    (m("oMath", m("func", m("fName", "sin"), m("e", "α")), "+1"), r"\sin\alpha+1"),
    (m("oMath", m("sSub", m("e", "F"), m("sub", "浮")), "=G"), "F_浮=G"),
    (m("oMath", m("acc", '<m:accPr><m:chr m:val="\u20d7"/></m:accPr>', m("e", "a"))), r"\vec{a}"),
    (m("oMath", m("eqArr", m("e", "E=mc^2#", m("d", m("e", "1"))))), "E=mc^2"),
    (field(r"eq \f(\r(3),2)"), r"\frac{\sqrt{3}}{2}"),
    (field(r"EQ \o(AB,\s\up6(→))"), r"\overrightarrow{AB}"),
    (field(r"eq \b\lc\(\rc\)(\a\vs4\al\co1(x+\f(1,2)))y"), r"(x+\frac12)y"),
    (word_run("S=a") + word_run("2", '<w:vertAlign w:val="superscript"/>'), "S=a^2"),
    ('<w:r><w:sym w:font="Symbol" w:char="F072"/></w:r>' + word_run("=m/V"), "ρ=m/V"),
    (word_run("$a") + word_run("+b$") + f"<w:del>{word_run('$c$')}</w:del>", "a+b"),
]


@pytest.mark.parametrize(("xml", "latex"), EQUATIONS)
def test_equations(read, xml, latex):
    loaded = read("a.docx", docx(p("密度", xml)))
    assert [parse_formula(found) for found in loaded.formulas()] == [parse_formula(latex)]
    assert loaded.texts[0].startswith("密度")


def test_mathtype_is_read_or_reported(read):
    parts = {
        "1.bin": b"\5\1\0DSMT7\0f\x18TeX Input Language\0a^2\0",
        "2.bin": b"\5\1\0<?xml?><math><mi>b</mi></math>\0",
        "3.bin": b"\5\1\0DSMT7\0",
    }
    loaded = read(
        "a.docx", docx(p("已知", *(mathtype(part) + word_run("，") for part in parts), m("oMath", "F=ma")), parts)
    )
    assert loaded.formulas() == ["a^2", "b", "F=ma"]
    [problem] = loaded.problems
    assert (problem.kind, problem.place[:15]) == ("formula", "paragraph 1 (已知")
    assert "damaged" in problem.cause


def test_pictures_are_kept_and_small_ones_reported(read, png):
    drawing = '<w:r><w:drawing><w:inline><w:extent cy="{}"/><w:blip r:embed="1.png"/></w:inline></w:drawing></w:r>'
    loaded = read(
        "a.docx", docx(p("如图", drawing.format(2_000_000)) + p("且", drawing.format(200_000)), {"1.png": png})
    )
    assert [figure.data for figure in loaded.paragraphs[0].figures] == [png]
    assert [(problem.kind, problem.place[:11]) for problem in loaded.problems] == [("formula", "paragraph 2")]


def test_a_text_box_is_read_once(read):
    box = f"<w:txbxContent>{p(m('oMath', 'a=b'))}</w:txbxContent>"
    choice = (
        f"<w:r><w:Choice><w:drawing>{box}</w:drawing></w:Choice><w:Fallback><w:pict>{box}</w:pict></w:Fallback></w:r>"
    )
    assert read("a.docx", docx(p("框", choice))).formulas() == ["a=b"]


def test_automatic_numbers_split_a_paper(read):
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="5"/><w:lvlText w:val="%1."/></w:lvl>'
        '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    item = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    loaded = read("a.docx", docx(p(item, "甲") + p(item, "乙"), numbering=numbering), split=True)
    assert [(d.id, d.paragraphs[0].text) for d in loaded.documents] == [("a.docx#5", "5. 甲"), ("a.docx#6", "6. 乙")]


def test_pdf_scripts_pages_and_losses(read):
    text = "BT 50 800 Td /F 10 Tf (So E=mc) Tj /F 7 Tf 4 Ts (2) Tj 0 Ts /F 10 Tf ( holds.) Tj 0 -40 Td (End.) Tj ET"
    loaded = read("a.pdf", pdf(["", text]))
    assert [(paragraph.text, paragraph.page) for paragraph in loaded.paragraphs] == [
        ("So E=mc^{2} holds.", 2),
        ("End.", 2),
    ]
    assert loaded.formulas() == ["E=mc^{2}"]
    assert [(problem.kind, problem.place) for problem in loaded.problems] == [("formula", "page 2"), ("note", "page 1")]
