"""`dnm2hw compare`"""

from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.paper_options import neuron_options
from dnm2hw.cli.table_options import TABLE, data_argument, dependence_options, reading_options
from dnm2hw.optim import OPTIMIZERS


@click.command("compare")
@data_argument
@click.option(
    "--optimizer",
    "names",
    multiple=True,
    default=["rde,fg-ade,de"],
    metavar="NAME[,NAME]",
    help=f"Any of {', '.join(OPTIMIZERS)}; `all` of these; or `default`: what `train` does with no options.",
)
@click.option("--repeats", type=click.IntRange(1, 10_000), default=30, help="Runs of each optimizer on each table.")
@click.option("--seed", default=0, help="Of the first run and its split. The others count up from it.")
@click.option("--test", "tests", multiple=True, type=TABLE, help="Test rows for each DATA in turn; the rest are split.")
@click.option("--test-size", default=0.3, help="The share of a table that each run holds out.")
@dependence_options
@reading_options
@neuron_options(fitness="neuron")
@click.option("--soma", type=click.Choice(["auto", "priority", "vote"]), default="auto", help="A vote is the ALDNM.")
@click.option("--refine/--no-refine", default=False, help="Refine each optimizer's circuit, as `train` does.")
@click.option("--effort", default=1.0, help="Of refinement.")
@click.option("--count-luts", is_flag=True, help="Synthesise each circuit, to give its size in LUTs.")
@click.option("--jobs", type=click.IntRange(1), help="Runs at a time.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, as in tcp://127.0.0.1:8786.")
@click.option("-o", "--output", type=click.Path(file_okay=False, path_type=Path), default="study", help="The folder.")
def command(data: tuple[str, ...], names: tuple[str, ...], output: Path, **options: Any) -> None:
    """Compare optimizers over repeated runs, as the papers do.

    Writes tables, ranks and plots. Finished runs are kept, so that an interrupted study resumes.
    """
    from dnm2hw import compare_files

    optimizers = [name.strip().lower() for name in ",".join(names).split(",")]
    study = compare_files(data, optimizers, output, **options)
    click.echo(study.markdown(), nl=False)
    click.echo(f"Tables and plots are in {output}", err=True)
    if study.failures:
        raise click.ClickException(
            f"{len(study.failures)} of the runs failed. The tables hold the other {len(study.runs)}"
        )
