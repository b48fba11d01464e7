"""Compare optimizers over repeated runs."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import msgspec

from dnm2hw.errors import UserError
from dnm2hw.files import write_atomically
from dnm2hw.progress import log
from dnm2hw.settings import Settings
from dnm2hw.study.dataset import Dataset
from dnm2hw.study.folder import check_replaceable, replacing
from dnm2hw.study.results import Study
from dnm2hw.study.run import Result, Run
from dnm2hw.study.workers import workers

_QUIET_SECONDS = 3  # between two lines of progress


def compare(
    datasets: Sequence[Dataset],
    optimizers: Mapping[str, Settings],
    folder: str | PathLike[str] = "study",
    *,
    repeats: int = 30,
    seed: int = 0,
    count_luts: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Train with each optimizer on each dataset several times, and write tables and plots.

    Args:
        datasets: The tables, each with a different name.
        optimizers: The settings to compare, by the names that the results give them.
        folder: Where the files go. Each finished run is kept there, and is used again while its data and settings
            stay the same.
        repeats: The runs of each optimizer on each dataset.
        seed: That of the first repeat. The others count up from it.
        count_luts: Also synthesise every circuit, and report its LUTs.
        jobs: The processes to use on this machine; by default, one for each core.
        scheduler: The address of a Dask scheduler, whose workers then do the runs.

    Returns:
        The results. A run that fails is listed in their `failures`, and stops no other.
    """
    _check(datasets, optimizers, repeats)
    planned = [
        (dataset, Run(name, replace(settings, seed=seed + repeat, jobs=1), count_luts))
        for dataset in datasets
        for repeat in range(repeats)
        for name, settings in optimizers.items()
    ]
    check_replaceable(Path(folder))
    kept = Path(folder, "runs")
    paths = [kept / f"{key}.json" if (key := run.key(dataset)) else None for dataset, run in planned]
    outcomes: dict[int, Result | str] = {
        index: result for index, path in enumerate(paths) if (result := _kept_result(path))
    }
    missing = [index for index in range(len(planned)) if index not in outcomes]

    with workers(jobs, scheduler) as perform:
        kept.mkdir(parents=True, exist_ok=True)
        log.info("%d runs, of which %d are kept from before", len(planned), len(outcomes))
        last_logged = time.monotonic()
        for place, outcome in perform([planned[index] for index in missing]):
            index = missing[place]
            outcomes[index] = outcome
            if isinstance(outcome, Result) and (path := paths[index]):
                write_atomically(path, msgspec.json.encode(outcome))
            if time.monotonic() - last_logged > _QUIET_SECONDS:
                log.info("%d of %d runs done", len(outcomes), len(planned))
                last_logged = time.monotonic()

    study = Study.of((*job, outcomes[index]) for index, job in enumerate(planned))
    for failure in study.failures:
        log.warning("%s", failure)
    with replacing(Path(folder)):
        study.write(Path(folder))
    return study


def _check(datasets: Sequence[Dataset], optimizers: Mapping[str, Settings], repeats: int) -> None:
    if not datasets or not optimizers or repeats < 1:
        raise UserError("a study needs at least one table, one optimizer and one repeat")
    if not all(isinstance(dataset, Dataset) for dataset in datasets):
        raise UserError("each table of a study needs a name: pass Dataset(name, table)")
    if not isinstance(optimizers, Mapping) or not all(isinstance(value, Settings) for value in optimizers.values()):
        raise UserError("optimizers maps each name to its settings, as in {'de': Settings(optimizer='de')}")
    if len({dataset.name for dataset in datasets}) < len(datasets):
        raise UserError("two tables of the study have the same name")


def _kept_result(path: Path | None) -> Result | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Result) if path else None
    except FileNotFoundError, msgspec.DecodeError:
        return None
