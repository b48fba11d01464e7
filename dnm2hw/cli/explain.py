"""`dnm2hw explain`"""

import csv
from typing import TYPE_CHECKING, Any

import click

from dnm2hw.cli.table_options import TABLE, layout_of, loose_layout_options
from dnm2hw.errors import UserError

if TYPE_CHECKING:
    from dnm2hw.data import Layout
    from dnm2hw.model import Model, Values


@click.command("explain")
@click.argument("model_file", metavar="[MODEL]", type=click.Path(dir_okay=False), default="model.json")
@click.option(
    "--row",
    metavar="N|COL=VALUE,...",
    help="Show which dendrites decide one row: the Nth of --data, counted from 1, or one given by its values.",
)
@click.option("--data", type=TABLE, metavar="FILE", help="The table that --row N is in.")
@loose_layout_options
def command(model_file: str, row: str | None, data: str | None, **layout: Any) -> None:
    """Print the rules, in the data's own names and units."""
    from dnm2hw.model import load
    from dnm2hw.report.terminal.decision import decision
    from dnm2hw.report.terminal.text import rules

    numbered = row is not None and row.isdecimal()
    if numbered != (data is not None):
        raise click.UsageError("give --row N with --data FILE, or --row COL=VALUE,... alone")
    model = load(model_file)
    if row is None:
        click.echo(rules(model))
    else:
        values = _typed(model, row) if data is None else _nth(model, data, int(row), layout_of(layout))
        click.echo(decision(model, values))


def _nth(model: "Model", data: str, number: int, layout: "Layout") -> "Values":
    from dnm2hw.data import stream_rows

    done = 0
    for rows in stream_rows(data, model, layout):
        if done < number <= done + len(rows):
            return model.read(rows.frame.iloc[[number - done - 1]])[0] if model.inputs else {}
        done += len(rows)
    raise UserError(f"{data} has no row {number}: rows count from 1 below the header, and it has {done:,}")


def _typed(model: "Model", row: str) -> "Values":
    """The pairs are the cells of one CSV record, so one that holds a comma goes in double quotes."""
    cells: dict[str, list[str]] = {}
    for pair in next(csv.reader(row.splitlines(keepends=True), skipinitialspace=True), []):
        # A column's name may hold an equals sign, and so may a category.
        known = (feature for feature in model.features if pair.startswith(f"{feature}="))
        column = max(known, key=len, default=pair.partition("=")[0])
        if "=" not in pair or column in cells:
            raise UserError(f"--row takes COL=VALUE once for each column, which {pair!r} is not")
        cells[column] = [pair[len(column) + 1 :]]
    return model.read(cells)[0]
