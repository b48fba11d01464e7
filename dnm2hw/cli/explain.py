"""`dnm2hw explain`"""

import csv
from collections.abc import Sequence
from typing import Any

import click

from dnm2hw.cli.table_options import TABLE, SpreadingCommand, layout_options
from dnm2hw.errors import UserError


@click.command("explain", cls=SpreadingCommand)
@click.argument("model_file", metavar="[MODEL]", type=click.Path(dir_okay=False), default="model.json")
@click.option(
    "--row",
    metavar="N|COL=VALUE,...",
    help="Show which dendrites decide one row: the Nth of --data, counted from 1, or one given by its values.",
)
@click.option("--data", type=TABLE, multiple=True, metavar="FILE...", help="The table that --row N is in.")
@layout_options
def command(model_file: str, row: str | None, data: tuple[str, ...], **options: Any) -> None:
    """Print the rules, in the data's own names and units."""
    from dnm2hw import explain, load

    model = load(model_file)
    click.echo(explain(model, None if row is None else _parse_row(row, model.features), data or None, **options))


def _parse_row(row: str, features: Sequence[str]) -> int | dict[str, str]:
    """A number, or pairs that are the cells of one CSV record, so that one with a comma goes in double quotes."""
    if row.isdecimal():
        return int(row)
    cells: dict[str, str] = {}
    for pair in next(csv.reader(row.splitlines(keepends=True), skipinitialspace=True), []):
        # A column's name may hold an equals sign, and so may a category.
        known = (feature for feature in features if pair.startswith(f"{feature}="))
        column = max(known, key=len, default=pair.partition("=")[0])
        if "=" not in pair or column in cells:
            raise UserError(f"--row takes COL=VALUE once for each column, which {pair!r} is not")
        cells[column] = pair[len(column) + 1 :]
    return cells
