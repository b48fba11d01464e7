"""The options that `train` and `build` share."""

from collections.abc import Iterable

import click

from dnm2hw.cli.hardware_options import target_option
from dnm2hw.cli.option_groups import option_group
from dnm2hw.cli.paper_options import paper_options
from dnm2hw.cli.table_options import data_argument, reading_options, splitting_options, task_option


def _pairs(texts: Iterable[str], option: str, example: str) -> dict[str, str]:
    """A name may hold an equals sign, and a value cannot."""
    values = {}
    for text in texts:
        name, sign, value = text.rpartition("=")
        if not sign:
            raise click.UsageError(f"{option} takes a name and a value, as in {example}, not {text!r}")
        values[name.strip()] = value
    return values


def _formats(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    return _pairs(texts, "--format", "adc=u12")


def _class_weight(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, float] | str | None:
    if texts == ("balanced",):
        return "balanced"
    return {name: click.FLOAT(text) for name, text in _pairs(texts, "--class-weight", "fraud=5").items()} or None


format_option = click.option(
    "--format",
    "formats",
    metavar="COL=u12",
    callback=_formats,
    multiple=True,
    help="Fix a port: u12, s16, or s16.8 with 8 fraction bits. COL may be '*', for all numbers.",
)
seed_option = click.option("--seed", default=0, help="One seed gives one split and one model.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Threads.  [default: one for each core]"
)

training_options = option_group(
    data_argument,
    reading_options,
    splitting_options,
    task_option,
    click.option(
        "--max-fpr",
        type=float,
        metavar="RATE",
        help="Make an alarm that fires on at most this share of negative rows.  [default for a detector: 0.01]",
    ),
    click.option(
        "--positive", metavar="CLASS", help="The class to fire on, or that of the anomalies.  [default: the rarer]"
    ),
    click.option("--normal", metavar="CLASS", help="For a detector, the class of a labelled table that is normal."),
    click.option("--max-luts", type=int, metavar="N", help="Give the most accurate circuit found that fits in N LUTs."),
    target_option,
    click.option(
        "--form",
        type=click.Choice(["auto", "rules", "luts"]),
        default="auto",
        help="Readable rules, or a network of learned LUTs. Under --max-luts, auto takes a network if it gains.",
    ),
    click.option(
        "--max-depth", type=int, metavar="N", help="The most LUTs in a row.  [default: one more than the rules have]"
    ),
    click.option("--image", metavar="WxH", help="The columns are pixels, line by line, so shifted images count too."),
    click.option(
        "--soma",
        type=click.Choice(["auto", "priority", "vote"]),
        default="auto",
        help="Whether the first dendrite that fires decides, or all vote.",
    ),
    click.option("--effort", default=1.0, help="Scales the search: 0.2 is quick, 5 is thorough."),
    click.option(
        "--metric",
        type=click.Choice(["accuracy", "balanced-accuracy", "f1"]),
        default="accuracy",
        help="What to train for. F1 is the rarer class's, or the mean over more than two.",
    ),
    click.option(
        "--class-weight",
        metavar="CLASS=W",
        multiple=True,
        callback=_class_weight,
        help="Count a class's rows W times; or give 'balanced'.",
    ),
    format_option,
    click.option(
        "--ports-like",
        type=click.Path(dir_okay=False),
        metavar="MODEL",
        help="Keep this model's ports and class codes.",
    ),
    seed_option,
    jobs_option,
    click.option("--refine/--no-refine", default=True, help="Without, the result is the optimizer's pruned neuron."),
    paper_options,
)
