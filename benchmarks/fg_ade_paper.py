"""Rerun the FG-ADE paper's studies.

    python benchmarks/fg_ade_paper.py --data FOLDER [functions] [ablation] [wine] [mnist] [columns] [imbalance]

FOLDER holds mnist/train.csv.gz, mnist/test.csv.gz and wide/creditcard.csv.gz. Budgets are the paper's: 50 individuals
and 100 generations. The ALDNM has that budget for each class, but 30 times as much on MNIST.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn.datasets import load_wine, make_classification

from dnm2hw.data import read_table, read_test, table_from
from dnm2hw.optim import MECHANISMS
from dnm2hw.optim.fg_ade import FGADE
from dnm2hw.optim.search import BudgetSpent, Search, minimiser_named
from dnm2hw.settings import Settings
from dnm2hw.study.compare import compare
from dnm2hw.study.dataset import Dataset
from dnm2hw.study.run import Run
from dnm2hw.study.tables import markdown

BUDGET, DIMENSIONS, SEEDS = 5000, 30, range(30)
TRAINERS = ("fg-ade", "de", "pso-ga", "sgd")
FUNCTIONS = {  # each has the minimum 0, and its usual bounds
    "Rastrigin": (5.12, lambda x: (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)),
    "Rosenbrock": (30, lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (x[:, :-1] - 1) ** 2).sum(axis=1)),
    "Ackley": (
        32,
        lambda x: (
            20 + np.e - 20 * np.exp(-0.2 * (x**2).mean(axis=1) ** 0.5) - np.exp(np.cos(2 * np.pi * x).mean(axis=1))
        ),
    ),
}


def population(optimizer):
    return 30 if optimizer in ("pso-ga", "cfoa", "awoa") else 50


def search_on(function, optimizer, seed, *, shifted=False):
    """A shifted minimum lies away from the centre, which some minimisers drift to whatever the function."""
    reach, loss = FUNCTIONS[function]
    bound, rng = np.full(DIMENSIONS, float(reach)), np.random.default_rng(seed)
    shift = shifted * rng.uniform(-bound, bound) / 2
    return Search(
        loss=lambda x: loss(x - shift), low=-bound, high=bound, budget=BUDGET, population=population(optimizer), rng=rng
    )


def functions(_):
    """The median of the best values."""
    names, rows = ("fg-ade", "de", "pso-ga", "cfoa", "awoa"), []
    for shifted in False, True:
        for function in FUNCTIONS:
            best = [
                [
                    search_on(function, name, seed, shifted=shifted).run(minimiser_named(name)).best_loss
                    for seed in SEEDS
                ]
                for name in names
            ]
            rows.append([function + ", shifted" * shifted, *(f"{value:.3g}" for value in np.median(best, axis=1))])
    return ["function", *names], rows


def ablation(_):
    """Medians. Diversity is the mean distance between individuals as a share of the first, averaged over a run."""

    def run(function, without, seed):
        search, start, diversities = search_on(function, "fg-ade", seed), time.process_time(), []
        evolution = FGADE(search, without)
        with suppress(BudgetSpent):
            while True:
                evolution.generation()
                diversities.append(evolution.diversity())
        return search.best_loss, np.mean(diversities), 1000 * (time.process_time() - start)

    rows = []
    for without in [(), *((name,) for name in MECHANISMS)]:
        runs = np.array([[run(function, without, seed) for seed in SEEDS] for function in FUNCTIONS])
        cells = *np.median(runs[..., 0], axis=1), *np.median(runs[..., 1:], axis=(0, 1))
        rows.append([f"without {without[0]}" if without else "whole", *(f"{value:.3g}" for value in cells)])
    return ["FG-ADE", *FUNCTIONS, "diversity", "milliseconds"], rows


def aldnm(optimizer, **more):
    chosen = {"soma": "vote", "refine": False, "fitness": "neuron", "evaluations": BUDGET} | more
    return Settings(optimizer=optimizer, population=population(optimizer), **chosen)


def spread(scores, digits):
    return f"{scores.mean():.3f} ({scores.min():.{digits}f}–{scores.max():.{digits}f})"


def wine(options):
    """Mean test accuracy (least to most) over 30 splits."""
    dataset, rows = Dataset("Wine", table_from(*load_wine(return_X_y=True))), []
    for fitness in "neuron", "circuit":
        optimizers = {name: aldnm(name, fitness=fitness) for name in TRAINERS}
        runs = compare([dataset], optimizers, options.output, repeats=30, jobs=options.jobs).runs
        for kind in dict.fromkeys([fitness, "circuit"]):
            scores = [runs[runs.optimizer == name][f"{kind}_accuracy"] for name in TRAINERS]
            rows.append([fitness, kind, *(spread(accuracies, 2) for accuracies in scores)])
    return ["fitness", "scored as", *TRAINERS], rows


def mnist(options):
    """The circuit's mean test accuracy (least to most) over five seeds, trained on all 60,000 images."""
    digits = read_table(options.data / "mnist" / "train.csv.gz")
    dataset = Dataset("MNIST", digits, read_test(options.data / "mnist" / "test.csv.gz", digits.schema))
    common = {"soma": "vote", "refine": False, "dendrites": 50, "evaluations": 150_000}
    optimizers = {name: Settings(optimizer=name, image="28x28", **common) for name in TRAINERS}
    optimizers["fg-ade, no --image"] = Settings(optimizer="fg-ade", **common)
    runs = compare([dataset], optimizers, options.output, repeats=5, jobs=options.jobs).runs
    rows = [
        [name, spread(of.circuit_accuracy, 3), f"{of.comparators.mean():,.0f}", f"{of.cpu_seconds.mean():.0f}"]
        for name, of in runs.groupby("optimizer", sort=False)
    ]
    return ["optimizer", "circuit", "comparators", "processor seconds"], rows


def peak_megabytes():
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # Linux's ru_maxrss starts at the parent's, which may have read MNIST.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10


def resources(width, optimizer):
    """Runs in a process of its own, whose peak memory is then this model's."""
    x, y = make_classification(500, width, n_informative=5, n_clusters_per_class=1, class_sep=1.5, random_state=0)
    dataset = Dataset("synthetic", table_from(x, y))
    runs = [Run(optimizer, aldnm(optimizer, seed=seed), False).perform(dataset).measures for seed in range(3)]
    mean = {name: np.mean([run[name] for run in runs]) for name in runs[0]}
    scores = (f"{mean[f'{kind}_accuracy']:.3f}" for kind in ("neuron", "circuit"))
    return [
        str(width),
        optimizer,
        *scores,
        f"{mean['cpu_seconds']:.2f}",
        f"{mean['cpu_seconds'] / mean['seconds']:.0%}",
        f"{peak_megabytes():.0f}",
    ]


def columns(_):
    """Means of three splits of 500 generated rows, in which five columns carry the class."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = [pool.submit(resources, width, name).result() for width in (10, 50, 100) for name in TRAINERS]
    return ["columns", "optimizer", "neuron", "circuit", "processor seconds", "use of one core", "peak MB"], rows


def imbalance(options):
    """The neuron's mean accuracy / recall / F1 of the rare class over three splits, and then the circuit's F1."""
    x, y = make_classification(4000, 10, n_informative=5, weights=[0.95], class_sep=1.5, random_state=0)
    fraud = read_table(options.data / "wide" / "creditcard.csv.gz")
    datasets = [Dataset("creditcard", fraud), Dataset("synthetic", table_from(x, y))]
    rows = []
    for how in "none", "smote", "undersample":
        optimizers = {name: aldnm(name, resample=how) for name in TRAINERS}
        summary = compare(datasets, optimizers, options.output, repeats=3, jobs=options.jobs).summary
        for name, results in summary.groupby("data"):
            cell = "{0.neuron_accuracy:.3f} / {0.neuron_recall:.2f} / {0.neuron_f1:.2f} ({0.circuit_f1:.2f})"
            rows.append([name, how, *map(cell.format, results.itertuples())])
    return ["table", "resampling", *TRAINERS], sorted(rows)


def main():
    studies = {study.__name__: study for study in (functions, ablation, wine, mnist, columns, imbalance)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("studies", nargs="*", default=list(studies))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("-o", "--output", type=Path, default=Path("study"))
    options = parser.parse_args()
    if unknown := set(options.studies) - set(studies):
        parser.error(f"there is no study {min(unknown)}; choose from {', '.join(studies)}")
    for study in [studies[name] for name in options.studies]:
        print(f"## {study.__name__}\n\n{study.__doc__}\n\n{markdown(*study(options))}\n", flush=True)


if __name__ == "__main__":
    main()
