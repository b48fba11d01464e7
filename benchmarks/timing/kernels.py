"""The training kernels: two cores against one, and the instructions in their loops."""

import os
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np
from timing.clock import best_of, call
from timing.tables import Size

from dnm2hw import DendriticClassifier, Settings, table_from
from dnm2hw.fabrics import FABRICS
from dnm2hw.neuron.circuit_fitness import CircuitFitness
from dnm2hw.neuron.inputs import signals_of
from dnm2hw.neuron.neuron_fitness import NeuronFitness
from dnm2hw.neuron.parameters import Shape
from dnm2hw.sample.columns import describe
from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.space import Space
from dnm2hw.train.rules.search import anneal
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.select.fold_data import FoldData

FITS = {
    "fit": {},
    "fit, no refinement": {"refine": False},
    "fit, no refinement, neuron fitness": {"refine": False, "fitness": "neuron", "evaluations": 3000},
}
LOOPS = {
    "train.rules.gains": ["weigh", "vote_gains", "_priority_gains"],
    "train.rules.grow": ["_narrow", "_worth", "_scan"],
    "train.rules.state": ["loss", "refire"],
    "neuron.circuit_fitness": ["_fire", "_cost_of_firing"],
    "neuron.continuous": ["_faint", "_add_dendrites"],
}


def kernels(table):
    """Calls of the kernels, of which training runs several side by side."""
    columns, settings, rng = describe(table.features, Settings()), Settings(), np.random.default_rng(0)
    sample = Sample.of(table, columns)
    fold = FoldData(sample, Space(sample), FABRICS["ice40"], cheap_thresholds=False)
    problem, schedule = fold.real_problem(np.ones(sample.classes)), Schedule(128.0, 5000, 0.8, 0.05, 1e-5)

    def search(vote):
        anneal(problem, fold.blanks(vote=vote)[0], schedule, np.random.default_rng(0), np.zeros(1, np.uint8))

    signals = signals_of(columns, table.features, most_thresholds=255, most_categories=64)
    shape, weights = Shape(len(signals), settings.dendrites, settings.soma_threshold), np.ones(len(table))
    circuit, neuron = CircuitFitness(signals, table, weights), NeuronFitness(signals, table, weights, settings)
    points = shape.sparse(settings.population, rng)
    return {
        "annealing, priority": (partial(search, False), 4),
        "annealing, vote": (partial(search, True), 4),
        "circuit fitness": (partial(circuit.loss, shape, points, 1), 1000),
        "neuron fitness": (partial(neuron.loss, shape, points, 1), 10),
    }


def side_by_side(kernel, calls, threads):
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(threads):
            pool.submit(lambda: [kernel() for _ in range(calls // threads)])


def cores(options):
    X, y = Size(rows=20_000).table()
    yield "20,000 × 16", "One core", "Two cores", "Ratio"

    def row(name, one, two):
        return name, f"{one.seconds:.2f} s", f"{two.seconds:.2f} s", f"{one.seconds / two.seconds:.2f}"

    for name, (kernel, calls) in kernels(table_from(X, y)).items():
        kernel()
        yield row(name, *(best_of(2, call, side_by_side, kernel, calls, threads) for threads in (1, 2)))
    for name, settings in FITS.items():
        yield row(name, *(call(DendriticClassifier(n_jobs=jobs, **settings).fit, X, y) for jobs in (1, 2)))


def vectors(options):
    """numba shows no assembly for what it loads from its cache, so a new process compiles into an empty one."""
    yield "Kernel", "Innermost loops", "With vectors", "Widest, in bits"
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, NUMBA_CACHE_DIR=cache),
        ProcessPoolExecutor(1, get_context("spawn")) as fresh,
    ):
        yield from fresh.submit(_inspect).result()


def _inspect():
    for kernel, _ in kernels(table_from(*Size().table())).values():
        kernel()
    rows = []
    for module, names in LOOPS.items():
        for name in names:
            assembly = next(iter(resolve_name(f"dnm2hw.{module}:{name}").inspect_asm().values()))
            widths = [*map(_width, _innermost_loops(assembly[: assembly.index(".Lfunc_end")]))]
            rows.append((f"`{module}.{name}`", len(widths), sum(map(bool, widths)), max(widths, default=0)))
    return rows


def _innermost_loops(assembly):
    """The stretches of x86 code from a label to a jump back to it, if they hold no other."""
    labels = {match[1]: match.start() for match in re.finditer(r"^(\.LBB\w+):", assembly, re.MULTILINE)}
    jumps = [(labels[match[1]], match.end()) for match in re.finditer(r"\tj\w+\t(\.LBB\w+)", assembly)]
    loops = {(start, end) for start, end in jumps if start < end}
    return [assembly[a:b] for a, b in loops if not any(a <= c and d <= b for c, d in loops - {(a, b)})]


def _width(loop):
    """Scalar floating point has the 128-bit registers too, so only wider ones count."""
    return 512 if "%zmm" in loop else 256 if "%ymm" in loop else 0
