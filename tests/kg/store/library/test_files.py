"""Uploads, reports, removing and bringing back, backups, and erasing for good."""

import gzip
import io
import shutil
import threading
import zipfile

import pytest
from pyoxigraph import NamedNode

from formulas.errors import GouguError
from kg.store.editing import reading
from kg.store.editing.erasing import erase
from kg.store.editing.opening import editing
from kg.store.generations import StoreError
from kg.store.library import keeping, kinship
from tests.support.papers import QUESTIONS, paper, picture

FIRST, SECOND = ["ladder", "box", "curve"], ["lamp", "salt", "dice"]
CONFIRMED = {"+free_fall"}


def outcomes(report):
    return [(line.id, line.outcome) for line in report.by_file]


def uploads(library):
    folder = library.path / "uploads"
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.fixture
def uploaded(library):
    library.upload({"期中.md": paper(FIRST)}, split=True)
    library.run("tag", "期中.md#2", "--confirm=自由落体运动")
    return library


def test_an_upload_replaces_only_its_own_earlier_version(uploaded):
    def send(questions):
        return outcomes(uploaded.upload({"期中.md": paper(questions)}, split=True))

    assert send(SECOND) == [("期中 (2).md", "beside")]
    assert send(FIRST) == [("期中.md", "unchanged")]
    assert send([*SECOND, "train"]) == [("期中 (2).md", "updated")]
    assert send(FIRST[1:]) == [("期中.md", "updated")]
    assert uploaded.corrections() == {"期中.md#1": CONFIRMED}
    assert uploads(uploaded) == {
        "期中.md": paper(FIRST[1:]).encode(),
        "期中 (2).md": paper([*SECOND, "train"]).encode(),
    }
    uploaded.run("recover", "期中.md")
    assert (uploads(uploaded)["期中.md"], uploaded.corrections()) == (paper(FIRST).encode(), {"期中.md#2": CONFIRMED})


def test_another_school_sets_the_same_problems_with_other_numbers(uploaded):
    others = [QUESTIONS[name].replace("5", "13").replace("2", "7") for name in FIRST]
    assert outcomes(uploaded.upload({"期中.md": paper(others)}, split=True)) == [("期中 (2).md", "beside")]


@pytest.mark.parametrize("replaces", ["", "期中.md"])
@pytest.mark.parametrize("content", [b"\x1f\x8b damaged", b""])
def test_a_damaged_upload_changes_nothing(uploaded, content, replaces):
    before = uploaded.texts(), uploads(uploaded)
    assert uploaded.upload({"期中.md": content}, replaces).skipped == 1
    assert uploaded.upload({"另一份.md": content}).skipped == 1
    assert (uploaded.texts(), uploads(uploaded)) == before
    assert [file["file"] for file in uploaded.json("library")] == ["期中.md"]


def test_a_bank_that_is_cut_short_does_not_replace_the_good_one(library):
    whole = gzip.compress("\n".join(f'{{"id": "q{n}", "text": "求 {n**5} 的因数"}}' for n in range(60)).encode())
    library.upload({"题库.jsonl.gz": whole})
    assert library.upload({"题库.jsonl.gz": whole[:-30]}).skipped
    assert (len(library.texts()), uploads(library)) == (60, {"题库.jsonl.gz": whole})


@pytest.mark.parametrize("place", ["kg.store.library.keeping.sync", "kg.store.writer.point_to"])
def test_an_upload_to_a_full_disk_changes_nothing(uploaded, monkeypatch, place):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    before = uploaded.texts(), uploads(uploaded), sorted(keeping.Keep(uploaded.store).folder.iterdir())
    monkeypatch.setattr(place, full)
    with pytest.raises(StoreError, match="No space"):
        uploaded.upload({"期中.md": paper([*FIRST, "train"])})
    assert (uploaded.texts(), uploads(uploaded), sorted(keeping.Keep(uploaded.store).folder.iterdir())) == before


def test_each_upload_keeps_its_own_picture_of_a_shared_name(library):
    library.upload({"甲.md": QUESTIONS["box"] + "![](a.png)", "a.png": picture("red")})
    library.upload({"乙.md": QUESTIONS["lamp"] + "![](a.png)", "a.png": picture("blue")})
    library.run("remove", "乙.md")
    assert outcomes(library.upload({"甲.md": QUESTIONS["box"] + "如图![](a.png)"})) == [("甲.md", "updated")]
    assert [path.read_bytes() for path in library.store.all_figures()] == [picture("red")]
    library.run("recover", "乙.md")
    assert {path.read_bytes() for path in library.store.all_figures()} == {picture("red"), picture("blue")}


def test_a_file_is_renamed_replaced_removed_and_brought_back(uploaded):
    uploaded.run("rename", "期中.md", "一中")
    assert (uploaded.corrections(), list(uploads(uploaded))) == ({"一中.md#2": CONFIRMED}, ["一中.md"])
    assert outcomes(uploaded.upload({"期中.md": paper(["train", *FIRST])})) == [("一中.md", "updated")]
    assert outcomes(uploaded.upload({"别名.txt": paper(FIRST[1:])}, "一中.md")) == [("一中.txt", "updated")]
    assert (uploaded.corrections(), list(uploads(uploaded))) == ({"一中.txt#1": CONFIRMED}, ["一中.txt"])
    for name in ("../x", "", "a#1", "题" * 100):
        uploaded.run("rename", "一中.txt", name, status=1)
    before = uploaded.texts()
    uploaded.run("remove", "一中.txt")
    assert (uploaded.texts(), uploads(uploaded)) == ({}, {})
    assert uploaded.json("library", "--removed")[0].items() >= {"reason": "removed", "corrections": 1}.items()
    uploaded.upload({"一中.txt": paper(SECOND)}, split=True)
    uploaded.run("recover", "一中.txt")
    assert uploaded.corrections() == {"一中 (2).txt#1": CONFIRMED}
    assert len(uploaded.texts()) > len(before)
    assert "already" in uploaded.run("rename", "一中 (2).txt", "一中.txt", status=1).stderr


def test_one_problem_and_a_pruned_file_are_brought_back(library, folder):
    (folder / "卷.md").write_text(paper(FIRST), encoding="utf-8")
    library.index(folder, "--split")
    library.run("tag", "卷.md#2", "--confirm=自由落体运动")
    before = library.texts(), library.corrections()
    for undo in (["recover", "卷.md#2"], ["index", folder]):
        library.run("remove", "卷.md#2")
        assert "卷.md#2" not in library.texts()
        library.run(*undo)
        assert (library.texts(), library.corrections()) == before
    (folder / "卷.md").unlink()
    assert "gougu recover @" in library.run("index", folder, "--prune").stdout
    library.run("recover", "卷.md")
    assert (library.texts(), library.corrections()) == before
    assert "nothing removed" in library.run("recover", "别的.md", status=1).stderr


def test_the_report_of_each_file(library, folder):
    text = (
        "# 卷\n\n1．求 $x+1=2$ 的解。![](a.png)\n\n【答案】$x=1$\n\n2．化简 $\\frac{1}{$。\n\n3．求 $y=2x$ 的斜率。\n"
    )
    (folder / "卷.md").write_text(text, encoding="utf-8")
    (folder / "a.png").write_bytes(picture("red"))
    (folder / "题库.jsonl").write_text('{"text": "求和"}\n' + "{broken\n" * 88, encoding="utf-8")
    (folder / "空.md").write_text(" \n")
    (folder / "扫描.md").write_text("![](a.png)")
    done = library.run("index", folder, "--split", status=3)
    assert "卷.md: 3 problems, 1 with an answer; 3 formulas read, 1 unread; 1 figure" in done.stdout
    assert [line.endswith("(88 like this)") for line in done.stderr.splitlines() if "题库" in line] == [True]
    assert "扫描.md: skipped file: it has no text layer" in done.stderr
    assert "空.md: skipped file: it holds no text" in done.stderr
    names = ("outcome", "problems", "answered", "formulas", "unread_formulas", "figures")
    lines = {line["file"]: line for line in library.index(folder, status=3)["reports"]}
    assert [lines["卷.md"][name] for name in names] == ["unchanged", 3, 1, 3, 1, 1]
    assert (lines["空.md"]["outcome"], lines["题库.jsonl"]["faults"][0]["count"]) == ("skipped", 88)
    assert library.json("library", "题库.jsonl")[0]["faults"][0]["count"] == 88


def test_a_backup_holds_uploads_removals_and_empty_graphs(uploaded, library_at, tmp_path):
    uploaded.upload({"期中.md": paper(["ladder", "curve"])})
    with editing(uploaded.store) as draft:
        draft.triples.add_graph(NamedNode("urn:x:empty"))
    uploaded.run("backup", "-o", tmp_path / "backup.zip")
    expected = uploads(uploaded)
    shutil.rmtree(uploaded.path)
    (copy := library_at(tmp_path / "copy")).run("restore", tmp_path / "backup.zip")
    assert (uploads(copy), list(copy.store.current().triples.named_graphs())) == (expected, [NamedNode("urn:x:empty")])
    assert outcomes(copy.upload({"期中.md": paper(["ladder", "curve"])})) == [("期中.md", "unchanged")]
    copy.run("recover", "期中.md")
    assert copy.corrections() == {"期中.md#2": CONFIRMED}


def test_a_lost_catalogue_does_not_cost_the_uploads(uploaded):
    (uploaded.store.current().folder / "sources.json").write_text("{")
    assert "restore a backup" in uploaded.run("remove", "期中.md#1", status=1).stderr
    assert list(uploads(uploaded)) == ["期中.md"]


SECRETS = ("ZQXJKVWPLM", "鑫燚淼垚犇", "7391846205")
LEAKED = "绝密 ZQXJKVWPLM：鑫燚淼垚犇满足 $x=7391846205$，求它的值和它的平方。![](密.png)"


def traces(library):
    """The files of the store that hold some of the secret, packed or not."""
    wanted = [
        picture("purple"),
        *(form.encode() for text in SECRETS for form in (text, text.lower(), ascii(text)[1:-1])),
    ]
    found = set()
    for path in filter(lambda path: path.is_file(), library.path.rglob("*")):
        content = path.read_bytes()
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        if any(secret in content for secret in wanted):
            found.add(path.relative_to(library.path).parts[0])
    return found


@pytest.mark.parametrize("first", [[], ["remove", "期末.md"], ["rename", "期末.md", "改名.md"]], ids=str)
@pytest.mark.parametrize("number", ["", "#2"])
def test_erasing_leaves_no_trace_in_any_file(uploaded, first, number):
    uploaded.upload({"期末.md": paper([*SECOND, LEAKED]), "密.png": picture("purple")}, split=True)
    uploaded.run("tag", "期末.md#4", "--confirm=勾股定理")
    uploaded.upload({"期末.md": paper(["lamp", LEAKED.replace("平方", "立方"), "salt", "dice"])})
    assert traces(uploaded) == {"generations", "figures", "kept", "uploads"}
    if first:
        uploaded.run(*first)
    name = first[-1] if first else "期末.md"
    uploaded.run("erase", name + number, "--yes")
    assert traces(uploaded) == set()
    assert (uploaded.corrections(), "期中.md" in uploads(uploaded)) == ({"期中.md#2": CONFIRMED}, True)
    if number and "remove" in first:
        uploaded.run("recover", name)
    assert (f"{name}#3" in uploaded.texts()) == bool(number)


def test_erasing_asks_first_and_waits_for_readers(uploaded):
    uploaded.upload({"期末.md": LEAKED, "密.png": picture("purple")})
    uploaded.run("erase", "期末.md", status=1)
    assert "nothing was erased" in uploaded.run("erase", "期末.md", "别的", "--yes", status=1).stderr
    readers = [uploaded.store.current()]
    with pytest.raises(StoreError, match="still holds"):
        erase(uploaded.store, ["期末.md"], wait=0)
    threading.Timer(1, readers.clear).start()
    uploaded.run("erase", "--yes")
    assert traces(uploaded) == set()


def test_erasing_finds_a_version_that_was_removed_before_the_paper_was_sent_again(uploaded):
    uploaded.upload({"期末.md": paper([*SECOND, LEAKED.replace("平方", "立方")])})
    uploaded.run("remove", "期末.md")
    uploaded.upload({"期末.md": paper([*SECOND, LEAKED])})
    uploaded.run("erase", "期末.md", "--yes")
    assert traces(uploaded) == set()


def test_a_store_without_a_catalogue_survives_a_failed_upload(library, folder, monkeypatch):
    """A promoted replica is such a store."""
    (folder / "卷.md").write_text(paper(FIRST), encoding="utf-8")
    library.index(folder)
    (library.store.current().folder / "sources.json").unlink()
    with pytest.raises(GouguError, match="pictures"):
        library.upload({"a.png": picture("red")})
    library.run("remove", "卷.md#1")
    assert outcomes(library.upload({"卷.md": paper(FIRST)})) == [("卷.md", "updated")]
    assert len(library.texts()) == 4


def test_answers_that_are_sent_later_join_their_own_paper_only(library):
    def questions(names):
        return paper(names).replace("【答案】略", "")

    library.upload({"期中试题.md": questions(FIRST)})
    library.upload({"期中答案.md": "参考答案\n\n1．4 m\n\n2．3\n\n3．10\n"})
    library.upload({"期中试题.md": questions(SECOND)})
    answered = {file["file"]: file["answered"] for file in library.json("library")}
    assert (answered["期中试题.md"], answered["期中试题 (2).md"]) == (3, 0)


def test_the_papers_in_an_archive(library):
    def packed(members):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, member in members.items():
                archive.writestr(name, member)
        return {"a.zip": content.getvalue()}

    library.upload(packed({"甲.md": paper(FIRST), "乙.md": paper(SECOND), "丙.md": "补充说明"}))
    for name in ("a.zip/甲.md#2", "a.zip/乙.md"):
        library.run("tag", name, "--confirm=自由落体运动")
    report = library.upload(packed({"甲.md": paper(FIRST[1:]), "乙.md": paper([*SECOND, "train"]), "丙.md": ""}))
    assert (outcomes(report), report.skipped, "a.zip/丙.md" in library.texts()) == ([("a.zip", "updated")], 1, True)
    assert library.corrections() == {"a.zip/甲.md#1": CONFIRMED, "a.zip/乙.md": CONFIRMED}
    library.run("remove", "a.zip/乙.md")
    assert sorted(library.texts()) == ["a.zip/丙.md", "a.zip/甲.md", "a.zip/甲.md#1", "a.zip/甲.md#2"]


def test_a_problem_removed_from_an_upload_stays_away_after_an_upgrade(uploaded, monkeypatch):
    uploaded.run("remove", "期中.md#2")
    before = uploaded.texts()
    monkeypatch.setattr("kg.store.editing.reading.code_fingerprint", lambda name: "newer")
    assert (uploaded.index()["documents"], uploaded.texts()) == (3, before)
    uploaded.upload({"期中.md": paper(FIRST)})
    monkeypatch.setattr("kg.store.editing.reading.code_fingerprint", lambda name: "newest")
    assert (uploaded.index()["documents"], uploaded.corrections()) == (4, {"期中.md#2": CONFIRMED})


def upgrade(monkeypatch):
    monkeypatch.setattr(reading, "code_fingerprint", lambda name: "newer")


def test_an_erased_removal_does_not_return_from_its_upload(uploaded, monkeypatch):
    uploaded.run("remove", "期中.md#1")
    uploaded.run("erase", "@1", "--yes")
    upgrade(monkeypatch)
    uploaded.index()
    assert (sorted(uploaded.texts()), uploads(uploaded)) == (["期中.md", "期中.md#2", "期中.md#3"], {})


@pytest.mark.parametrize("is_on_disk_first", [True, False])
def test_a_paper_that_is_both_uploaded_and_on_disk_is_there_once(library, folder, monkeypatch, is_on_disk_first):
    (folder / "期中.md").write_text(paper(FIRST), encoding="utf-8")
    if not is_on_disk_first:
        library.upload({"期中.md": paper(FIRST)})
    library.index(folder)
    library.run("tag", "期中.md#2", "--confirm=自由落体运动")
    library.upload({"期中.md": paper(["lamp", *FIRST])})
    upgrade(monkeypatch)
    library.index(folder)
    assert (len(library.texts()), library.corrections()) == (5, {"期中.md#3": CONFIRMED})
    (folder / "期中.md").write_text(paper(["box", "ladder", "curve"]), encoding="utf-8")
    library.index(folder)
    assert (len(library.texts()), library.corrections()) == (4, {"期中.md#1": CONFIRMED})
    assert ([file["file"] for file in library.json("library")], uploads(library)) == (["期中.md"], {})


@pytest.mark.parametrize(
    ("numbers", "outcome", "total"), [(range(5), "beside", 25), ([*range(100, 110), *range(20)], "updated", 30)]
)
def test_a_bank_is_replaced_only_by_one_that_has_most_of_its_rows(library, monkeypatch, numbers, outcome, total):
    def bank(numbers):
        return {"题库.csv": "编号,题干\n" + "".join(f"q{n},求 {n} 的平方。\n" for n in numbers)}

    monkeypatch.setattr(kinship, "SAMPLE", 5)
    monkeypatch.setattr(kinship, "MAX_COMPARED", 10)
    library.upload(bank(range(20)))
    report = library.upload(bank(numbers))
    assert (report.by_file[0].outcome, report.total_documents) == (outcome, total)
