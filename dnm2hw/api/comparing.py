"""A study of optimizers, from files and names."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from dnm2hw.api.keywords import CompareOptions, FilePath, check_keywords
from dnm2hw.api.options import Keywords, reading_of, settings_of, splitting_of
from dnm2hw.data import read_split
from dnm2hw.errors import UserError
from dnm2hw.optim import OPTIMIZERS
from dnm2hw.settings import Settings

if TYPE_CHECKING:
    from dnm2hw.study.results import Study

_AS_IN_THE_PAPERS = {"fitness": "neuron", "refine": False}


def compare_files(
    files: Sequence[FilePath],
    optimizers: Sequence[str] = ("rde", "fg-ade", "de"),
    folder: FilePath = "study",
    *,
    tests: Sequence[FilePath] = (),
    test_size: float = 0.3,
    repeats: int = 30,
    seed: int = 0,
    count_luts: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[CompareOptions],
) -> Study:
    """Run each of `optimizers` on the table in each of `files`, as `dnm2hw compare` does, and write to `folder`.

    An optimizer may also be "all", or "default" for what `train_model` does with no options. `tests` holds the test
    rows of each file in turn; of the other files, each run holds out the share `test_size`. `fitness` is "neuron" and
    `refine` is off by default, as in the papers. The other parameters are those of `compare`.
    """
    check_keywords(options, CompareOptions)
    reading = reading_of(options)
    settings = _settings_by_name(optimizers, _AS_IN_THE_PAPERS | dict(options))
    if len(tests) > len(files):
        raise UserError(f"each --test belongs to one DATA, and there are {len(tests)} of them for {len(files)}")

    from dnm2hw.study.compare import compare  # slow to load, so only once the options are right
    from dnm2hw.study.dataset import Dataset

    datasets = []
    for name, file, test in zip_longest(_short_names(files), files, tests):
        # A file's own test rows, or its last, are the same for all runs. Else each run draws its own.
        splitting = splitting_of({**options, "test": test, "test_size": None if test else test_size})
        rows, test_rows = read_split(file, reading, splitting, seed=None)
        if rows.windows:
            raise UserError("the data holds windows of a signal, and a comparison takes only the rows of a table")
        datasets.append(Dataset(name, rows, test_rows, test_size))
    return compare(
        datasets, settings, folder, repeats=repeats, seed=seed, count_luts=count_luts, jobs=jobs, scheduler=scheduler
    )


def _settings_by_name(names: Sequence[str], options: Keywords) -> dict[str, Settings]:
    """`without` adds a row beside that of the whole FG-ADE."""
    without = options.get("without")
    if without and not {"fg-ade", "all"} & set(names):
        raise UserError("--without switches off a mechanism of fg-ade, which is not among the optimizers")
    rows = {}
    for name in (name for word in names for name in (OPTIMIZERS if word == "all" else [word])):
        if name == "default":
            rows[name] = settings_of({key: options.get(key) for key in ("effort", "resample")})
        else:
            rows[name] = settings_of({**options, "optimizer": name, "without": ()})
        if name == "fg-ade" and without:
            reduced = settings_of({**options, "optimizer": name})
            rows[f"fg-ade without {', '.join(reduced.without)}"] = reduced
    return rows


def _short_names(files: Sequence[FilePath]) -> list[str]:
    stems = [Path(str(file).removesuffix(".gz")).stem for file in files]
    return [stem if stems.count(stem) == 1 else str(file) for stem, file in zip(stems, files, strict=True)]
