"""`gougu ontology`: check, extend, export and build the ontology."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gougu.commands.options import json_option, print_json

if TYPE_CHECKING:
    from kg.checks.running import Report

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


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
      gougu ontology check
      gougu ontology check kg/concepts/physics/energy.ttl
      gougu ontology check mine.ttl --json
    """
    from kg.checks.running import check_files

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
                click.echo(f"{verdict} ({remark.check}) {remark}")
    for name, counts in report.counts.items():
        summary = ", ".join(f"{count} {verdict.replace('note', 'listed')}" for verdict, count in counts.most_common())
        click.echo(f"{name:12} {summary or 'nothing found'}")
    for name, advice in report.skipped.items():
        click.echo(f"{name:12} not run: {advice}")
