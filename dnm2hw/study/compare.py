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
from dnm2hw.study.folder import check_replaceable, replacing
from dnm2hw.study.results import Study
from dnm2hw.study.trial import Dataset, Result, Trial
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
    """Train each of `optimizers` on each dataset with the seeds from `seed` on, and write tables and plots to `folder`.

    Each finished run is kept there, and is used again while its data and settings stay the same. A run that fails is
    listed in the result's `failures`. `jobs` counts this machine's processes; `scheduler` is a Dask address instead.
    """
    if not datasets or not optimizers or repeats < 1:
        raise UserError("a study needs at least one table, one optimizer and one repeat")
    if not all(isinstance(dataset, Dataset) for dataset in datasets):
        raise UserError("each table of a study needs a name: pass Dataset(name, table)")
    if not isinstance(optimizers, Mapping) or not all(isinstance(each, Settings) for each in optimizers.values()):
        raise UserError("optimizers maps each name to its settings, as in {'de': Settings(optimizer='de')}")
    if len({dataset.name for dataset in datasets}) < len(datasets):
        raise UserError("two tables of the study have the same name")
    planned = [
        (dataset, Trial(name, replace(settings, seed=seed + repeat, jobs=1), count_luts))
        for dataset in datasets
        for repeat in range(repeats)
        for name, settings in optimizers.items()
    ]
    check_replaceable(Path(folder))
    kept = Path(folder, "runs")
    paths = [kept / f"{key}.json" if (key := trial.key(dataset)) else None for dataset, trial in planned]
    outcomes: dict[int, Result | str] = {at: result for at, path in enumerate(paths) if (result := _recall(path))}
    missing = [at for at in range(len(planned)) if at not in outcomes]

    with workers(jobs, scheduler) as run:
        kept.mkdir(parents=True, exist_ok=True)
        log.info("%d runs, of which %d are kept from before", len(planned), len(outcomes))
        spoke = time.monotonic()
        for place, outcome in run([planned[at] for at in missing]):
            at = missing[place]
            outcomes[at] = outcome
            if isinstance(outcome, Result) and (path := paths[at]):
                write_atomically(path, msgspec.json.encode(outcome))
            if time.monotonic() - spoke > _QUIET_SECONDS:
                log.info("%d of %d runs done", len(outcomes), len(planned))
                spoke = time.monotonic()

    study = Study.of((*job, outcomes[at]) for at, job in enumerate(planned))
    for failure in study.failures:
        log.warning("%s", failure)
    with replacing(Path(folder)):
        study.write(Path(folder))
    return study


def _recall(path: Path | None) -> Result | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Result) if path else None
    except (FileNotFoundError, msgspec.DecodeError):
        return None
