"""Predicting 1,000,000 rows beside XGBoost, in wall time.

Both learn from the same 70% of a table, whose categories are given as codes. XGBoost's model is the cheapest of a grid
that is as accurate on the other 30%, or else its most accurate. Both then get the same rows and the same threads.
"""

from time import perf_counter

import numpy as np
import pandas as pd
from timing.clock import best_of, call
from xgboost import XGBClassifier

from dnm2hw import DendriticClassifier
from dnm2hw.data import read_table, split

TABLES = "occupancy", "shuttle", "unsw_nb15", "spambase", "pendigits"
ROWS = 1_000_000
ROUNDS = 128
FORMS = {"float64": np.float64, "float32": np.float32, "frame": lambda rows: pd.DataFrame(np.asfortranarray(rows))}


def cheapest_peer(X, y, tested, truth, accuracy):
    merits = {}
    for depth in 2, 3, 4, 6:
        peer = XGBClassifier(n_estimators=ROUNDS, max_depth=depth, learning_rate=0.5).fit(X, y)
        for rounds in np.unique(np.geomspace(1, ROUNDS, 24).round().astype(int)).tolist():
            score = np.mean(peer.predict(tested, iteration_range=(0, rounds)) == truth)
            merits[depth, rounds] = min(score, accuracy), -depth * rounds
    depth, rounds = max(merits, key=merits.__getitem__)
    return XGBClassifier(n_estimators=rounds, max_depth=depth, learning_rate=0.5).fit(X, y)


def numbers(table):
    return np.column_stack([cells.cat.codes if cells.dtype == "category" else cells for _, cells in table.items()])


def rivals(options, name):
    """Both classifiers, which are kept in the work folder, and the test rows with their labels."""
    train, test = split(read_table(next(options.data.glob(f"{name}.csv*"))), 0.3)
    X, tested, peer = numbers(train.features), numbers(test.features), XGBClassifier()
    ours, theirs = options.work / f"{name}-128.json", options.work / f"{name}-xgboost.json"
    if not theirs.exists():
        fitted = DendriticClassifier(max_luts=128, effort=0.2).fit(X, train.labels)
        fitted.save(ours)
        cheapest_peer(X, train.labels, tested, test.labels, fitted.score(tested, test.labels)).save_model(theirs)
    peer.load_model(theirs)
    return (DendriticClassifier.from_model(ours), peer), tested, test.labels


def race(models, rows, threads):
    ours, other = (
        best_of(3, call, model.set_params(n_jobs=threads).predict, rows, clock=perf_counter) for model in models
    )
    return f"{ours * 1000:.0f} ms ({other / ours:.1f}×)"


def xgboost(options):
    yield "Table", "Accuracy", "XGBoost's", "Its trees", "Threads", *FORMS
    for name in TABLES:
        models, tested, truth = rivals(options, name)
        scores = [f"{model.score(tested, truth):.4f}" for model in models]
        trees = len(models[1].get_booster().get_dump())
        rows = tested[np.random.default_rng(0).integers(len(tested), size=ROWS)]
        forms = [form(rows) for form in FORMS.values()]
        for threads in 1, 2:
            yield name, *scores, trees, threads, *(race(models, form, threads) for form in forms)
