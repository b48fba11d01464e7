"""Alarms beside XGBoost, and detectors beside an isolation forest, over many splits.

Each peer learns from the rows that the circuit learns from, and gets its threshold from the same held-out rows by the
same bound. Every result is appended to a CSV file at once, and a later run skips what is already there.
"""

import argparse
import csv
import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binom
from sklearn.ensemble import IsolationForest

from dnm2hw import Settings, Table
from dnm2hw.api.training import train
from dnm2hw.data import read_table, split
from dnm2hw.train.alarms.bound import alarms_allowed
from dnm2hw.train.alarms.holdout import hold_out

ALARMS = {"magic.csv": "h", "unsw_nb15.csv.gz": "1"}  # with the positive class
DETECTORS = ["shuttle.csv", "pendigits.csv", "satimage.csv", "mammography.csv", "creditcard.csv.gz"]
FIELDS = ["table", "rate", "seed", "negatives", "alarms", "recall", "peer_alarms", "peer_recall", "luts", "seconds"]


def xgboost_scores(learned: Table, *tables: Table) -> list[np.ndarray]:
    """Boosted trees with no limit on their cost in hardware."""
    from xgboost import XGBClassifier

    peer = XGBClassifier(n_estimators=200, learning_rate=0.1, enable_categorical=True, n_jobs=1)
    peer.fit(learned.features, learned.labels)
    known = {name: cells.cat.categories for name, cells in learned.features.select_dtypes("category").items()}

    def alike(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(**{name: rows[name].cat.set_categories(names) for name, names in known.items()})

    return [peer.predict(alike(table.features), output_margin=True) for table in tables]


def forest_scores(learned: Table, *tables: Table) -> list[np.ndarray]:
    """An isolation forest with scikit-learn's defaults."""
    peer = IsolationForest(random_state=0).fit(learned.features)
    return [-peer.score_samples(table.features) for table in tables]


def one_split(table: Table, settings: Settings) -> list[float]:
    """The `FIELDS` from `negatives` on. The second class of `table` is the positive one."""
    rate, detecting = settings.false_positive_rate, settings.task == "anomaly"
    rows, test = split(table, 0.3, settings.seed)
    rows = rows.take(np.flatnonzero(rows.labels == 0)) if detecting else rows
    before = sum(os.times()[:4])
    model = train(rows, settings).model
    seconds = sum(os.times()[:4]) - before
    [luts] = [point.luts for point in model.curve if point.counted and point.model.soma == model.soma] or [-1]

    parts = hold_out(rows, 1, rate, np.random.default_rng([settings.seed, 2]), insist=True)
    held, scores = (forest_scores if detecting else xgboost_scores)(parts.learned, parts.held, test)
    negatives = np.sort(held[parts.held.labels == 0])[::-1]
    figures = [np.count_nonzero(test.labels == 0)]
    for fired in model.classify(test.features) == 1, scores > negatives[alarms_allowed(len(negatives), rate)]:
        figures += [np.count_nonzero(fired[test.labels == 0]), round(fired[test.labels == 1].mean(), 4)]
    return [*figures, luts, round(seconds, 1)]


def for_detection(table: Table) -> Table:
    """The commonest class is normal, and all others are anomalies."""
    labels = (table.labels != np.bincount(table.labels).argmax()).astype(np.intp)
    return Table(table.features, table.label, ("normal", "anomaly"), labels)


def summary(results: pd.DataFrame) -> pd.DataFrame:
    """A split is `above` if so many false alarms have a chance of under 5% at the stated rate."""
    results = results.assign(
        fpr=results.alarms / results.negatives,
        peer_fpr=results.peer_alarms / results.negatives,
        above=binom.sf(results.alarms - 1, results.negatives, results.rate) < 0.05,
    )
    means = dict.fromkeys(["fpr", "recall", "peer_fpr", "peer_recall", "seconds"], "mean")
    table = results.groupby(["table", "rate"]).agg({"seed": "count", "above": "sum", "luts": "max", **means})
    return table.rename(columns={"seed": "splits"}).assign(ratio=table.recall / table.peer_recall).round(5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["alarms", "detectors"])
    parser.add_argument("--data", type=Path, required=True, help="the folder of the tables")
    parser.add_argument("--results", type=Path, required=True, help="a CSV file, which is made or continued")
    parser.add_argument("--tables", nargs="+", help="only these files")
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--form", default="auto")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    common = {"effort": options.effort, "form": options.form, "jobs": options.jobs}
    if options.kind == "alarms":
        tables = {name: read_table(options.data / name) for name in options.tables or ALARMS}
        cases = [
            (name, {"max_fpr": rate, "positive": ALARMS[name], "max_luts": 512})
            for name in tables
            for rate in (0.01, 0.001)
        ]
    else:
        tables = {name: for_detection(read_table(options.data / name)) for name in options.tables or DETECTORS}
        cases = [(name, {"task": "anomaly", "max_fpr": 0.01, "max_luts": 128}) for name in tables]

    if not options.results.exists():
        options.results.write_text(",".join(FIELDS) + "\n")
    done = set(pd.read_csv(options.results)[FIELDS[:3]].itertuples(index=False, name=None))
    for seed in range(options.first_seed, options.first_seed + options.splits):
        for name, asked in cases:
            if (key := (name, asked["max_fpr"], seed)) not in done:
                figures = one_split(tables[name], Settings(seed=seed, **asked, **common))
                with options.results.open("a", newline="") as file:
                    csv.writer(file, lineterminator="\n").writerow([*key, *figures])
    print(summary(pd.read_csv(options.results)).to_string())
