"""Word's own equations, EQ fields, and the typed text that belongs to them."""

import random
from html import escape

import pytest

from formulas.comparison import compare_formulas
from formulas.notation import display_latex, read_span
from tests.support.format_samples import docx, word_run
from tests.support.mathtype import code, field, m, p, settings

RAISED, LOWERED = (f'<w:vertAlign w:val="{position}script"/>' for position in ("super", "sub"))
SYMBOL_FONT = '<w:rFonts w:ascii="Symbol"/>'
HALF = field(r"eq \f(1,2)")


def sym(character, font="Symbol"):
    return f'<w:r><w:sym w:font="{font}" w:char="{character}"/></w:r>'


def styled(text, style):
    return f'<m:r><m:rPr><m:sty m:val="{style}"/></m:rPr><m:t>{text}</m:t></m:r>'


def system(closer):
    brackets = f'<m:dPr><m:begChr m:val="{{"/>{closer}</m:dPr>'
    return m("d", brackets, m("e", m("eqArr", m("e", "a+b=5"), m("e", "a-b=2"))))


def accent(mark, base):
    return m("acc", settings("acc", chr=mark), m("e", base))


def maths(*parts):
    return m("oMath", *parts)


SYSTEM = r"\begin{cases}a+b=5 \\ a-b=2\end{cases}"
DELETED_FRACTION = m("f", "<m:fPr><m:ctrlPr><w:del/></m:ctrlPr></m:fPr>", m("num", f"<w:del>{m('e', '1')}</w:del>"))
OFFICE_MATH = [
    (["v=", m("f", m("num", "s"), m("den", "t"))], r"v=\frac{s}{t}"),
    (["ρ=m/V"], r"\rho=m/V"),
    ([m("sSup", m("e", m("d", m("e", "a+b"))), m("sup", "2"))], r"\left(a+b\right)^{2}"),
    ([m("sSup", m("e", m("sSup", m("e", "a"), m("sup", "m"))), m("sup", "n"))], "{a^{m}}^{n}"),
    ([m("rad", m("deg", "3"), m("e", "x"))], r"\sqrt[3]{x}"),
    ([m("rad", settings("rad", degHide="on"), m("deg", "5"), m("e", "y"))], r"\sqrt{y}"),
    ([m("nary", m("sub", "0"), m("sup", "1"), m("e", "xdx"))], r"\int_{0}^{1}xdx"),
    ([m("func", m("fName", "sin"), m("e", "α")), "+1"], r"\sin\alpha+1"),
    (["W=Fscosθ+lny"], r"W=Fs\cos\theta+\ln y"),
    ([m("sSub", m("e", "F"), m("sub", "浮")), "=G"], r"F_{\text{浮}}=G"),
    ([m("sPre", m("sub", "6"), m("sup", "14"), m("e", "C"))], "{}_{6}^{14}C"),
    ([system('<m:endChr m:val=" "/>')], SYSTEM),
    ([system('<m:endChr m:val=""/>')], SYSTEM),
    ([system("<m:endChr/>")], SYSTEM),
    ([accent("\u20d7", "a"), "+", accent("⇀", "PQ")], r"\vec{a}+\overrightarrow{PQ}"),
    ([accent("⏜", "MN"), "+", accent("‾", "v"), "+", accent("\u0307", "x")], r"\overparen{MN}+\overline{v}+\dot{x}"),
    ([m("limUpp", m("e", "PQ"), m("lim", "→"))], r"\overrightarrow{PQ}"),
    ([m("limLow", m("e", styled("lim", "p")), m("lim", "x→0")), "x"], r"\lim_{x\to0}x"),
    ([m("groupChr", settings("groupChr", chr="⏜", pos="top"), m("e", "MN"))], r"\overparen{MN}"),
    (["X", m("groupChr", settings("groupChr", chr="→"), m("e", "加热")), "Y"], r"X\xrightarrow{\text{加热}}Y"),
    ([m("limUpp", m("e", "→"), m("lim", "光照"))], r"\xrightarrow{\text{光照}}"),
    (["y=", m("phant", settings("phant", show="0"), m("e", "77")), m("phant", m("e", "4"))], "y=4"),
    (["y=", DELETED_FRACTION, "<m:r><w:del><m:t>8</m:t></w:del></m:r><m:r><w:ins><m:t>9</m:t></w:ins></m:r>"], "y=9"),
    (["y=", f"<w:ins>{m('e', '2')}</w:ins><w:del>{m('e', '3')}</w:del>"], "y=2"),
    (["5+", m("d", m("e", "  ")), "=9"], r"5+\left(\quad\right)=9"),
    (["120~340"], r"120\sim340"),
    (["m=3", styled("k", "p"), styled("g", "p")], r"m=3\mathrm{kg}"),
    ([styled("a", "bi"), "⊥", styled("b", "bi")], r"\boldsymbol{a}\perp\boldsymbol{b}"),
    ([styled("y=kx", "bi")], r"\mathit{y}=\mathit{kx}"),
    (['<m:r><w:sym w:font="MT Extra" w:char="F056"/></m:r>', "PQR"], r"\triangle PQR"),
    (["a=1", "<m:r><w:br/></m:r>", "b=2"], r"a=1\quad b=2"),
    ([m("eqArr", m("e", "p=mv#", m("d", m("e", "4"))))], "p=mv"),
    ([m("eqArr", m("e", "P=UI#(2-1)"))], "P=UI"),
    ([m("eqArr", m("e", "Q=It#⑤"))], "Q=It"),
]
FIELDS = [
    ([r"eq ", r"\f(\r(3),2)"], r"\frac{\sqrt{3}}{2}"),
    ([r"eq\r(3,x)"], r"\sqrt[3]{x}"),
    ([r"EQ \F(a;b)"], r"\frac{a}{b}"),
    ([r"eq \f(1\,5,f(a,b))"], r"\frac{1,5}{f(a,b)}"),
    ([r"eq \f(b,", field(r"eq \r(5)"), ")"], r"\frac{b}{\sqrt{5}}"),
    ([r"eq \f(4", sym("F070"), code("r", SYMBOL_FONT), ",3)"], r"\frac{4\pi\rho}{3}"),
    ([r"eq \f(", sym("F028"), "a＋b", sym("F029"), code("2", RAISED), ",c)"], r"\frac{(a+b)^{2}}{c}"),
    ([r"eq \f(U,R", code("1", LOWERED), code("2", LOWERED), ")"], r"\frac{U}{R_{12}}"),
    ([r"eq \o(PQ,\s\up6(→))＋\o(\s\up7(⌒),\s\do5(MN))"], r"\overrightarrow{PQ}+\overparen{MN}"),
    ([r"eq \o(v,\s\up6(－))＝\x\to(u)"], r"\overline{v}=\overline{u}"),
    ([r"eq \b\lc\[\rc\)(\a\vs4\al\co1(1，\f(3,2)))"], r"\left[1，\frac{3}{2}\right)"),
    ([r"eq \b\lc\{\rc\ (\a\vs4\al\co1(a＋b＝5,a－b＝2))"], SYSTEM),
    ([r"eq \b\bc\|(\a\co2(a,b,c,d))"], r"\left|\begin{matrix}a & b \\ c & d\end{matrix}\right|"),
    ([r"eq \i\su(k＝1,n,k)"], r"\sum_{k=1}^{n}k"),
    ([r"eq \o(=====,\s\up7(高温))"], r"\xlongequal{\text{高温}}"),
    ([r"eq \o(\s\up7(通电),\s\up 0(====),\s\do 9())"], r"\xlongequal{\text{通电}}"),
    ([r"eq \o(――→,\s\up7(Cu),\s\do5(△))"], r"\xrightarrow[\triangle]{Cu}"),
    ([r"eq \o\al(14, 6)C"], "{}_{6}^{14}C"),
]
# The pieces of a paragraph, and its text.
PARAGRAPHS = [
    (["周期T＝2π", field(r"eq \r(\f(m,k))"), "。"], r"周期$T=2\pi\sqrt{\frac{m}{k}}$。"),
    (["得s=2×", HALF, "×8×3 m=2．4 m，"], r"得$s=2\times\frac{1}{2}\times8\times3\ m=2.4\ m$，"),
    (["E", word_run("p", LOWERED), "＝", HALF, "kx", word_run("2", RAISED)], r"$E_{p}=\frac{1}{2}kx^{2}$"),
    (["v", field(r"eq \o\al(", code("2", RAISED), ",", code("t", LOWERED), ")"), "＝2gh"], "$v_{t}^{2}=2gh$"),
    (["含CO", field(r"eq \o\al(2－,3)"), "的溶液"], "含$CO_{3}^{2-}$的溶液"),
    (["2Mg＋O₂", field(r"eq \o(===,\s\up7(点燃))"), "2MgO"], r"$2Mg+O₂\xlongequal{\text{点燃}}2MgO$"),
    (["x", field(code(r"eq \f(1,3)", RAISED))], r"$x^{\frac{1}{3}}$"),
    (["F浮＝", HALF, "G"], r"$F_{\text{浮}}=\frac{1}{2}G$"),
    (["点P(", HALF, "，0)在(0，", HALF, "]上"], r"点$P(\frac{1}{2},0)$在$(0,\frac{1}{2}]$上"),
    ([maths("a+b="), " ", maths("c")], "$a+b=c$"),
    (["so y = ", HALF, " x holds"], r"so $y=\frac{1}{2}$ x holds"),
    (["A．", HALF, "B．2", HALF, " C．－", HALF], r"A．$\frac{1}{2}$B．$2\frac{1}{2}$ C．$-\frac{1}{2}$"),
    (["A.", HALF, " A\tB.", HALF, " A"], r"A.$\frac{1}{2}\ A$ B.$\frac{1}{2}\ A$"),
    (["(1)", HALF, " (2)", HALF, " －3"], r"(1)$\frac{1}{2}$ (2)$\frac{1}{2}$ －3"),
    (["则", maths("x"), "＝（  ）"], "则$x$＝（ ）"),
    ([maths("v=at"), "（2分）"], "$v=at$（2分）"),
    ([maths("v=gt"), "B球落地，", maths("I=2"), " A正确"], "$v=gt$B球落地，$I=2$ A正确"),
    ([maths("x=1"), maths("y=2"), "，", maths("z")], "$x=1$ $y=2$，$z$"),
    ([maths("7-2="), " ", maths("3×3="), maths("8+1=")], r"$7-2=$ $3\times3=$ $8+1=$"),
    (["斜面", maths("("), "光滑", maths(")"), maths("A．h=2；")], "斜面(光滑)A．$h=2$；"),
    (["步骤", field(r"eq \o\ac(○,12)"), field(r"= 3 \* GB3"), maths("④")], "步骤⑫③④"),
    ([field(r'EQ \* jc2 \* "Font:宋体" \* hps10 \o\ad(\s\up 9(hán),焓)'), "变"], "焓变"),
    ([field("QUOTE ", maths("a=b"), result=word_run("图")), "，", field("PAGE", result=word_run("7"))], "$a=b$，7"),
    ([field(r"eq \f(1,2)", result=word_run("12"))], r"$\frac{1}{2}$"),
    ([r'<w:fldSimple w:instr="eq \r(2)"/>'], r"$\sqrt{2}$"),
    (["甲", sym("F022", "Wingdings 3"), "乙", word_run("丙", "<w:vanish/>")], "甲→乙"),
    (["S=a", word_run("2", '<w:position w:val="8"/><w:sz w:val="12"/>')], "S=a^{2}"),
    ([sym("F072"), "=m/V"], "ρ=m/V"),
    (["$a", "+b$", f"<w:del>{word_run('$c$')}</w:del>"], "$a+b$"),
]


@pytest.mark.parametrize(
    ("xml", "latex"),
    [(maths(*parts), latex) for parts, latex in OFFICE_MATH] + [(field(*parts), latex) for parts, latex in FIELDS],
    ids=[latex for _, latex in OFFICE_MATH + FIELDS],
)
def test_equations(read, xml, latex):
    loaded = read("a.docx", docx(p("已知", xml)))
    assert (loaded.texts, loaded.problems) == ([f"已知${latex}$"], [])
    assert read_span(latex).parsed
    assert not display_latex(latex).startswith(r"\text{")


@pytest.mark.parametrize(("parts", "text"), PARAGRAPHS, ids=[text for _, text in PARAGRAPHS])
def test_paragraphs(read, parts, text):
    assert read("a.docx", docx(p(*parts))).texts == [text]


def test_an_equation_of_a_system_finds_it():
    assert compare_formulas("a+b=5", SYSTEM)["level"] == "exact"


def test_a_script_may_come_from_a_style(read):
    style = f'<w:styles xmlns:w="w"><w:style w:styleId="Up"><w:rPr>{RAISED}</w:rPr></w:style></w:styles>'
    body = p("V=a", word_run("3", '<w:rStyle w:val="Up"/>'))
    assert read("a.docx", docx(body, {"styles.xml": style.encode()})).formulas() == ["V=a^{3}"]


def test_an_equation_that_became_a_picture_keeps_its_source(read):
    source = escape(f'<w:wordDocument xmlns:w="w" xmlns:m="m">{maths("F=ma")}</w:wordDocument>')
    picture = f'<w:r><w:pict><v:shape equationxml="{source}"><v:imagedata r:id="1.png"/></v:shape></w:pict></w:r>'
    assert read("a.docx", docx(p(field("QUOTE ", picture, result=picture)))).formulas() == ["F=ma"]


def test_joining_loses_no_character(read):
    chance = random.Random(3)
    pieces = [*"xA2=＋－()（）[，.． 的:|", "m/s", "sin", "(1)", "B．", maths("q"), maths("q=q"), field(r"eq \r(q)")]
    paragraphs = [chance.choices(pieces, k=chance.randint(2, 10)) for _ in range(600)]
    loaded = read("a.docx", docx("".join(p("甲", *parts, "乙") for parts in paragraphs)), split=False)

    def letters(text):
        return [character for character in text if character in "xAB12的"]

    typed = "".join(part for parts in paragraphs for part in parts if not part.startswith("<"))
    assert letters("".join(loaded.texts)) == letters(typed)


def test_any_field_code_is_read(read):
    chance = random.Random(4)
    pieces = [*"(),;\\ a2→○=", *(rf"\{switch}(" for switch in "abdfilorsx"), r"\s\up6(", r"\o\al(", r"\b\lc\{(", "点燃"]
    fields = [field("eq " + "".join(chance.choices(pieces, k=chance.randint(0, 14)))) for _ in range(1_500)]
    loaded = read("a.docx", docx("".join(p("甲", each) for each in fields)), split=False)
    assert "".join(loaded.texts).count("甲") == len(fields)
