"""The options of every command that reads a table."""

import csv
from io import StringIO
from itertools import chain

import click

from dnm2hw.cli.option_groups import option_group

TABLE = click.Path(dir_okay=False, allow_dash=True)


def _class_names(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    """Each text is a CSV record, so a name that holds a comma goes in double quotes."""
    return tuple(chain(*csv.reader(StringIO("\n".join(texts), newline=""))))


layout_options = option_group(
    click.option("--separator", metavar="CHAR", help="Between cells: a character, tab or space."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--header/--no-header", default=None, help="Whether the table starts with names."),
    click.option("--skip-lines", type=click.IntRange(0, 10**9), metavar="N", help="Lines above the table."),
    click.option("--encoding", metavar="NAME", help="Of a text file, such as cp1251."),
    click.option("--sheet", metavar="NAME", help="Of a workbook.  [default: the largest that is not hidden]"),
    click.option("--missing", metavar="TEXT", multiple=True, help="Another spelling of a missing value."),
)

reading_options = option_group(
    layout_options,
    click.option(
        "--label",
        metavar="COL",
        multiple=True,
        help="The column to predict, or each of a one-hot label.  [default: class, label, target, else the last]",
    ),
    click.option("--ignore", metavar="COL", multiple=True, help="Leave a column out."),
    click.option("--keep", metavar="COL", multiple=True, help="Use a column that looks like an ID or a date."),
    click.option("--categorical", metavar="COL", multiple=True, help="Read a column as categories."),
    click.option(
        "--classes", metavar="A,B,...", multiple=True, callback=_class_names, help="The order of the classes."
    ),
)

dependence_options = option_group(
    click.option("--split-by-order", is_flag=True, help="The rows are a time series: test on the last ones."),
    click.option("--group", metavar="COL", help="Keep rows that share this column on one side of every split."),
)

splitting_options = option_group(
    click.option("--test", type=TABLE, metavar="FILE", help="Test on these rows, and train on all of DATA."),
    click.option("--test-size", type=float, metavar="SHARE", help="Of the rows, to test on.  [default: 0.3]"),
    dependence_options,
)
