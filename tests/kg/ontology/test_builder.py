"""The builder's rules, on small encyclopedias written for the purpose."""

import pytest

from kg.ontology.builder.building import mine_encyclopedia
from kg.ontology.builder.synonyms import mine, translations
from kg.ontology.builder.writing import hierarchy
from kg.ontology.entries import OntologyError

# A sentence, the entry that it opens, and the synonyms in it.
SYNONYMS = [
    ("亦称勾股弦定理、毕达哥拉斯定理。", "勾股定理", {"勾股定理=勾股弦定理", "勾股定理=毕达哥拉斯定理"}),
    ("抽屉原理，又称「鸽巢原理」或鸽笼原理。", "", {"抽屉原理=鸽巢原理", "抽屉原理=鸽笼原理"}),
    ("比热容（简称比热）是物质的一种性质。", "", {"比热容=比热"}),
    ("这样的数叫做素数，也叫质数。", "", {"素数=质数"}),
    ("该定律也被称为惯性定律。", "牛顿第一定律", {"牛顿第一定律=惯性定律"}),
    ("氧化钙的俗称。", "生石灰", {"生石灰=氧化钙"}),
    ("勾股定理，即毕达哥拉斯定理。", "", {"勾股定理=毕达哥拉斯定理"}),
    ("勾股定理，即两直角边平方和等于斜边平方。", "", set()),
    ("有界的多面体也称为多胞形。", "多面体", set()),
    ("当两边相等时，三角形也称为等腰三角形。", "三角形", set()),
    ("这时也称点在直线的上方。", "直线", set()),
    ("勾股定理（Pythagorean theorem）很古老。", "", {"勾股定理=Pythagorean theorem"}),
    ("广义勾股定理（law of cosines）不是它。", "", set()),
    ("The cosine law (also known as the cosine rule) relates sides.", "", {"cosine law=cosine rule"}),
    ("It is sometimes called linear momentum.", "Momentum", {"Momentum=linear momentum"}),
    ("The greatest common divisor (GCD) divides both.", "", {"greatest common divisor=GCD"}),
    ("If it is bounded, a polyhedron is also called a polytope.", "Polyhedron", set()),
]
# An entry's name and text, and its main formula.
FORMULAS = [
    ("圆周率", r"圆的周长与直径之比，记作 $\pi$。", r"\pi"),
    ("立体几何学", "研究空间图形的几何学分支。", ""),
    ("海伦公式", r"设 $p=\frac{a+b+c}{2}$，则面积为 $S=\sqrt{p(p-a)(p-b)(p-c)}$。", r"S=\sqrt{p(p-a)(p-b)(p-c)}"),
    ("欧拉定理", r"对于整数 $a$，且 $\gcd(a,m)=1$，有 $a^{\varphi(m)}\equiv 1$。", r"a^{\varphi(m)}\equiv 1"),
    ("一次函数", "图像是直线的函数。例如 $y=2x+1$。", ""),
    ("韦达定理", "方程 $ax^2+bx+c=0$ 的两根满足 $x_1+x_2=-b/a$。", "x_1+x_2=-b/a"),
    ("中线定理", "平方和的一个关系。\n\n证明：于是有 $a+b=c+d$。", ""),
    ("生石灰", r"与水反应：$\ce{CaO + H2O -> Ca(OH)2}$。", r"\ce{CaO + H2O -> Ca(OH)2}"),
    ("Momentum", "If $m=m_0$ is the mass, then the momentum is $p=mv$.", "p=mv"),
]
BOOKS = {
    "book.md": "# 第一章 力学\n## 1.1 能量\n### 动能\n又称运动能。公式为 $E=mv^2/2$。\n"
    "### 势能\n位置的能量。\n# 光学\n## 透镜\n会聚光。",
    "book.html": "<h1>力学</h1><h2>能量</h2><h3>动能</h3><p>又称<b>运动能</b>。公式为 \\(E=mv^2/2\\)。</p>"
    "<h3>势能</h3><p>位置的能量。</p><h1>光学</h1><h2>透镜</h2><p>会聚光。</p>",
    "book.tex": r"\begin{document}\chapter{力学}\section{能量}\subsection{动能}又称\emph{运动能}。公式为 $E=mv^2/2$。"
    r"\subsection{势能}位置的能量。\chapter{光学}\section{透镜}会聚光。\end{document}",
    "headwords.md": "# 力学\n## 能量\n【动能】又称运动能。公式为 $E=mv^2/2$。\n\n"
    "**势能**：位置的能量。\n# 光学\n## 透镜\n会聚光。",
}
CONTENTS = {
    "toc.tsv": "section\ttitle\tfile\n力学 > 能量\t动能\tpages/a b.md\n",
    "toc.yml": "nav:\n  - 力学:\n    - 能量:\n      - 动能: pages/a b.md\n",
    "_toc.yml": "parts:\n- caption: 力学\n  chapters:\n  - title: 能量\n"
    "    sections:\n    - {file: pages/a b, title: 动能}",
    "SUMMARY.md": "# Summary\n\n# 力学\n\n- 能量\n  - [动能](./pages/a%20b.md)\n",
}


def built(path, warnings=None):
    return mine_encyclopedia(path, (warnings if warnings is not None else []).append).entries


def written(path, text, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding=encoding)
    return path


@pytest.mark.parametrize(("text", "subject", "expected"), SYNONYMS)
def test_synonyms(text, subject, expected):
    terms = {"勾股定理", "greatest common divisor", subject.casefold()} - {""}
    assert {f"{head}={name}" for head, name, _ in (*mine(text, terms, subject), *translations(text, terms))} == expected


@pytest.mark.parametrize(("name", "text", "main"), FORMULAS)
def test_main_formula(tmp_path, name, text, main):
    [(entry, links)] = built(written(tmp_path / "page.md", f"# {name}\n{text}")).items()
    assert (entry.names, links.main) == ([name], main)


def test_equivalents_parts_and_symbols(tmp_path):
    text = (
        r"# 求根公式" "\n" r"根为 $x=\frac{-b+\sqrt{b^2-4ac}}{2a}$，其中 $a$ 为二次项系数。"
        r"于是 $2ax+b=\sqrt{b^2-4ac}$，而 $ax=b+c$ 一般不对。判别式是 $b^2-4ac$。"
    )  # fmt: skip
    [links] = built(written(tmp_path / "page.md", text)).values()
    assert (links.equivalents, links.parts) == ([r"2ax+b=\sqrt{b^2-4ac}"], ["b^2-4ac"])
    assert links.symbols == {"a": "二次项系数"}


@pytest.mark.parametrize("name", BOOKS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_every_format_gives_the_same_tree(tmp_path, name, encoding):
    entries = built(written(tmp_path / name, BOOKS[name], encoding))
    assert hierarchy(entries) == "力学\t能量\t动能\n力学\t能量\t势能\n光学\t透镜\n"
    entry, links = next(iter(entries.items()))
    assert (entry.names, links.main) == (["动能", "运动能"], "E=mv^2/2")


@pytest.mark.parametrize("name", CONTENTS)
def test_tables_of_contents(tmp_path, name):
    written(tmp_path / "pages" / "a b.md", "## 定义\n运动的能量。\n## 例题\n求 $E=mv^2$。\n## 参考资料\n无。")
    written(tmp_path / name, CONTENTS[name])
    assert hierarchy(built(tmp_path)) == hierarchy(built(tmp_path / name)) == "力学\t能量\t动能\n"


def test_a_table_of_contents_reads_nothing_outside_its_folder(tmp_path):
    written(tmp_path / "outside.md", "别处的文字。")
    written(tmp_path / "book" / "a.md", "运动的能量。")
    warnings = []
    entries = built(written(tmp_path / "book" / "toc.tsv", "势能\t../outside.md\n动能\ta.md\n"), warnings)
    assert hierarchy(entries) == "动能\n"
    assert "../outside.md" in warnings[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"), [("toc.yml", "nav: [", "cannot be read"), ("a.md", "# 动能", "no entries were found")]
)
def test_refusals(tmp_path, name, text, cause):
    with pytest.raises(OntologyError, match=cause):
        built(written(tmp_path / name, text))
