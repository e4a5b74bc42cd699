"""Damaged triples are refused with one error, and nothing is written over them or copied from them."""

import json
import os
import shutil
from random import Random

import pyoxigraph
import pytest
from pyoxigraph import Literal, NamedNode, Quad

from kg.store.copies.primary import catch_up
from kg.store.editing.opening import editing
from kg.store.generations import DamageError, Store
from kg.store.integrity import is_listed_whole
from kg.store.writer import BusyError, clear_old_generations, writer
from tests.support.damage import DAMAGE, DECAY, EVIDENT, contents, forget_stamps, zero_block

MESSAGE = "the store's triples are damaged"


@pytest.fixture
def bank(library, folder, write_bank, problems):
    library.index(write_bank(folder / "bank.jsonl", problems(range(6))))
    return library


def triples_of(library):
    return library.store.current().folder / "triples"


def assert_refused(library, folder):
    before, output = contents(library.path), folder.parent / "copy"
    for command in (
        ["backup", f"--output={output}.zip"],
        ["export", f"--output={output}.nq"],
        ["status"],
        ["search", "勾股定理"],
        ["query", "ASK {}"],
        ["index", folder],
        ["remove", "q0"],
        ["serve", "--port=0"],
    ):
        assert MESSAGE in library.run(*command, status=1).stderr, command
    with pytest.raises(DamageError):
        catch_up(Store(output), str(library.path))
    assert contents(library.path) == before
    assert not Store(output).exists() and not list(folder.parent.glob("*copy.*"))


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_refused(bank, folder, kind):
    DAMAGE[kind](triples_of(bank), Random(1))
    if kind in EVIDENT:
        assert not bank.store.is_sound()
    assert_refused(bank, folder)


@pytest.mark.parametrize("kind", [kind for kind in EVIDENT if "zeroed" not in kind and kind != "a lost table"])
def test_damage_is_refused_without_stamps(bank, folder, kind):
    forget_stamps(bank.store.current().folder)
    EVIDENT[kind](triples_of(bank), Random(1))
    assert_refused(bank, folder)


def test_every_cut_that_loses_triples_is_noticed_without_stamps(bank):
    with editing(bank.store) as draft:
        draft.triples.add(last := Quad(NamedNode("urn:x:s"), NamedNode("urn:x:p"), Literal(1), NamedNode("urn:x:g")))
    triples = triples_of(bank)
    manifest = next(triples.glob("MANIFEST-*"))
    assert is_listed_whole(triples)
    for size in reversed(range(manifest.stat().st_size)):
        os.truncate(manifest, size)
        assert not is_listed_whole(triples) or last in pyoxigraph.Store.read_only(str(triples))


def test_a_store_without_stamps_opens_and_gets_them(bank):
    before = bank.triples()
    forget_stamps(bank.store.current().folder)
    assert json.loads(bank.run("status", "--json").stdout)["documents"] == 6
    assert bank.search("勾股定理") and bank.triples() == before
    assert bank.store.current().manifest.triples


@pytest.mark.parametrize("command", [["status", "--verify"], ["search", "勾股定理"], ["backup", "--output=copy.zip"]])
def test_zeroed_blocks_without_stamps_give_the_same_error(bank, command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    forget_stamps(bank.store.current().folder)
    for table in triples_of(bank).glob("*.sst"):
        # Every block of data, but not the index at the end, so that the store still opens.
        with table.open("r+b") as file:
            file.write(bytes(table.stat().st_size // 2 if table.stat().st_size > 2**16 else 0))
    before = contents(bank.path)
    assert MESSAGE in bank.run(*command, status=1).stderr
    assert contents(bank.path) == before


def test_verify_finds_decay_and_an_intact_copy_mends_it(bank):
    assert json.loads(bank.run("status", "--verify", "--json").stdout)["verified"]
    table = max(triples_of(bank).glob("*.sst"), key=os.path.getsize)
    intact = table.read_bytes()
    zero_block(table, Random(0), keep_time=True)
    assert table.name in bank.run("status", "--verify", status=1).stderr
    assert MESSAGE in bank.run("remove", "q0", status=1).stderr
    table.write_bytes(intact)
    bank.run("remove", "q0")


def test_verify_reads_the_index_and_the_figures(library, folder):
    (folder / "图.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(20))
    (folder / "课.md").write_text("勾股定理 ![](图.png)", encoding="utf-8")
    library.index(folder)
    zero_block(library.store.current().folder / "lexicon.json", Random(0), keep_time=True)
    assert "the index is damaged" in library.run("status", "--verify", status=1).stderr
    assert library.found("勾股定理")
    library.run("status", "--verify")
    library.store.all_figures()[0].write_bytes(b"other")
    assert "figures/" in library.run("status", "--verify", status=1).stderr


def test_a_write_does_not_approve_decay(bank):
    with editing(bank.store) as draft:
        zero_block(max(triples_of(bank).glob("*.sst"), key=os.path.getsize), Random(0), keep_time=True)
        draft.triples.add_graph(NamedNode("urn:x:g"))
    bank.run("status", "--verify", status=1)


def test_a_copy_with_new_times_is_sound(bank, tmp_path):
    copy = Store(shutil.copytree(bank.path, tmp_path / "copy", copy_function=shutil.copyfile))
    assert copy.is_sound()
    generation = copy.current()
    stamps = generation.manifest.triples
    assert all((generation.folder / name).stat().st_mtime_ns == time for name, (_, time, _) in stamps.items())


def test_an_earlier_generation_outlives_a_damaged_one(bank):
    earlier = bank.store.current()
    bank.run("remove", "q0")
    folder = earlier.folder
    del earlier
    EVIDENT["a cut MANIFEST"](triples_of(bank), Random(0))
    clear_old_generations(bank.store)
    assert folder.exists()


def test_a_backup_replaces_a_damaged_store(bank, tmp_path):
    before = bank.triples()
    bank.run("backup", "-o", tmp_path / "backup.zip")
    EVIDENT["a cut MANIFEST"](triples_of(bank), Random(0))
    bank.run("restore", tmp_path / "backup.zip", "--replace")
    assert bank.triples() == before


@pytest.mark.parametrize("kind", ["a cut MANIFEST", DECAY])
def test_a_damaged_replica_copies_its_primary_again(bank, tmp_path, kind):
    replica = Store(tmp_path / "replica")
    catch_up(replica, str(bank.path))
    DAMAGE[kind](replica.current().folder / "triples", Random(0))
    with pytest.raises(DamageError):
        replica.current().verify()
    assert catch_up(replica, str(bank.path)) and not catch_up(replica, str(bank.path))
    replica.current().verify()
    assert len(replica.all_generations()) == 1


def test_deleted_lock_files_change_nothing(bank):
    def delete_locks():
        for path in bank.path.rglob("*lock"):
            path.unlink()

    reader = bank.store.current()
    delete_locks()
    with writer(bank.store):
        delete_locks()
        assert json.loads(bank.run("status", "--json").stdout)["writing"]
        with pytest.raises(BusyError), writer(bank.store, wait=0):
            pass
    bank.run("remove", "q0")
    assert reader.folder.exists() and bank.search("勾股定理")


def test_a_command_that_is_stuck_on_decay_ends(bank, gougu):
    for table in triples_of(bank).glob("*.sst"):
        if table.stat().st_size > 2**16:
            zero_block(table, Random(0), keep_time=True)
    done = gougu(
        "query",
        "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }",
        "--timeout=1000",
        "--store",
        bank.path,
        check=False,
        timeout=100,
    )
    assert MESSAGE in done.stderr and done.returncode == 1


def test_what_was_removed_is_verified_and_outlives_a_cut_catalogue(bank):
    bank.run("remove", "q0")
    catalogue = bank.store.current().folder / "sources.json"
    intact = catalogue.read_bytes()
    catalogue.write_bytes(intact[:50])
    before = contents(bank.path)
    for command in (["remove", "q1"], ["status", "--verify"]):
        assert "sources.json" in bank.run(*command, status=1).stderr
    assert bank.search("勾股定理") and contents(bank.path) == before
    catalogue.write_bytes(intact)
    bank.run("status", "--verify")
    min((bank.path / "kept").iterdir()).write_bytes(b"other")
    assert "kept/" in bank.run("status", "--verify", status=1).stderr
