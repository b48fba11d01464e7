"""What a study found, and the files that show it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from dnm2hw.files import write_atomically
from dnm2hw.report.figures.plotting import save, style
from dnm2hw.study import plots
from dnm2hw.study.dataset import Dataset
from dnm2hw.study.ranks import ranks
from dnm2hw.study.run import Result, Run
from dnm2hw.study.tables import csv, escaped, markdown
from dnm2hw.text import plain

_KEYS = ["data", "optimizer", "seed"]
# The measures in the order of the tables, and the decimals that Markdown shows.
_DECIMALS = {
    **{f"{kind}_{score}": 4 for score in ("accuracy", "recall", "f1") for kind in ("neuron", "circuit")},
    **dict.fromkeys(("dendrites", "inputs", "comparators", "luts"), 1),
    **dict.fromkeys(("seconds", "cpu_seconds"), 2),
}


@dataclass(frozen=True)
class Study:
    """The results of `compare`, as data frames."""

    runs: pd.DataFrame  # one row for each finished run
    convergence: pd.DataFrame  # the mean of the best losses, by table, optimizer and evaluations
    failures: tuple[str, ...]  # a line for each run that failed

    @classmethod
    def of(cls, outcomes: Iterable[tuple[Dataset, Run, Result | str]]) -> Study:
        """Gather the result of each run, or the reason why it failed."""
        runs, points, failures = [], [], []
        for dataset, run, outcome in outcomes:
            key = dataset.name, run.optimizer, run.settings.seed
            if isinstance(outcome, str):
                failures.append(plain("on {}, {} failed with seed {}: {}".format(*key, outcome)))
                continue
            runs.append(dict(zip(_KEYS, key, strict=True)) | outcome.measures)
            if not run.settings.refine:  # else the optimizer found only a start
                points += [(*key[:2], *point) for point in outcome.convergence]
        measures = [name for name in _DECIMALS if any(name in run for run in runs)]
        steps = ["data", "optimizer", "evaluations"]
        convergence = pd.DataFrame(points, columns=[*steps, "loss"]).groupby(steps, sort=False, as_index=False).mean()
        return cls(pd.DataFrame(runs, columns=_KEYS + measures), convergence, tuple(failures))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By table and optimizer: each measure's mean, and its standard deviation as `<measure>_sd`."""
        groups = self.runs.groupby(["data", "optimizer"], sort=False)
        columns = {"runs": groups.size()}
        for measure in self.runs.columns.drop(_KEYS):
            columns |= {measure: groups[measure].mean(), f"{measure}_sd": groups[measure].std()}
        return pd.DataFrame(columns).reset_index()

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """The optimizers by mean rank, on each table and over all, with the p-values of their differences."""
        return ranks(self.runs)

    def markdown(self) -> str:
        """The summary, the ranks and the failures, as in summary.md."""
        parts = ["# Comparison of optimizers", "Each cell is a mean ± a standard deviation. Scores are on test rows."]
        measures = self.runs.columns.drop([*_KEYS, "cpu_seconds"], errors="ignore")
        for name, summary in self.summary.groupby("data", sort=False):
            rows = [
                [row.optimizer, str(row.runs), *(_spread(row, measure) for measure in measures)]
                for _, row in summary.iterrows()
            ]
            parts += [f"## {escaped(str(name))}", markdown(["optimizer", "runs", *map(_heading, measures)], rows)]
        for measure, ranking in self.ranks.groupby("measure", sort=False):
            header = ["data", "optimizer", "mean", "mean rank", "Wilcoxon p against the first", "Friedman p"]
            rows = [
                [data, optimizer, f"{mean:.4f}", f"{rank:.2f}", _p_value(paired), _p_value(overall) * pd.isna(paired)]
                for _, data, optimizer, mean, rank, paired, overall in ranking.itertuples(index=False)
            ]
            parts += [f"## Ranks by {_heading(str(measure))}", markdown(header, rows)]
        if self.failures:
            parts += ["## Failed runs", "\n".join(f"- {escaped(failure)}" for failure in self.failures)]
        return "\n\n".join(parts) + "\n"

    def write(self, folder: Path) -> None:
        """Write the CSV files, summary.md and the plots to `folder`."""
        tables = {"runs": self.runs, "summary": self.summary, "ranks": self.ranks, "convergence": self.convergence}
        for name, table in tables.items():
            write_atomically(folder / f"{name}.csv", csv(table).encode())
        write_atomically(folder / "summary.md", self.markdown().encode())
        with style():
            save(plots.convergence(self.convergence), folder / "convergence.svg")
            save(plots.boxes(self.runs), folder / "boxplots.svg")


def _heading(measure: str) -> str:
    return measure.replace("_", " ").replace("f1", "F1").replace("luts", "LUTs")


def _spread(row: pd.Series, measure: str) -> str:
    return " ± ".join(f"{value:.{_DECIMALS[measure]}f}" for value in row[[measure, f"{measure}_sd"]].dropna())


def _p_value(p: float) -> str:
    return "" if pd.isna(p) else f"{p:.2g}"
