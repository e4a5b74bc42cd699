"""Options and output that several commands share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click
from platformdirs import user_data_path

if TYPE_CHECKING:
    from kg.store import Store


def _as_store(context: click.Context, parameter: click.Parameter, path: Path | None) -> "Store":
    from kg.store import Store

    return Store((path or user_data_path("gougu") / "store").expanduser())


store_option = click.option(
    "--store",
    type=click.Path(path_type=Path),
    metavar="DIR",
    envvar="GOUGU_STORE",
    show_envvar=True,
    callback=_as_store,
    help="The store's folder. By default, gougu/store in your data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))
