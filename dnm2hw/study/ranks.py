"""Which optimizer is ahead, and whether by more than chance."""

import numpy as np
import pandas as pd
from scipy.stats import friedmanchisquare, wilcoxon

ALL = "all tables"
COLUMNS = ["measure", "data", "optimizer", "mean", "mean_rank", "wilcoxon_p", "friedman_p"]


def ranks(runs: pd.DataFrame) -> pd.DataFrame:
    """Rank the optimizers of `runs`, a frame like `Study.runs`, and test their differences.

    On one table, runs are paired by seed. Over all tables, their means are paired by table.
    """
    rankings = []
    for measure in runs.columns.intersection(["neuron_accuracy", "circuit_accuracy"]):
        scored = runs.dropna(subset=measure)
        blocks = [(name, _blocks(rows, "seed", measure)) for name, rows in scored.groupby("data", sort=False)]
        if len(blocks) > 1:
            blocks.insert(0, (ALL, _blocks(scored, "data", measure)))
        rankings += [
            _rank(scores).assign(measure=measure, data=name)
            for name, scores in blocks
            if scores.shape[1] > 1 and len(scores)
        ]
    return pd.concat(rankings, ignore_index=True)[COLUMNS] if rankings else pd.DataFrame(columns=COLUMNS)


def holm(p_values: np.ndarray) -> np.ndarray:
    """The p-values after Holm's correction for multiple comparisons."""
    order = p_values.argsort()
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def _blocks(runs: pd.DataFrame, block: str, measure: str) -> pd.DataFrame:
    """A column for each optimizer, and a row for each block that all of them finished."""
    return runs.pivot_table(measure, block, "optimizer", sort=False).dropna().round(12)


def _rank(blocks: pd.DataFrame) -> pd.DataFrame:
    """Best first. Wilcoxon's signed-rank test holds each against the leader; Friedman's asks if any differ."""
    mean_ranks = blocks.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    leader, *others = (blocks[name].to_numpy() for name in mean_ranks.index)
    gaps = [(leader - other).round(12) for other in others]
    against_leader = np.array([wilcoxon(gap).pvalue if gap.any() else 1.0 for gap in gaps])
    overall = np.nan
    if len(others) > 1:
        overall = friedmanchisquare(leader, *others).pvalue if np.any(gaps) else 1.0
    return pd.DataFrame(
        {
            "optimizer": mean_ranks.index,
            "mean": blocks.mean()[mean_ranks.index].to_numpy(),
            "mean_rank": mean_ranks.to_numpy(),
            "wilcoxon_p": [np.nan, *holm(against_leader)],
            "friedman_p": overall,
        }
    )
