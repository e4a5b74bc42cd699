"""`gougu tag`."""

from typing import TYPE_CHECKING, Literal

import click

from gougu.commands.options import json_option, print_json, printable, store_option
from kg.tags.thresholds import TAG_SCORE

if TYPE_CHECKING:
    from kg.store.generations import Store


@click.command()
@click.argument("ids", nargs=-1)
@store_option
@click.option(
    "--least",
    default=TAG_SCORE,
    show_default=True,
    help="With another value, list every concept that is at least so likely.",
)
@click.option("--confirm", multiple=True, metavar="CONCEPT", help="Record that the documents use this concept.")
@click.option("--reject", multiple=True, metavar="CONCEPT", help="Record that they do not.")
@click.option("--reset", multiple=True, metavar="CONCEPT", help="Forget such a correction.")
@click.option(
    "--language",
    type=click.Choice(["zh", "en"]),
    default="zh",
    show_default=True,
    help="The language of concepts' names.",
)
@json_option
def tag(
    ids: tuple[str, ...], store: "Store", least: float, language: str, as_json: bool, **verdicts: tuple[str, ...]
) -> None:
    """Show the concepts that documents use, the main one first, with the evidence. With no id, of the whole store.

    \b
    Examples:
      gougu tag q-1024
      gougu tag q-1024 --reject 勾股定理 --confirm 双曲线
      gougu tag --json > labels.json
    """
    from kg.store.editing.corrections import correct_tags
    from kg.store.editing.opening import open_generation
    from sparql.catalogue import find_concept
    from sparql.tagging import tags_by_document

    generation = open_generation(store)
    kinds: tuple[Literal["confirm", "reject", "reset"], ...] = ("confirm", "reject", "reset")
    if corrections := {find_concept(generation, name): kind for kind in kinds for name in verdicts[kind]}:
        if not ids:
            raise click.UsageError("name the documents to correct, by id")
        correct_tags(store, ids, corrections)
        generation = open_generation(store)
    tags = dict(tags_by_document(generation, ids or None, language, least))
    if as_json:
        print_json([{"id": document, "tags": own} for document, own in tags.items()])
        return
    for document, own in tags.items():
        click.secho(printable(document), bold=True)
        for found in own:
            click.echo("  " + printable(f"{found['score']:.2f} {found['name']}: {'; '.join(found['reasons'])}"))
