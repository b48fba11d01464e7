"""What a study found, and the files that show it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from dnm2hw.files import write_atomically
from dnm2hw.model.wording import plain
from dnm2hw.report.figures.plotting import save, style
from dnm2hw.study import plots
from dnm2hw.study.ranks import ranks
from dnm2hw.study.tables import csv, escaped, markdown
from dnm2hw.study.trial import Dataset, Result, Trial

_WHO = ["data", "optimizer", "seed"]
# The measures in the order of the tables, and the decimals that Markdown shows.
_DECIMALS = {
    **{f"{kind}_{score}": 4 for score in ("accuracy", "recall", "f1") for kind in ("neuron", "circuit")},
    **dict.fromkeys(("dendrites", "inputs", "comparators", "luts"), 1),
    **dict.fromkeys(("seconds", "cpu_seconds"), 2),
}


@dataclass(frozen=True)
class Study:
    runs: pd.DataFrame  # one row for each finished run
    convergence: pd.DataFrame  # the mean of the best losses, by table, optimizer and evaluations
    failures: tuple[str, ...]

    @classmethod
    def of(cls, outcomes: Iterable[tuple[Dataset, Trial, Result | str]]) -> "Study":
        runs, points, failures = [], [], []
        for dataset, trial, outcome in outcomes:
            who = dataset.name, trial.optimizer, trial.settings.seed
            if isinstance(outcome, str):
                failures.append(plain("on {}, {} failed with seed {}: {}".format(*who, outcome)))
                continue
            runs.append(dict(zip(_WHO, who, strict=True)) | outcome.measures)
            if not trial.settings.refine:  # else the optimizer found only a start
                points += [(*who[:2], *point) for point in outcome.convergence]
        measures = [name for name in _DECIMALS if any(name in run for run in runs)]
        steps = ["data", "optimizer", "evaluations"]
        convergence = pd.DataFrame(points, columns=[*steps, "loss"]).groupby(steps, sort=False, as_index=False).mean()
        return cls(pd.DataFrame(runs, columns=_WHO + measures), convergence, tuple(failures))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By table and optimizer: each measure's mean, and its standard deviation as `<measure>_sd`."""
        groups = self.runs.groupby(["data", "optimizer"], sort=False)
        columns = {"runs": groups.size()}
        for measure in self.runs.columns.drop(_WHO):
            columns |= {measure: groups[measure].mean(), f"{measure}_sd": groups[measure].std()}
        return pd.DataFrame(columns).reset_index()

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return ranks(self.runs)

    def markdown(self) -> str:
        parts = ["# Comparison of optimizers", "Each cell is a mean ± a standard deviation. Scores are on test rows."]
        measures = self.runs.columns.drop([*_WHO, "cpu_seconds"], errors="ignore")
        for name, own in self.summary.groupby("data", sort=False):
            rows = [[row.optimizer, str(row.runs), *(_spread(row, m) for m in measures)] for _, row in own.iterrows()]
            parts += [f"## {escaped(str(name))}", markdown(["optimizer", "runs", *map(_heading, measures)], rows)]
        for measure, own in self.ranks.groupby("measure", sort=False):
            header = ["data", "optimizer", "mean", "mean rank", "Wilcoxon p against the first", "Friedman p"]
            rows = [
                [data, optimizer, f"{mean:.4f}", f"{rank:.2f}", _chance(paired), _chance(overall) * pd.isna(paired)]
                for _, data, optimizer, mean, rank, paired, overall in own.itertuples(index=False)
            ]
            parts += [f"## Ranks by {_heading(str(measure))}", markdown(header, rows)]
        if self.failures:
            parts += ["## Failed runs", "\n".join(f"- {escaped(failure)}" for failure in self.failures)]
        return "\n\n".join(parts) + "\n"

    def write(self, folder: Path) -> None:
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


def _chance(p: float) -> str:
    return "" if pd.isna(p) else f"{p:.2g}"
