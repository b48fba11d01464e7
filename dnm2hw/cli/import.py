"""`dnm2hw import`"""

import json
from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.hardware_options import target_option
from dnm2hw.cli.option_groups import json_option
from dnm2hw.cli.table_options import TABLE, SpreadingCommand, classes_option, layout_options
from dnm2hw.cli.training_options import format_option, jobs_option, seed_option
from dnm2hw.progress import log


@click.command("import", cls=SpreadingCommand)
@click.argument("source", metavar="FILE", type=click.Path(dir_okay=False))
@click.option(
    "--data",
    type=TABLE,
    multiple=True,
    required=True,
    metavar="ROWS...",
    help="Rows such as the model meets, with labels or without.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), default="model.json")
@click.option(
    "--leaf-bits",
    type=int,
    metavar="N",
    help="Round the leaves to N bits.  [default: the fewest that change no answer]",
)
@click.option("--max-luts", type=int, metavar="N", help="Train a circuit of at most N LUTs that imitates the trees.")
@target_option
@format_option
@click.option(
    "--test", type=TABLE, multiple=True, metavar="FILE...", help="Measure on these rows, and use all of ROWS."
)
@layout_options
@click.option("--label", metavar="COL", help="The column with the true answers, if there is one.")
@click.option("--ignore", metavar="COL", multiple=True, help="Leave a column out.")
@classes_option
@click.option(
    "--test-size", type=float, metavar="SHARE", help="With --max-luts: of the rows, to test on.  [default: 0.3]"
)
@click.option("--split-by-order", is_flag=True, help="With --max-luts: test on the last rows.")
@click.option("--form", type=click.Choice(["auto", "rules", "luts"]), help="With --max-luts: as for train.")
@click.option("--max-depth", type=int, metavar="N", help="With --max-luts: the most LUTs in a row.")
@click.option("--effort", type=float, help="With --max-luts: scales the search.  [default: 1]")
@seed_option
@jobs_option
@json_option
def command(source: str, data: tuple[str, ...], output: Path, as_json: bool, **options: Any) -> None:
    """Turn a model that XGBoost or LightGBM saved into a circuit."""
    from dnm2hw import import_trees

    result = import_trees(source, data, output, **options)
    click.echo(json.dumps(result.summary() | {"model": str(output)}) if as_json else str(result))
    log.info("Saved %s", output)
