"""Makes format-1.tar.xz: a store and its backup, as release 0.1.0 writes them.

git worktree add ../release a35d878
python -m tests.support.make_format_1 ../release
"""

import io
import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import docx

from tests.support.ontologies import write_ontology
from tests.support.papers import QUESTIONS, paper, picture
from tests.support.servers import run_gougu, serving, wait_until

ARCHIVE = Path(__file__).with_name("format-1.tar.xz")
ADDITION = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:x:mine> a <urn:gougu:section:triangles> ; skos:prefLabel "梯子模型"@zh .
"""
UPDATE = """INSERT DATA { c:free_fall skos:altLabel "落体妙法"@zh GRAPH <urn:x:notes> { <urn:x:s> <urn:x:p> "备注" } } ;
CREATE GRAPH <urn:x:empty>"""
CORRECTIONS = {
    "整卷.md": "--confirm=勾股定理",
    "分题.docx#2": "--confirm=自由落体运动",
    "q-2": "--confirm=梯子模型",
    "期中.md#2": "--reject=余弦定理",
}


ROWS = [("甲", "box", "三"), ("乙", "ball", "两秒"), ("丙", "lamp", "半安")]
# Files that are read rightly only with options, which that release did not record: content, encoding, options.
WITH_OPTIONS = {
    "选列.csv": (
        "序,题目,正题,解\n"
        + "".join(f"a{n},{title},{QUESTIONS[text]},{answer}\n" for n, (title, text, answer) in enumerate(ROWS)),
        "gb18030",
        ["--column=id=序", "--column=question=正题", "--column=answer=解"],
    ),
    "无常名.tsv": (
        f"号\t名\t正题\nb1\t掷骰子\t{QUESTIONS['dice']}\n",
        "utf-8",
        ["--column=id=号", "--column=title=名", "--column=text=正题"],
    ),
    "两列.jsonl": ('{"id": "c1", "text": "摘要", "全文": "求圆的面积。"}\n', "utf-8", ["--column=text=全文"]),
    "俄文.txt": ("Теорема Пифагора", "cp1251", ["--encoding=cp1251"]),
    "无标记.md": ("物体从静止开始下落，$h=gt^2/2$。", "utf-16-le", ["--encoding=utf-16-le"]),
}


def write_files(folder: Path) -> None:
    folder.mkdir()
    (folder / "整卷.md").write_text(paper(["ladder", "curve", "dice"], "整卷"), encoding="utf-8")
    document = docx.Document()
    for number, name in enumerate(["box", "ball", "lamp"], 1):
        document.add_paragraph(f"{number}．{QUESTIONS[name]}")
    document.save(str(folder / "分题.docx"))
    rows = f"编号,题干\nq-1,{QUESTIONS['salt']}\nq-2,一架梯子斜靠在墙上，求它的长度。\n"
    (folder / "题库.csv").write_text(rows, encoding="utf-8")


def make(release: Path, folder: Path) -> None:
    os.environ["PYTHONPATH"] = str(release)
    os.environ["GOUGU_ONTOLOGY"] = str(write_ontology(folder / "ontology.ttl", checkout=release))
    os.environ["GOUGU_STORE"] = str(store := folder / "store")
    write_files(files := folder / "资料")
    (folder / "mine.ttl").write_text(ADDITION, encoding="utf-8")
    run_gougu("ontology", "add", folder / "mine.ttl")
    run_gougu("index", files / "整卷.md", files / "题库.csv")
    run_gougu("index", files / "分题.docx", "--split")
    for name, (content, encoding, options) in WITH_OPTIONS.items():
        (files / name).write_bytes(content.encode(encoding))
        run_gougu("index", files / name, *options)
    uploads = {
        "删题.md": paper(["求一的平方。", "求二的立方根。", "求三的倒数。"], ""),
        "期中.md": paper(["train", "如图，求红色正方形的面积。![](图.png)", "salt"]),
        "图.png": picture("red"),
        "撤回.md": "这份试题已经撤回。",
    }
    with serving(store, "--workers", 1, token="token") as server:
        sent = [("files", (name, content)) for name, content in uploads.items()]
        address = server.client.post("/add", files=sent, data={"split": "1"}).headers["location"]
        wait_until(lambda: 'id="progress"' not in server.client.get(address).text)
        server.client.post("/sparql", data={"update": UPDATE}).raise_for_status()
    run_gougu("remove", "撤回.md", "删题.md#2")
    for document_id, correction in CORRECTIONS.items():
        run_gougu("tag", document_id, correction)
    run_gougu("backup", "-o", folder / "backup.zip")
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz") as archive:
        for name in ("store", "资料", "backup.zip"):
            archive.add(folder / name, name)
    ARCHIVE.write_bytes(packed.getvalue())


if __name__ == "__main__":
    scratch = Path(tempfile.mkdtemp(prefix="gougu-format-1-"))
    try:
        make(Path(sys.argv[1]).resolve(), scratch)
    finally:
        shutil.rmtree(scratch)
