"""Time both fitnesses at the papers' budget, beside the plain broadcast NumPy formula.

    python benchmarks/kernels.py --data FOLDER

FOLDER holds paper/NAME.csv and paper-splits/NAME-train.csv. All three fits run the same RDE on one thread, warm, and
are timed in processor time. Exits non-zero if a speed-up misses its target.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import plain_neuron

from dnm2hw.data import read_table, split
from dnm2hw.neuron.circuit_fitness import CircuitFitness
from dnm2hw.neuron.inputs import scaled, signals_of
from dnm2hw.neuron.parameters import Shape
from dnm2hw.optim.rde import RDE
from dnm2hw.optim.search import Search
from dnm2hw.sample.columns import describe
from dnm2hw.settings import Settings
from dnm2hw.study.tables import markdown
from dnm2hw.train.pipeline import train

TARGETS = {"circuit evaluation": 100, "circuit fit": 30, "neuron fit": 10}
PAPER = Settings()


def seconds(work, repeats):
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return np.median(times)


def measure(table):
    """The number of inputs, NumPy's seconds for a fit, and both sides' seconds for each of TARGETS."""
    signals = signals_of(describe(table.features, PAPER), table.features, most_thresholds=255, most_categories=64)
    shape, rng = Shape(len(signals), PAPER.dendrites, PAPER.soma_threshold), np.random.default_rng(0)
    x = scaled(signals, table.features).T.copy()

    def plain(points):
        w, q, _, _ = shape.neurons(points)
        return np.array(
            [((plain_neuron.output(x, *neuron) - table.labels) ** 2).mean() for neuron in zip(w, q, strict=True)]
        )

    def fit(fitness):
        return seconds(lambda: train(table, Settings(refine=False, fitness=fitness, jobs=1)), 5)

    low, high = shape.bounds()
    search = Search(loss=plain, low=low, high=high, budget=PAPER.evaluations, population=PAPER.population, rng=rng)
    plain_fit = seconds(lambda: search.run(RDE.minimise), 1)
    circuit, points = CircuitFitness(signals, table, np.ones(len(table))), shape.sparse(PAPER.population, rng)
    evaluation = seconds(lambda: plain(points), 5), seconds(lambda: circuit.loss(shape, points, 1), 101)
    pairs = np.divide(evaluation, len(points)), (plain_fit, fit("circuit")), (plain_fit, fit("neuron"))
    return len(signals), plain_fit, dict(zip(TARGETS, pairs, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    rows, met = [], True
    for name in "tictactoe", "german", "ionosphere":
        tables = {
            name: split(read_table(data / "paper" / f"{name}.csv"), 0.3)[0],
            f"{name}-train": read_table(data / "paper-splits" / f"{name}-train.csv"),
        }
        for title, table in tables.items():
            inputs, plain_fit, pairs = measure(table)
            cells = [
                f"{ours * 1e6:.1f} µs ({plain / ours:.0f}×)" if ours < 1e-3 else f"{ours:.3f} s ({plain / ours:.0f}×)"
                for plain, ours in pairs.values()
            ]
            rows.append([title, f"{len(table)} × {inputs}", f"{plain_fit:.1f} s", *cells])
            met &= all(plain / ours >= TARGETS[what] for what, (plain, ours) in pairs.items())
    print(markdown(["table", "rows × inputs", "NumPy fit", *TARGETS], rows))
    sys.exit(0 if met else f"A speed-up misses its target: {TARGETS}")


if __name__ == "__main__":
    main()
