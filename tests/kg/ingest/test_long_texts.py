"""A long text takes another way through indexing, which must lead to the same store."""

import pickle

import pytest

from kg.index import form_hits, spool
from kg.ingest import analysis, executor
from kg.store.editing import corpus
from kg.tags import candidates
from loaders.documents.markdown import read_text
from loaders.limits import PARAGRAPH_CHARACTERS


def test_the_store_is_the_same(new_library, folder, problems, monkeypatch):
    texts = [text for _, text in problems(range(30))]
    (folder / "讲义.md").write_text("".join(f"# 第{n}节\n\n{text} $q+*/w$\n\n" for n, text in enumerate(texts)))
    (folder / "试卷.md").write_text("".join(f"{n}. {text}\n\n" for n, text in enumerate(texts, 1)))
    short, long = new_library(), new_library()
    report = short.index(folder)
    monkeypatch.setattr(executor, "LONG_CHARACTERS", 1000)
    monkeypatch.setattr(executor, "BATCH_BYTES", 1000)
    monkeypatch.setattr(analysis, "UNPACKED_TREES", 7)
    monkeypatch.setattr(spool, "LOOSE_BYTES", 3000)
    monkeypatch.setattr(analysis, "BLOCK_ROWS", 50)
    monkeypatch.setattr(form_hits, "PREPARED_FROM", 0)
    monkeypatch.setattr(candidates, "FORMS_AT_ONCE", 5)
    monkeypatch.setattr(corpus, "LOAD_BYTES", 20_000)
    assert long.index(folder, "--jobs=2") == report
    assert (long.triples(), long.rankings()) == (short.triples(), short.rankings())


def test_a_spool_crosses_processes(monkeypatch):
    monkeypatch.setattr(spool, "LOOSE_BYTES", 10)
    items = spool.Spool()
    for number in range(25):
        items.append(number, 1)
    assert list(pickle.loads(pickle.dumps(items))) == list(items) == list(range(25))


@pytest.mark.parametrize("unit", ["斜边 $c$ 最长。\n", "斜边$c$最长。", "文$c$$d$", "文"])
def test_a_text_without_breaks_is_divided_and_loses_nothing(unit):
    text = unit * (2 * PARAGRAPH_CHARACTERS // len(unit) + PARAGRAPH_CHARACTERS // 4)
    paragraphs = read_text(text)
    assert len(paragraphs) > 2
    assert "".join("".join(paragraph.text for paragraph in paragraphs).split()) == "".join(text.split())
