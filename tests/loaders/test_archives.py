"""Zip archives as sites deliver them."""

import json
import tempfile

import pytest

from loaders import limits
from tests.support.format_samples import docx, word_run, zipped


def in_code_page(name, content, encoding):
    """zipfile marks every name that is not ASCII as UTF-8, so the name is put in afterwards."""
    written = name.encode(encoding)
    return zipped({"N" * len(written): content}).replace(b"N" * len(written), written)


def faults(loaded):
    return [(fault.kind, fault.file) for fault in loaded.problems]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_names_that_do_not_state_their_encoding(read, encoding):
    loaded = read("下载.zip", in_code_page("高一物理\\期中试卷.md", b"$F=ma$", encoding))
    assert [document.id for document in loaded.documents] == ["下载.zip/高一物理/期中试卷.md"]


def test_an_archive_is_read_as_a_folder(read, png):
    inner = zipped({"bank.csv": "id,题干\nq,求力".encode(), "a.docx": docx(f"<w:p>{word_run('U=IR')}</w:p>")})
    members = {"notes/a.md": "如图![](../p.png)".encode(), "p.png": png, "more.zip": inner, "说明.url": b"x"}
    loaded = read("a.zip", zipped(members | {"__MACOSX/._a.md": b"\0", "~$a.docx": b"\0", "empty/": b""}))
    assert [document.id for document in loaded.documents] == ["a.zip/more.zip/a.docx", "q", "a.zip/notes/a.md"]
    assert (loaded.paragraphs[-1].figures[0].data, loaded.problems) == (png, [])


def test_a_paper_finds_its_answers_in_the_archive(read):
    members = {
        "单元测试试题.md": "1. 求速度。\n\n2. 求密度。\n\n3. 求压强。",
        "单元测试答案.md": "1. 甲\n\n2. 乙\n\n3. 丙",
    }
    loaded = read("a.zip", zipped({name: text.encode() for name, text in members.items()}))
    problems = [document for document in loaded.documents if document.id.startswith("a.zip/单元测试试题.md#")]
    assert [problem.paragraphs[-1].text[-1] for problem in problems] == ["甲", "乙", "丙"]


def test_odd_names_lose_nothing_and_stay_inside(read, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch" / "deep"
    scratch.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    names = ["../../a.md", "a.md", f"{tmp_path}/b.md", "长" * 120 + ".md"]
    loaded = read("a.zip", zipped({name: b"text %d" % number for number, name in enumerate(names)}))
    assert sorted(loaded.texts) == ["text 0", "text 1", "text 2", "text 3"]
    assert {path.name for path in tmp_path.rglob("*")} == {"a.zip", "scratch", "deep"}


def test_a_bad_member_costs_no_other(read):
    archive = bytearray(zipped({"a.md": b"first " * 9, "b.md": b"second", "c.zip": b"no", "d.rar": b"no"}))
    archive[36] ^= 0xFF
    loaded = read("a.zip", bytes(archive))
    assert (loaded.texts, faults(loaded)) == (["second"], [("file", f"a.zip/{n}") for n in ("a.md", "c.zip", "d.rar")])


def locked():
    archive = bytearray(zipped({"a.md": b"text"}))
    archive[archive.index(b"PK\1\2") + 8] |= 1
    return bytes(archive)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"text", "not a zip"),
        (zipped({"a.png": b""}), "no documents"),
        (zipped({"store.nq": b"", "a.md": b"copy"}), "gougu restore"),
        (locked(), "password"),
        (zipped({"a.zip": zipped({"a.md": bytes(30 << 20)})}), "times its size"),
        (zipped({f"{number}.md": b"" for number in range(11)}), "10 files"),
        (zipped({"a.zip": zipped({"a.zip": zipped({"a.md": b"text"})})}), "inside 2 other"),
    ],
    ids=range(7),
)
def test_refusals(read, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 10)
    monkeypatch.setattr(limits, "ARCHIVE_NESTING", 2)
    loaded = read("a.zip", content)
    assert ([(fault.kind, cause in fault.cause) for fault in loaded.problems], loaded.documents) == (
        [("file", True)],
        [],
    )


def test_indexing_again_reads_only_the_members_that_changed(gougu, write, tmp_path):
    def index(**members):
        path = write("a.zip", zipped({f"{name}.md": text.encode() for name, text in members.items()}))
        report = json.loads(gougu("index", path, "--store", tmp_path / "store", "--json").stdout)
        return report["documents"], report["removed"], report["total_documents"]

    assert index(a="速度", b="密度", c="压强") == (3, 0, 3)
    assert index(a="速度", b="浮力") == (1, 1, 2)
