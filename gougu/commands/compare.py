"""`gougu compare`."""

import click

from gougu.commands.options import json_option, print_json


# A formula may begin with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("a")
@click.argument("b")
@json_option
def compare(a: str, b: str, as_json: bool) -> None:
    """Tell how formula A matches formula B, or a part of it, and whether it is a rearrangement of B.

    \b
    Examples:
      gougu compare 'a²+b²=c²' 'AB^2+BC^2=AC^2'
      gougu compare 'y=x^2/4' 'x^2=4y'
      gougu compare '?x^2+?y^2' '\\sin^2 t+\\cos^2 t=1' --json
    """
    from formulas.comparison import compare_formulas

    result = compare_formulas(a, b)
    if as_json:
        print_json(result)
        return
    click.echo(f"level: {result['level']}{' (a part of B)' if result['contained'] else ''}")
    click.echo(f"similarity: {result['similarity']:.3f}")
    click.echo(f"equivalent: {'yes' if result['equivalent'] else 'no'}")
    for symbol, bound in result["bindings"].items():
        click.echo(f"  {symbol} → {bound}")
