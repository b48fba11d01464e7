"""What each stage of training adds, over random 70/30 splits of some tables, with no other option.

A stage is taken out by replacing its function, so the product needs no option for it.
"""

import argparse
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from dnm2hw import Settings
from dnm2hw.data import read_table, split
from dnm2hw.train import pipeline
from dnm2hw.train.outcome import Outcome, Point


def start_from_a_constant(run):
    run.pruned = run.sample.constant
    run.outcome = Outcome(Point(run.pruned))


VARIANTS = {
    "RDE alone": (False, nullcontext),
    "refinement alone": (True, lambda: mock.patch.object(pipeline, "prune", start_from_a_constant)),
    "both, without the teacher": (True, lambda: mock.patch("dnm2hw.train.stages.distill.distill")),
    "both": (True, nullcontext),
}


def accuracy(table, variant, seed):
    refine, change = VARIANTS[variant]
    train, test = split(table, 0.3, seed)
    with change():
        model = pipeline.train(train, replace(Settings(seed=seed, jobs=1), refine=refine)).model
    return np.mean(model.classify(test.features) == test.labels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--splits", type=int, default=30)
    parser.add_argument("--variant", action="append", choices=VARIANTS)
    options = parser.parse_args()
    means = {}
    for path in options.tables:
        table = read_table(path)
        means[path.stem] = {
            variant: np.mean(Parallel(-1)(delayed(accuracy)(table, variant, seed) for seed in range(options.splits)))
            for variant in options.variant or VARIANTS
        }
    results = pd.DataFrame(means).T
    results.loc["mean"] = results.mean()
    print(results.round(4).to_string())
