"""`gougu index` and `gougu remove`."""

import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gougu.commands.extract import PARTIAL_IMPORT, reading_options
from gougu.commands.options import json_option, print_json, printable, store_option

if TYPE_CHECKING:
    from kg.store.editing.indexing import Report
    from kg.store.generations import Store
    from loaders.reading import Options

SHOWN_FORMULAS = 10


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@store_option
@reading_options
@click.option("--prune", is_flag=True, help="Drop the documents of files under PATHS that no longer exist.")
@click.option("--jobs", type=click.IntRange(0, 256), default=0, help="Processes to use. By default, one a core.")
@click.option("--scheduler", metavar="ADDRESS", default="", help="Do the work on this Dask cluster.")
@json_option
def index(
    paths: tuple[Path, ...], store: "Store", options: "Options", prune: bool, jobs: int, scheduler: str, as_json: bool
) -> None:
    """Add or update files and folders.

    Exits with 3 if a file or record was skipped; the rest is indexed.

    \b
    Examples:
      gougu index ~/教学资料 --prune
      gougu index 题库.xlsx 期中试卷.docx --split
    """
    from kg.ingest.workers import Workers
    from kg.store.editing.indexing import index_paths

    report = index_paths(store, paths, options, prune=prune, workers=Workers(scheduler, jobs), progress=_Progress())
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", err=True, nl=False)
    _print_faults(report)
    if as_json:
        fields = asdict(report) | {"skipped": report.skipped, "unread_formulas": report.unread_formulas}
        print_json({"problems" if name == "faults" else name: field for name, field in fields.items()})
    else:
        click.echo(
            f"Indexed {report.documents:,} documents, {report.paragraphs:,} paragraphs and {report.formulas:,} formulas"
            f" from {report.files:,} files ({report.unchanged_files:,} unchanged); removed {report.removed:,}.\n"
            f"Could not read {report.skipped:,} files or records and {report.unread_formulas:,} formulas."
            f" The store holds {report.total_documents:,} documents."
        )
    if report.skipped:
        sys.exit(PARTIAL_IMPORT)


class _Progress:
    """One line that is rewritten on a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self._shown = time.monotonic()

    def __call__(self, report: "Report") -> None:
        line = f"{report.files:,} files, {report.documents:,} documents, {report.formulas:,} formulas…"
        if sys.stderr.isatty():
            click.echo(f"\r{line}", err=True, nl=False)
        elif time.monotonic() > self._shown + 5:
            self._shown = time.monotonic()
            click.echo(line, err=True)


def _print_faults(report: "Report") -> None:
    formulas = [fault for fault in report.faults if fault.kind == "formula"]
    for fault in formulas[:SHOWN_FORMULAS] + [fault for fault in report.faults if fault.kind != "formula"]:
        label = f"skipped {fault.kind}" if fault.kind in ("file", "record") else fault.kind
        where = ", ".join(filter(None, [fault.file, fault.place]))
        click.echo(printable(f"{where}: {label}: {fault.cause}"), err=True)
    if len(formulas) > SHOWN_FORMULAS:
        click.echo(f"… and {len(formulas) - SHOWN_FORMULAS:,} more unread formulas; --json lists them all.", err=True)


@click.command()
@click.argument("ids", nargs=-1, required=True)
@store_option
def remove(ids: tuple[str, ...], store: "Store") -> None:
    """Remove documents by id.

    \b
    Example:
      gougu remove 力学/牛顿定律.md q-1024
    """
    from kg.store.editing.indexing import remove_documents

    remove_documents(store, ids)
    click.echo(f"Removed {len(set(ids)):,} documents.")
