"""The options of every command that reads a table. Each decorator hands its options on as one object."""

import csv
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from io import StringIO
from itertools import chain
from typing import Any

import click

Command = Callable[..., Any]

TABLE = click.Path(dir_okay=False, allow_dash=True)


def bundle(command: Command, keyword: str, make: Callable[[dict[str, Any]], object], *options: Command) -> Command:
    @wraps(command)
    def bundled(**given: Any) -> Any:
        made = make(given)
        return command(**given, **{keyword: made})

    for option in reversed(options):
        bundled = option(bundled)
    return bundled


def take(given: dict[str, Any], kind: type) -> Any:
    """Move the options that `kind` has fields for out of `given`. Those not given keep its defaults."""
    own = {field.name: given.pop(field.name) for field in fields(kind)}
    return kind(**{name: value for name, value in own.items() if value is not None})


def layout_options(command: Command) -> Command:
    """Gives `layout`."""
    return bundle(command, "layout", layout_of, loose_layout_options)


def layout_of(given: dict[str, Any]) -> Any:
    from dnm2hw.data import Layout

    given["separator"] = {"tab": "\t", "\\t": "\t", "space": " "}.get(given["separator"], given["separator"])
    return take(given, Layout)


def loose_layout_options(command: Command) -> Command:
    """Gives each option by itself, for a command that should load pandas, by `layout_of`, only if it reads a table."""
    options = (
        click.option("--separator", metavar="CHAR", help="Between cells: a character, tab or space."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option("--header/--no-header", default=None, help="Whether the table starts with names."),
        click.option("--skip-lines", type=click.IntRange(0, 10**9), metavar="N", help="Lines above the table."),
        click.option("--encoding", metavar="NAME", help="Of a text file, such as cp1251."),
        click.option("--sheet", metavar="NAME", help="Of a workbook.  [default: the largest that is not hidden]"),
        click.option("--missing", metavar="TEXT", multiple=True, help="Another spelling of a missing value."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def reading_options(command: Command) -> Command:
    """Gives `reading`, which holds the layout."""

    def make(given: dict[str, Any]) -> object:
        from dnm2hw.data import Reading

        given["classes"] = tuple(chain(*csv.reader(StringIO("\n".join(given["classes"]), newline=""))))
        return take(given, Reading)

    labelled = bundle(
        command,
        "reading",
        make,
        click.option(
            "--label",
            metavar="COL",
            multiple=True,
            help="The column to predict, or each of a one-hot label.  [default: class, label, target, else the last]",
        ),
        click.option("--ignore", metavar="COL", multiple=True, help="Leave a column out."),
        click.option("--keep", metavar="COL", multiple=True, help="Use a column that looks like an ID or a date."),
        click.option("--categorical", metavar="COL", multiple=True, help="Read a column as categories."),
        click.option("--classes", metavar="A,B,...", multiple=True, help="The order of the classes."),
    )
    return layout_options(labelled)


def splitting_options(command: Command) -> Command:
    """Gives `splitting`."""

    def make(given: dict[str, Any]) -> object:
        from dnm2hw.data import Splitting

        if given["test"] is not None and given["test_size"]:
            raise click.UsageError("give --test or --test-size, not both")
        return take(given, Splitting)

    return bundle(
        command,
        "splitting",
        make,
        click.option("--test", type=TABLE, metavar="FILE", help="Test on these rows, and train on all of DATA."),
        click.option("--test-size", type=float, metavar="SHARE", help="Of the rows, to test on.  [default: 0.3]"),
        dependence_options,
    )


def dependence_options(command: Command) -> Command:
    """Gives `by_order` and `group`, which say that the rows are not independent of each other."""
    by_order = click.option(
        "--split-by-order", "by_order", is_flag=True, help="The rows are a time series: test on the last ones."
    )
    group = click.option("--group", metavar="COL", help="Keep rows that share this column on one side of every split.")
    return by_order(group(command))
