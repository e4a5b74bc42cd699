"""`gougu ontology`: check, extend, export and build the ontology."""

import hashlib
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from formulas.errors import GouguError
from gougu.commands.options import json_option, print_json, printable, store_option
from kg.schooling import SUBJECTS

if TYPE_CHECKING:
    from kg.ontology.checks.running import Report
    from kg.store.generations import Store

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OUTPUT = click.Path(dir_okay=False, path_type=Path)


@click.group()
def ontology() -> None:
    """Check, extend, export and build the ontology."""


@ontology.command()
@click.argument("files", nargs=-1, type=_FILE, metavar="[FILE]...")
@json_option
def check(files: tuple[Path, ...], as_json: bool) -> None:
    """Prove what a program can prove about the entries.

    With no FILE, checks the built-in ontology. A FILE is one of its chapters, or your own Turtle or RDF/XML, which is
    checked on top of it. Exits 1 if anything fails; what cannot be decided is listed and does not fail.

    \b
    Examples:
      gougu ontology check
      gougu ontology check kg/concepts/physics/energy.ttl
      gougu ontology check mine.ttl --json
    """
    from kg.ontology.checks.running import check_files

    report = check_files(files)
    if as_json:
        remarks = [remark._asdict() for remark in report.remarks]
        print_json({"ok": report.ok, "checks": report.counts, "skipped": report.skipped, "findings": remarks})
    else:
        _print_report(report)
    click.get_current_context().exit(0 if report.ok else 1)


def _print_report(report: "Report") -> None:
    for verdict in ("note", "undecided", "failed"):
        for remark in report.remarks:
            if remark.verdict == verdict:
                click.echo(printable(f"{verdict} ({remark.check}) {remark}"))
    for name, counts in report.counts.items():
        summary = ", ".join(f"{count} {verdict.replace('note', 'listed')}" for verdict, count in counts.most_common())
        click.echo(f"{name:12} {summary or 'nothing found'}")
    for name, advice in report.skipped.items():
        click.echo(f"{name:12} not run: {advice}")


@ontology.command()
@click.argument("file", type=_FILE)
@click.option("--name", help="The name to keep it under. By default, the file's.")
@store_option
def add(file: Path, name: str | None, store: "Store") -> None:
    """Add your own entries, in Turtle or RDF/XML.

    They take effect at once, also on documents already indexed. An earlier addition of the same name is replaced.

    \b
    Examples:
      gougu ontology add mine.ttl
      gougu ontology add 竞赛.owl --name olympiad
    """
    from kg.ontology.checks.running import require_sound
    from kg.ontology.entries import read_statements
    from kg.ontology.reasoning import read_lines
    from kg.store.editing.additions import read_additions, set_addition
    from kg.store.editing.opening import editing
    from kg.triples import writable

    name = writable(name or file.name)
    if not (triples := read_statements(file)):
        raise GouguError(f"{file.name} holds no triples; to take an addition out, use: gougu ontology remove NAME")
    with editing(store, create=True) as draft:
        others = read_additions(draft.triples)
        earlier = read_lines(others.pop(name, ""))
        verb = "Replaced" if earlier else "Added"
        entries = require_sound(triples, others.values(), earlier)
        set_addition(draft, name, triples)
    click.echo(printable(f"{verb} {name}: {entries:,} entries, {len(set(triples)):,} triples."))


@ontology.command()
@click.argument("name", metavar="NAME|FILE")
@store_option
def remove(name: str, store: "Store") -> None:
    """Take an addition out again, with all that followed from it.

    \b
    Example:
      gougu ontology remove mine.ttl
    """
    from kg.store.editing.additions import read_additions, set_addition
    from kg.store.editing.opening import editing

    with editing(store) as draft:
        known = sorted(read_additions(draft.triples))
        found = [other for other in known if other == name]
        found = found or [other for other in known if other == Path(name).name or Path(other).stem == name]
        if len(found) != 1:
            raise GouguError(printable(f"no addition is named {name}; the store has: {', '.join(known) or 'none'}"))
        set_addition(draft, found[0], [])
    click.echo(printable(f"Removed {found[0]}."))


@ontology.command("list")
@store_option
@json_option
def list_additions(store: "Store", as_json: bool) -> None:
    """List the additions that a store holds.

    \b
    Example:
      gougu ontology list
    """
    from kg.store.editing.additions import read_additions

    sizes = {name: content.count("\n") for name, content in sorted(read_additions(store.current().triples).items())}
    if as_json:
        print_json([{"name": name, "triples": size} for name, size in sizes.items()])
    else:
        lines = [printable(f"{name}: {size:,} triples") for name, size in sizes.items()]
        click.echo("\n".join(lines) or "The store has only the built-in ontology.")


@ontology.command()
@click.option(
    "-o", "--output", type=_OUTPUT, required=True, help="Turtle, or RDF/XML if it ends in .owl, .rdf or .xml."
)
@click.option("--derived", is_flag=True, help="Also write what is inferred, the SFE features and each vector A.")
@store_option
def export(output: Path, derived: bool, store: "Store") -> None:
    """Write the ontology, with the store's additions, as one file that OWL tools open.

    \b
    Example:
      gougu ontology export -o gougu.owl
    """
    from kg.ontology.entries import serialized
    from kg.ontology.loading import load_ontology
    from kg.ontology.reasoning import read_lines
    from kg.store.editing.additions import read_additions

    loaded = load_ontology(read_additions(store.current().triples) if _has_store(store) else {})
    lines = "\n".join(sorted(loaded.lines())) if derived else loaded.asserted
    output.write_bytes(serialized(read_lines(lines), output))
    _say(f"Wrote {output}.")


def _has_store(store: "Store") -> bool:
    if not store.exists():
        _say(f"There is no store at {store.path}, so this is the built-in ontology alone.")
    return store.exists()


@ontology.command()
@click.argument("query")
@click.option("-o", "--output", type=_OUTPUT, help="The file to write. By default, standard output.")
@click.option("--language", type=click.Choice(["zh", "en"]), help="Of the labels. By default, that of the query.")
@store_option
def graph(query: str, output: Path | None, language: str | None, store: "Store") -> None:
    """Write what a query is expanded to, as DOT for Graphviz.

    \b
    Examples:
      gougu ontology graph 勾股定理 | dot -Tsvg > expansion.svg
      gougu ontology graph 'F=ma' -o newton.dot
    """
    from gougu.dot import to_dot
    from kg.store.editing.opening import open_generation
    from sparql.browse.expansion import expansion
    from sparql.question.understanding import understand

    generation = open_generation(store if _has_store(store) else _passing_store([]))
    if not (concepts := [mention.iri for mention in understand(generation, query).concepts]):
        raise GouguError("the query names no entry; try a name such as 勾股定理, or add the entry")
    language = language or ("en" if query.isascii() else "zh")
    dot = to_dot(expansion(generation, concepts, language), language)
    if output:
        output.write_text(dot, encoding="utf-8")
    else:
        click.echo(dot, nl=False)


def _passing_store(paths: Sequence[Path]) -> "Store":
    """A store of these files that lasts as long as the command."""
    from tempfile import TemporaryDirectory

    from kg.store.editing.indexing import index_paths
    from kg.store.generations import Store

    store = Store(Path(click.get_current_context().with_resource(TemporaryDirectory(prefix="gougu-"))) / "store")
    if skipped := index_paths(store, paths).skipped:
        _say(f"{skipped:,} files or records of the corpus could not be read; `gougu extract FILE` says why")
    return store


def _receipt(content: bytes) -> Path:
    """A file that exists if `build` wrote this content. If it is lost, `build` is only more careful."""
    from kg.cache import cache_folder

    return cache_folder() / "built" / hashlib.sha256(content).hexdigest()


def _write_built(path: Path, content: bytes) -> None:
    from kg.rdf_files import written_whole

    with written_whole(path) as file:
        file.write(content)
    with suppress(OSError):
        _receipt(content).parent.mkdir(parents=True, exist_ok=True)
        _receipt(content).touch()


def _say(message: str) -> None:
    click.echo(printable(message), err=True)


@ontology.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=_OUTPUT, help="The file to write. By default, Turtle on standard output.")
@click.option("--corpus", type=click.Path(exists=True, path_type=Path), help="Weigh terms in these documents.")
@click.option("--top", type=click.IntRange(0, 1000), default=20, show_default=True, help="Paragraphs for each entry.")
@click.option("--subject", type=click.Choice(list(SUBJECTS)), help="Put the chapters under it.")
@click.option("--hierarchy", type=_OUTPUT, help="Also write each entry under its sections, as plain text.")
@click.option("--synonyms", type=_OUTPUT, help="Also write the names of each entry, as plain text.")
@click.option("--force", is_flag=True, help="Write over a file that has been edited, or that gougu did not build.")
@store_option
def build(
    path: Path,
    output: Path | None,
    corpus: Path | None,
    top: int,
    subject: str | None,
    hierarchy: Path | None,
    synonyms: Path | None,
    force: bool,
    store: "Store",
) -> None:
    """Make entries from an encyclopedia in Markdown, HTML or LaTeX.

    PATH is a file, a folder or a table of contents. Terms are weighed in each entry's own text, and in the top
    paragraphs that name it in --corpus or --store, if you give one. Read the result before you add it.

    \b
    Examples:
      gougu ontology build 数学辞典/ -o dictionary.ttl && gougu ontology add dictionary.ttl
      gougu ontology build book/SUMMARY.md --corpus ~/题库 --synonyms synonyms.tsv -o book.ttl
    """
    from kg.ontology.builder import writing
    from kg.ontology.builder.building import mine_encyclopedia
    from kg.ontology.builder.vectors import vectors_of
    from kg.ontology.entries import serialized
    from kg.ontology.loading import load_ontology
    from kg.store.editing.opening import open_generation
    from sparql.browse.mentions import top_paragraphs

    names_store = click.get_current_context().get_parameter_source("store") == click.core.ParameterSource.COMMANDLINE
    if corpus and names_store:
        raise click.UsageError("give --corpus or --store, not both")
    for old in filter(None, [] if force else [output, hierarchy, synonyms]):
        if old.is_file() and old.stat().st_size and not _receipt(old.read_bytes()).exists():
            raise GouguError(f"{old} has changes that building would lose; name another file, or add --force")
    mined = mine_encyclopedia(path, _say)
    entries = list(mined.entries)
    generation = open_generation(_passing_store([corpus]) if corpus else store) if corpus or names_store else None
    vectors = vectors_of(
        entries,
        load_ontology({}).lexicon.terms,
        lambda names: top_paragraphs(generation, names, top) if generation else [],
    )
    writer = writing.Writer(path.resolve().stem, subject)
    content = serialized(writer.triples(mined.entries, vectors), output or Path(), e=writer.namespace)
    if output:
        _write_built(output, content)
    else:
        click.echo(content, nl=False)
    for target, dictionary in ((hierarchy, writing.hierarchy), (synonyms, writing.synonym_list)):
        if target:
            _write_built(target, dictionary(entries).encode())
    with_formulas = sum(bool(links.main) for links in mined.entries.values())
    _say(f"Built {len(entries):,} entries, {with_formulas:,} with formulas, and {len(mined.synonyms):,} synonyms.")
    _check_built(content, output or Path("built.ttl"))


def _check_built(content: bytes, output: Path) -> None:
    """Says what `gougu ontology check` would find in the result, for its author to mend."""
    from kg.ontology.checks.running import check_files

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, output.name).write_bytes(content)
        report = check_files([Path(folder, output.name)])
    failed = [remark for remark in report.remarks if remark.verdict == "failed"]
    for remark in [*failed, *(remark for remark in report.remarks if remark.check == "synonyms")]:
        _say(f"{remark.verdict} ({remark.check}) {remark}")
    _say(f"{len(failed):,} checks failed; mend them before you add it." if failed else "It passes the checks.")
