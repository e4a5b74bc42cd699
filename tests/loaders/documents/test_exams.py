"""Exam papers in LaTeX and HTML: their numbers, options, answers, tables, blanks and figures."""

import pytest

from loaders.model import UNREAD_FIGURE, UNREAD_FORMULA

EXAM_ZH = r"""\begin{question}[points=3] 哪个是矢量 \paren[B]
\begin{choices}[columns=2] \item 质量 \item 速度 \end{choices} \end{question}
\begin{question}

力的单位是 \fillin[width=4em][牛]。\end{question}
\begin{problem} 已知 $m=2$。\begin{enumerate}\item 求重力。\end{enumerate}\end{problem}
\begin{solution} 由 $G=mg$ 得。\score{6} \end{solution}"""
BHCEXAM = r"""\begin{groups}\group{选择}{共一题}\begin{questions}[s]
\question[3] 哪个是矢量 \key{B} \twochoices{质量}{速度}
\end{questions}\group{其他}{}\begin{questions}
\question 力的单位是 \key{牛}。
\question 已知 $m=2$。\begin{enumerate}\item 求重力。\end{enumerate}
\begin{solution}{6cm}\methodonly 由 $G=mg$ 得。\end{solution}\end{questions}\end{groups}"""
EXAM = r"""\begin{questions}\question[3] 哪个是矢量 \begin{choices}\choice 质量 \CorrectChoice 速度\end{choices}
\question 力的单位是 \fillin[牛][1in]。
\question 已知 $m=2$。\begin{parts}\part 求重力。\end{parts}
\begin{solution}[6cm]由 $G=mg$ 得。\end{solution}\end{questions}"""
TABLES = {
    "a.html": '<table><caption>表</caption><tr><th rowspan="2">甲<th colspan="2">$x$<tr><td><td><p>乙</table>',
    "a.xml": '<table><title>表</title><tgroup><colspec colname="a"/><colspec colname="b"/><colspec colname="c"/>'
    '<row><entry morerows="1">甲</entry><entry namest="b" nameend="c">$x$</entry></row>'
    "<row><entry/><entry><para>乙</para></entry></row></tgroup></table>",
    "a.tex": r"表\begin{tabular}{|c|c|c|}\hline \multirow{2}{*}{甲} & \multicolumn{2}{c|}{$x$} \\ \cline{2-3}"
    r" & & \textbf{乙} \\[2pt] \hline\end{tabular}",
}


def problems(loaded):
    return [document for document in loaded.documents if document.is_problem]


@pytest.mark.parametrize("source", [EXAM_ZH, BHCEXAM, EXAM], ids=["exam-zh", "BHCexam", "exam"])
def test_exam_classes(read, source):
    choice, blank, worked = problems(read("a.tex", source))
    assert [(p.role, p.text) for p in choice.paragraphs[1:]] == [
        ("option", "A. 质量"),
        ("option", "B. 速度"),
        ("answer", "B"),
    ]
    assert dict(choice.metadata)["marks"] == "3"
    assert [(p.role, p.text) for p in blank.paragraphs] == [("stem", "2. 力的单位是 ______。"), ("answer", "牛")]
    assert [p.text for p in worked.paragraphs] == ["3. 已知 $m=2$。", "(1) 求重力。", "由 $G=mg$ 得。"]


def test_declared_problem_environments(read):
    source = r"\newtheorem{ex}{Exercise}\begin{document}" + r"\begin{ex}Find $x$.\end{ex}" * 2 + r"\end{document}"
    assert [d.paragraphs[0].text for d in problems(read("a.tex", source))] == [
        f"Exercise {n}. Find $x$." for n in (1, 2)
    ]


def test_lists_are_numbered_as_a_browser_shows_them(read):
    page = '<ol><li>问<ol style="list-style: upper-latin"><li>是<li>否</ol>'
    page += '<li value="7"><p>再问<ol type="a"><li>一</ol><li>末</ol>'
    assert read("a.html", page, split=False).texts == ["1. 问", "A. 是", "B. 否", "7. 再问", "(a) 一", "8. 末"]


@pytest.mark.parametrize("name", TABLES)
def test_tables_keep_empty_and_merged_cells(read, name):
    caption, table = read(name, TABLES[name]).paragraphs
    cells = [(cell.row, table.text[cell.start : cell.end], cell.columns, cell.rows) for cell in table.cells]
    assert (caption.text, cells) == ("表", [(0, "甲", 1, 2), (0, "$x$", 2, 1), (1, "", 1, 1), (1, "乙", 1, 1)])


def test_a_table_that_lays_out_a_page_is_none(read):
    loaded = read("a.html", "<table><tr><td>菜单<td><h1>力</h1><p>正文</table>")
    assert [(paragraph.text, paragraph.cells) for paragraph in loaded.paragraphs] == [
        ("菜单", ()),
        ("力", ()),
        ("正文", ()),
    ]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", '是<u>&nbsp; &nbsp; </u>。<img src="p.png" width="96" style="height: 1in"><img src="gone.png">'),
        ("a.tex", r"是\underline{\hspace{2em}}。\includegraphics[width=1in,height=72pt]{p}\includegraphics{gone}"),
        ("a.tex", r"是\rule{21pt}{0.4pt}。\includegraphics[height=1in,width=.16\textwidth]{p}\begin{tikzpicture}"),
    ],
)
def test_blanks_sizes_and_missing_figures(read, write, png, name, source):
    write("p.png", png)
    [paragraph] = read(name, source).paragraphs
    assert (paragraph.text, [(f.width, f.height) for f in paragraph.figures]) == (
        f"是____。{UNREAD_FIGURE}",
        [(72, 72)],
    )


def test_wiris_formulas_and_never_their_spoken_text(read):
    tree = "«math xmlns=¨http://www.w3.org/1998/Math/MathML¨»«mi»a«/mi»«mo»§#60;«/mo»«mn»3«/mn»«/math»"
    spoken = '<img class="Wirisformula" alt="a less than 3"'
    loaded = read("a.html", f'<p>{spoken} data-mathml="{tree}"> and {tree} and {spoken}>')
    assert loaded.texts == [f"$a<3$ and $a<3$ and {UNREAD_FORMULA}"]
