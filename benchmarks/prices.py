"""Fit the prices that the search pays for a circuit's parts to Yosys's counts on one fabric.

    python benchmarks/prices.py xilinx

The circuits come from the search itself, on generated tables. Its estimate is linear in the prices, so they follow
by least squares on the relative error. Put the printed row in dnm2hw/fabrics.py, and run this again: the search then
favours other circuits, and the first line tells how well the row holds for those.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.optimize import nnls
from sklearn.datasets import make_classification
from sklearn.preprocessing import minmax_scale

from dnm2hw import Settings, table_from
from dnm2hw.fabrics import FABRICS
from dnm2hw.synthesis.count import count_luts
from dnm2hw.train.distill.space import Space
from dnm2hw.train.rules.circuit import FREE, to_soma
from dnm2hw.train.rules.search import anneal
from dnm2hw.train.rules.state import count_uses, luts, new_state
from dnm2hw.train.run import TrainingRun
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.select.fold_data import FoldData
from dnm2hw.train.softmax import softmax_for

PARTS = "synapse", "dendrite", "ballot", "rule_bit", "score_bit"
ANCHOR = 0.1  # how hard the fit holds to the present prices, which decides those that few circuits bear on


def as_vector(prices):
    """The parts' prices, and each rise of a comparator's. None may be negative, so a wider one never costs less."""
    return np.array([*(getattr(prices, part) for part in PARTS), *np.diff(prices.comparator_luts)])


def with_vector(prices, vector):
    comparator = np.cumsum([0, *vector[len(PARTS) :]]).round(2)
    parts = dict(zip(PARTS, vector.round(2).tolist(), strict=False))
    return prices._replace(**parts, comparator_luts=tuple(comparator.tolist()))


def generated(rng):
    """A table of whole numbers, of a random width and number of classes."""
    classes, bits = rng.choice([2, 2, 3, 5, 10]), rng.choice([1, 3, 4, 6, 8, 12])
    columns = 40 if bits == 1 else 12
    X, y = make_classification(3000, columns, n_informative=9, n_classes=classes, random_state=rng.integers(2**31))
    return table_from(np.rint(minmax_scale(X) * (2**bits - 1)), y)


def measured(target, seed):
    """For one circuit, how much of each price it pays, and Yosys's count."""
    rng = np.random.default_rng(seed)
    run = TrainingRun.of(generated(rng), Settings(), None)
    vote = bool(seed % 2)
    size = float(2 ** rng.uniform(np.log2(12 * run.sample.classes if vote else 8), 8))

    def fold_at(prices):
        return FoldData(run.sample, Space(run.sample), fabric._replace(prices=prices), cheap_thresholds=False)

    fabric = FABRICS[target]
    fold = fold_at(fabric.prices)
    problem = fold.real_problem(run.class_weights)
    schedule = Schedule(size, 6000, 0.8, 0.05, 1e-5)
    circuit = anneal(problem, fold.blanks(vote=vote)[0], schedule, rng, np.zeros(1, np.uint8)).circuit
    state = new_state(problem, circuit, softmax_for(size, run.sample.classes, regularised=False))
    for dendrite in np.flatnonzero(circuit.branch != FREE):
        count_uses.py_func(problem, circuit, state, dendrite, 1)
    units = [with_vector(fabric.prices, unit) for unit in np.eye(len(as_vector(fabric.prices)))]
    amounts = [luts.py_func(fold_at(unit).real_problem(run.class_weights), circuit, state) for unit in units]
    return amounts, count_luts(run.model_of(to_soma(circuit, fold.views).simplified()), target)


def errors(amounts, counts, prices):
    ratios = amounts @ as_vector(prices) / counts
    return f"estimate / count {np.median(ratios):.2f} in the median, off by {np.abs(ratios - 1).mean():.1%} on average"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=FABRICS)
    parser.add_argument("--circuits", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0, help="of the first circuit; the others count up from it")
    options = parser.parse_args()
    fabric = FABRICS[options.target]
    with ThreadPoolExecutor(2) as threads:
        results = threads.map(partial(measured, options.target), range(options.seed, options.seed + options.circuits))
        amounts, counts = map(np.array, zip(*results, strict=True))

    present = as_vector(fabric.prices)
    anchors = ANCHOR * np.diag(1 / np.maximum(1, present))
    equations = np.vstack([amounts / counts[:, None], anchors])
    fitted = with_vector(fabric.prices, nnls(equations, np.concatenate([np.ones(len(counts)), anchors @ present]))[0])
    print(f"Present prices: {errors(amounts, counts, fabric.prices)}")
    print(f"Fitted prices:  {errors(amounts, counts, fitted)}")
    print(fitted)


if __name__ == "__main__":
    main()
