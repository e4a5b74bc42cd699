"""HTML, XML, LaTeX and notebooks."""

import base64
import json

import pytest

X2 = "<msup><mi>x</mi><mn>2</mn></msup>"
ROW = '<span style="top:-{}em"><span class="pstrut" style="height:3em"></span><span class="mord">{}</span></span>'
KATEX = '<span class="katex"><span class="katex-html">{}</span></span>'


def stack(kind, *rows):
    return f'<span class="{kind}"><span class="vlist">{"".join(ROW.format(*row) for row in rows)}</span></span>'


HTML = [
    (r"<p>\(a&lt;b\) and $c<d$ and $e>f$", ["a<b", "c<d", "e>f"]),
    ("<p>$$a<br>=b$$</p><pre>$x$</pre><nav>$y$</nav><script>$z$</script>", ["a =b"]),
    (
        '<span class="MathJax_Preview">a</span><span class="MathJax">a</span><script type="math/tex">a<b</script>',
        ["a<b"],
    ),
    ('<script type="math/tex; mode=display">% <![CDATA[\na=b %]]></script>', ["a=b"]),
    (f"<math>{X2}</math><m:math><m:mi>y</m:mi></m:math>", ["x^{2}", "y"]),
    (f'<span class="mwe-math-element"><math alttext="x^2">{X2}</math><img alt="x^2" src="a"></span>', ["x^2"]),
    (f"<mjx-container><mjx-math>x2</mjx-math><mjx-assistive-mml><math>{X2}</math></mjx-assistive-mml>", ["x^{2}"]),
    (
        '<mjx-container><mjx-math><mjx-msup><mjx-mi><mjx-c class="mjx-c78"></mjx-c></mjx-mi>'
        '<mjx-script><mjx-mn><mjx-c class="mjx-c32"></mjx-c></mjx-mn></mjx-script></mjx-msup></mjx-math>',
        ["x^{2}"],
    ),
    (
        '<mjx-container><svg><g data-mml-node="math"><g data-mml-node="mfrac"><g data-mml-node="mn">'
        '<use data-c="31"></use></g><g data-mml-node="mi"><use data-c="78"></use></g></g></g></svg>',
        [r"\frac{1}{x}"],
    ),
    (KATEX.format("x" + stack("msupsub", (2.5, "i"), (3.4, "2"))), ["x_{i}^{2}"]),
    (KATEX.format(stack("mfrac", (2.3, "t"), (3.2, ""), (3.7, "s"))), [r"\frac{s}{t}"]),
    (
        r'<span class="math inline">\(a\)</span><div class="math">b</div><div class="math"><p>words</p></div>',
        ["a", "b"],
    ),
    ('<img class="latex" alt="a+b"><img src="https://a.example/equation?tex=c%5E2">', ["a+b", "c^2"]),
    ("<p>x<sup>2</sup>+y<sup>2</sup>=1<sup><a href='#n'>3</a></sup>", ["x^{2}+y^{2}=1"]),
    ('<div class="lesson math">勾股定理</div>', []),
    ("<body><p>$a$</body></html><p>$b$", ["a", "b"]),
]
XML = [
    ('<q><text><![CDATA[<p>$a<b$, x<sup>2</sup></p>]]></text><f latex="c"/></q>', ["a<b", "x^{2}", "c"]),
    (f'<p xmlns:m="http://www.w3.org/1998/Math/MathML">面积<m:math>{X2}</m:math>与$y$</p>', ["x^{2}", "y"]),
    (
        f"<disp-formula><alternatives><math>{X2}</math><tex-math>$$x^2$$</tex-math></alternatives></disp-formula>",
        ["x^2"],
    ),
    (r"<tex-math>\documentclass{a}\begin{document}$a$\end{document}</tex-math>", ["a"]),
    ('<!DOCTYPE a SYSTEM "a.dtd"><a><math><mi>&alpha;</mi></math></a>', [r"\alpha"]),
    ('<!DOCTYPE a [<!ENTITY law "$F=ma$">]><a>&law;</a>', ["F=ma"]),
    ('\n<?xml version="1.0" encoding="GB2312"?><题><公式>a & b</公式></题>', ["a & b"]),
]
LATEX = [
    (r"\newcommand{\f}[2][2]{#2^{#1}} $\f{x}+\f[3]y$", ["x^{2}+y^{3}"]),
    (r"\def\p#1#2{#1\cdot#2}\def\q{\p} $\q ab$", [r"a\cdot b"]),
    (r"\DeclareMathOperator{\tr}{tr}\let\e\epsilon $\tr\e$", [r"\operatorname{tr}\epsilon"]),
    (r"\let\old\sin\renewcommand{\sin}{\old\,} $\sin x$", [r"\sin\, x"]),
    (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a=b \ee", ["a=b"]),
    (r"\newenvironment{eq}{\[}{\]}\begin{eq}a\end{eq}", ["a"]),
    (r"\newcommand\R{\ensuremath{\mathbb R}} in \R", [r"\mathbb R"]),
    ("$a % one\n+b$ \\\\% $c$\n\\verb|$d$| \\iffalse $e$ \\fi \\url{a%20b} $f$", ["a +b", "f"]),
    (r"a\\[2mm] $1 and $ \\(b) \[c\]", ["1 and", "c"]),
    (r"\newgeometry{margin=1in}\mbox{area=$t$}", ["t"]),
    (r"$x$\begin{document}$y$\end{document}$z$", ["y"]),
]


@pytest.mark.parametrize(
    ("suffix", "text", "formulas"),
    [(suffix, *case) for suffix, cases in (("html", HTML), ("xml", XML), ("tex", LATEX)) for case in cases],
)
def test_each_formula_is_found_once(read, suffix, text, formulas):
    loaded = read(f"a.{suffix}", text)
    assert (loaded.formulas(), loaded.problems) == (formulas, [])


def test_a_page_without_its_furniture(read):
    page = "<title>力</title><header>Site</header><div class=sidebar>Links</div><h2>甲</h2>\n<p>勾股\n定理<b>很</b>美"
    loaded = read("a.html", page + "<table><tr><td>a<td><p>b</table><ol start=3><li>题</ol><footer>©</footer>")
    assert loaded.texts == ["甲", "勾股定理很美", "a | b", "3. 题"]
    assert (loaded.documents[0].title, loaded.paragraphs[1].heading, loaded.paragraphs[1].line) == ("力", "甲", 2)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.html", '<p>a<img class="math" src="1.png">', "picture"),
        ("a.html", '<p>a<span class="MathJax">x2</span>', "glyphs"),
        ("a.xml", '<p>a<inline-formula><inline-graphic href="1.gif"/></inline-formula></p>', "picture"),
        ("a.tex", r"\def\a{x\a} $\a$ and $b$", "without end"),
    ],
)
def test_unread_formulas_are_reported(read, name, text, cause):
    loaded = read(name, text)
    assert loaded.documents
    assert [cause in problem.cause for problem in loaded.problems if problem.kind == "formula"] == [True]


def test_entities_read_no_file(read, write):
    other = write("other.txt", "private")
    loaded = read("a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>text &e;</a>')
    assert loaded.texts == ["text"]
    assert "&e;" in loaded.problems[0].cause


def test_latex_prose(read):
    source = "\\title{力}\n\\begin{document}\n\\section{甲}\\label{s}\n% note\n"
    source += "勾股\n定理\\textbf{很}美 50\\%\\cite{x}."
    loaded = read("a.tex", source + "\n\nEnd")
    assert [(p.text, p.line) for p in loaded.paragraphs] == [("力", 1), ("甲", 3), ("勾股定理很美 50%.", 5), ("End", 8)]


def test_includes_stay_inside_the_folder(read, write, png):
    write("outside.tex", "$z$")
    write("book/style.sty", r"\newcommand{\m}{a}")
    write("book/parts/one.tex", "$\\m$\n\n\\input{parts/one}\\input{two}\\includegraphics{f}\n\n")
    write("book/parts/two.tex", "$b$")
    write("book/img/f.png", png)
    text = "\\usepackage{style}\\graphicspath{{img/}}\\input{parts/one}\\input{../outside}\n\n$c$"
    loaded = read("book/main.tex", text)
    assert loaded.formulas() == ["a", "b", "c"]
    assert (len(loaded.paragraphs[1].figures), loaded.paragraphs[-1].line) == (1, 3)
    assert ["../outside" in problem.cause for problem in loaded.problems] == [True]


def test_notebook(read, png):
    picture = {"image/png": base64.b64encode(png).decode()}
    cells = [
        {"cell_type": "markdown", "source": ["$a$ ", "![](attachment:p.png)"], "attachments": {"p.png": picture}},
        {"cell_type": "code", "source": "x=y # $c$", "outputs": [{"data": {"text/latex": ["$b$"]}}]},
    ]
    loaded = read("a.ipynb", json.dumps({"cells": cells}))
    assert (loaded.formulas(), loaded.paragraphs[0].figures[0].data) == (["a", "b"], png)
