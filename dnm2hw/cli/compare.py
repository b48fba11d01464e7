"""dnm2hw compare"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dnm2hw.cli.paper_options import neuron_options
from dnm2hw.cli.table_options import TABLE, dependence_options, reading_options
from dnm2hw.errors import UserError
from dnm2hw.optim import OPTIMIZERS

if TYPE_CHECKING:
    from dnm2hw.data import Reading
    from dnm2hw.settings import Settings


@click.command("compare")
@click.argument("data", nargs=-1, required=True, type=TABLE)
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
def command(
    data: tuple[Path, ...],
    tests: tuple[Path, ...],
    test_size: float,
    by_order: bool,
    group: str | None,
    reading: Reading,
    names: tuple[str, ...],
    output: Path,
    **options: Any,
) -> None:
    """Compare optimizers over repeated runs, as the papers do.

    Writes tables, ranks and plots. Finished runs are kept, so that an interrupted study resumes.
    """
    how = {name: options.pop(name) for name in ("repeats", "seed", "count_luts", "jobs", "scheduler")}
    optimizers = _optimizers(names, options)
    if len(tests) > len(data):
        raise UserError(f"each --test belongs to one DATA, and there are {len(tests)} of them for {len(data)}")

    from dnm2hw.data import Splitting, read_split
    from dnm2hw.study.compare import compare
    from dnm2hw.study.trial import Dataset

    datasets = []
    for place, (name, path) in enumerate(zip(_short_names(data), data, strict=True)):
        test = tests[place] if place < len(tests) else None
        share = test_size if by_order else 0  # the last rows are the same for all runs; else each draws its own
        splitting = Splitting(test=test, test_size=share, by_order=by_order, group=group)
        datasets.append(Dataset(name, *read_split(path, reading, splitting), test_size))
    study = compare(datasets, optimizers, output, **how)
    click.echo(study.markdown(), nl=False)
    click.echo(f"Tables and plots are in {output}", err=True)
    if study.failures:
        raise UserError(f"{len(study.failures)} of the runs failed. The tables hold the other {len(study.runs)}")


def _optimizers(names: Sequence[str], options: dict[str, Any]) -> dict[str, Settings]:
    from dnm2hw.settings import Settings

    asked = [name.strip().lower() for name in ",".join(names).split(",")]
    without = options.pop("without")
    if without and not {"fg-ade", "all"} & set(asked):
        raise UserError("--without switches off a mechanism of fg-ade, which is not among the optimizers")
    rows = {}
    for name in (each for word in asked for each in (OPTIMIZERS if word == "all" else [word])):
        if name == "default":
            rows[name] = Settings(effort=options["effort"], resample=options["resample"])
        else:
            rows[name] = Settings(optimizer=name, **options)
        if name == "fg-ade" and without:
            rows[f"fg-ade without {', '.join(without)}"] = Settings(optimizer=name, without=without, **options)
    return rows


def _short_names(paths: Sequence[Path]) -> list[str]:
    stems = [Path(str(path).removesuffix(".gz")).stem for path in paths]
    return [stem if stems.count(stem) == 1 else str(path) for stem, path in zip(stems, paths, strict=True)]
