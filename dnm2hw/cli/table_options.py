"""The options of every command that reads a table."""

import csv
from io import StringIO
from itertools import chain, takewhile

import click

from dnm2hw.cli.option_groups import option_group

TABLE = click.Path(allow_dash=True)  # a file, a folder or standard input

data_argument = click.argument("data", nargs=-1, required=True, type=TABLE)


class SpreadingCommand(click.Command):
    """Gives to `--test` or `--data` all the files after it, as from `--test held/*.csv`.

    Otherwise all but the first would silently be trained on.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Repeat the option before each of its files, unless the command's own argument is still to come."""
        argument = next(param.name for param in self.params if isinstance(param, click.Argument))
        spread, rest = [], list(args)
        while rest:
            spread.append(word := rest.pop(0))
            option, joined, _ = word.partition("=")
            if option not in ("--test", "--data") or not rest:
                continue
            if not joined:
                spread.append(rest.pop(0))
            files = list(takewhile(lambda file: not file.startswith("-"), rest))
            given = self.make_parser(ctx).parse_args(list(spread))[0].get(argument)
            if given and isinstance(given, str | tuple):
                spread += [f"{option}={file}" for file in files]
                del rest[: len(files)]
            elif len(files) > 1:
                raise click.UsageError(f"it is unclear which files belong to {option}; give it last, or repeat it", ctx)
        return super().parse_args(ctx, spread)


def _radixes(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    pairs = [text.rpartition("=") for text in texts]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter("write COL=hex or COL=bin")
    return {column: radix.strip().lower() for column, _, radix in pairs}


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
    click.option(
        "--radix",
        metavar="COL=hex|bin",
        multiple=True,
        callback=_radixes,
        help="Of a column's numbers; also oct or dec.",
    ),
    click.option("--skip-bad-lines", is_flag=True, help="Drop the damaged lines of a log, and count them."),
)

classes_option = click.option(
    "--classes", metavar="A,B,...", multiple=True, callback=_class_names, help="The order of the classes."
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
    classes_option,
)

dependence_options = option_group(
    click.option("--split-by-order", is_flag=True, help="The rows are a time series: test on the last ones."),
    click.option("--group", metavar="COL", help="Keep rows that share this column on one side of every split."),
)

task_option = click.option(
    "--task",
    type=click.Choice(["classify", "regress", "anomaly"]),
    default="classify",
    help="Learn classes, or a number, or from normal rows alone what is unusual.",
)

window_option = click.option(
    "--window", type=int, metavar="N", help="Each row is a sample of a signal, and N of them make a window."
)

splitting_options = option_group(
    window_option,
    click.option(
        "--test", type=TABLE, multiple=True, metavar="FILE...", help="Test on these rows, and train on all of DATA."
    ),
    click.option("--test-size", type=float, metavar="SHARE", help="Of the rows, to test on.  [default: 0.3]"),
    dependence_options,
)
