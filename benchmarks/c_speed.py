"""The time of the C header's `predict` on one row, beside emlearn's and m2cgen's code at the same accuracy.

From each family of peers, the cheapest model is taken that reaches our accuracy on the test rows, and of those the
fastest. That choice sees the test rows, which favours the peers. Needs a C compiler and the extra `benchmark`.
"""

import argparse
import ctypes
import subprocess
import sys
import tempfile
import warnings
from copy import copy
from pathlib import Path
from typing import NamedTuple

import emlearn
import m2cgen
import numpy as np
import pandas as pd
from lead import arena
from lightgbm import LGBMClassifier
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import dnm2hw

TABLES = ("phoneme", "magic", "spambase", "pendigits")
CALLS, ROUNDS, REPEATS = 100_000, 7, 200
MOST_TREES = 40

# The call is never inlined, so that no work is shared among rows.
TIMER = """
#include <time.h>
__attribute__((noipa)) static int one(const {cell} *row) {{ {call} }}
double run(const {cell} *rows, long width, const int *order, long calls, int *labels) {{
    clock_t start = clock();
    for (long call = 0; call < calls; call++) labels[call] = one(rows + order[call] * width);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}}
"""


class Program(NamedTuple):
    """C that classifies a row, and the test rows as it takes them."""

    title: str
    source: str
    call: str
    rows: np.ndarray


class Timed:
    def __init__(self, program, folder):
        self.title, self.rows = program.title, np.ascontiguousarray(program.rows)
        cell = "float" if self.rows.dtype == np.float32 else "double"
        library = Path(tempfile.mkdtemp(dir=folder), "timed.so")
        command = ["cc", "-O2", "-w", "-shared", "-fPIC", f"-I{emlearn.includedir}", "-o", library, "-xc", "-", "-lm"]
        source = program.source + TIMER.format(cell=cell, call=program.call)
        subprocess.run([*command, "-Wl,-Bsymbolic", "-fno-semantic-interposition"], input=source.encode(), check=True)
        self._run = ctypes.CDLL(library).run
        self._run.restype = ctypes.c_double

    def run(self, order):
        """The label of each row in `order`, and the processor's nanoseconds for one."""
        order, labels = order.astype(np.int32), np.empty(len(order), np.int32)
        width, calls = ctypes.c_long(self.rows.shape[1]), ctypes.c_long(len(order))
        return labels, self._run(self.rows.ctypes, width, order.ctypes, calls, labels.ctypes) / len(order) * 1e9


def ours(model, test, folder):
    build = dnm2hw.emit(model, folder)
    rows = test[[port.column for port in build.manifest.inputs]].to_numpy(float)
    return Program("dnm2hw", (folder / "model.h").read_text(), "return model_predict(row);", rows)


def by_emlearn(title, fitted, rows):
    source = emlearn.convert(fitted, method="inline", dtype="float").save(name="peer", include_proba=False)
    return Program(f"emlearn, {title}", source, f"return peer_predict(row, {rows.shape[1]});", rows.astype(np.float32))


def by_m2cgen(title, fitted, rows):
    classes = len(fitted.classes_)
    call = f"""double votes[{classes}]; int best = 0; score((double *)row, votes);
        for (int at = 1; at < {classes}; at++) if (votes[at] > votes[best]) best = at;
        return best;"""
    return Program(f"m2cgen, {title}", m2cgen.export_to_c(fitted), call, rows)


class Candidate(NamedTuple):
    family: str
    work: float  # for a row: nodes visited, or multiplications
    accuracy: float
    programs: object  # a function that gives them


def trees(X, y, rows, truth):
    for leaves in (8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, None):
        tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X, y)
        title = f"a tree of {tree.get_n_leaves()} leaves"
        yield Candidate(
            "tree",
            tree.decision_path(rows).sum() / len(rows),
            tree.score(rows, truth),
            lambda title=title, tree=tree: [by_emlearn(title, tree, rows), by_m2cgen(title, tree, rows)],
        )


def forests(X, y, rows, truth):
    """emlearn counts the trees' votes, and m2cgen adds their probabilities."""
    for kind in RandomForestClassifier, ExtraTreesClassifier:
        for leaves in (16, 64, 256, 1024):
            whole = kind(MOST_TREES, max_leaf_nodes=leaves, random_state=0).fit(X, y)
            shares = np.array([tree.predict_proba(rows) for tree in whole.estimators_])
            work = np.cumsum([tree.decision_path(rows).sum() / len(rows) for tree in whole.estimators_])
            votes = np.eye(shares.shape[2])[shares.argmax(axis=2)]
            for convert, tallies in (by_emlearn, votes), (by_m2cgen, shares):
                for count, labels in enumerate(tallies.cumsum(axis=0).argmax(axis=2), 1):
                    forest = copy(whole)
                    forest.estimators_, forest.n_estimators = whole.estimators_[:count], count
                    arguments = f"{count} trees of up to {leaves} leaves", forest, rows
                    yield Candidate(
                        f"forest {convert.__name__}",
                        work[count - 1],
                        np.mean(labels == truth),
                        lambda convert=convert, arguments=arguments: [convert(*arguments)],
                    )


def boosted(X, y, rows, truth):
    for leaves in (4, 16, 64):
        options = {"num_leaves": leaves, "learning_rate": 0.4, "n_jobs": 1, "verbose": -1}
        whole = LGBMClassifier(n_estimators=MOST_TREES, **options).fit(X, y)
        for rounds in range(1, MOST_TREES + 1):

            def programs(rounds=rounds, options=options):
                title = f"{rounds} boosting rounds of {options['num_leaves']} leaves"
                return [by_m2cgen(title, LGBMClassifier(n_estimators=rounds, **options).fit(X, y), rows)]

            accuracy = np.mean(whole.predict(rows, num_iteration=rounds) == truth)
            yield Candidate("boosted", rounds * np.log2(leaves), accuracy, programs)


def networks(X, y, rows, truth):
    """Their rows are standardised beforehand, at no charge."""
    scaler = StandardScaler().fit(X)
    scaled = scaler.transform(rows).astype(np.float32)
    for hidden in (2, 4, 8, 16):
        network = MLPClassifier([hidden], learning_rate_init=0.01, max_iter=60, random_state=0)
        network.fit(scaler.transform(X), y)

        def programs(hidden=hidden, network=network):
            layers = ["relu", network.out_activation_], network.coefs_, network.intercepts_
            source = emlearn.net.c_generate_net_loadable(*layers, prefix="peer")
            call = f"return peer_predict(row, {rows.shape[1]});"
            return [Program(f"emlearn, a network of {hidden} hidden neurons", source, call, scaled)]

        yield Candidate("network", hidden, network.score(scaled, truth), programs)


def peers(candidates, accuracy):
    cheapest = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.work):
        if candidate.accuracy >= accuracy:
            cheapest.setdefault(candidate.family, candidate)
    return [program for candidate in cheapest.values() for program in candidate.programs()]


def race(programs, truth, folder):
    """For each, the accuracy of its C, and its best times: with another row on each call, and with one row repeated."""
    entrants = [Timed(program, folder) for program in programs]
    changing = np.random.default_rng(0).integers(len(truth), size=CALLS)
    orders = changing, changing[: CALLS // REPEATS].repeat(REPEATS)
    times = [[[entrant.run(order)[1] for order in orders] for entrant in entrants] for _ in range(ROUNDS)]
    results = pd.DataFrame(np.min(times, axis=0), [entrant.title for entrant in entrants], ["changing", "repeated"])
    return results.assign(accuracy=[np.mean(entrant.run(np.arange(len(truth)))[0] == truth) for entrant in entrants])


def trained(train, form, path):
    if not path.exists():
        dnm2hw.train_model(train, path, label="class", test_size=0, form=form, max_luts=128, effort=0.3, jobs=1)
    return dnm2hw.load(path)


def main(table, data, models, folder):
    frame = pd.read_csv(arena.find(data, table))
    train, test = (frame.iloc[rows] for rows in arena.split(len(frame)))
    both = [trained(train, form, models / f"{table}-{form}.json") for form in ("rules", "luts")]
    X, rows = (part.drop(columns="class").to_numpy(float) for part in (train, test))
    y, truth = (part["class"].astype(str).map(both[0].classes.index).to_numpy() for part in (train, test))
    candidates = [found for family in (trees, forests, boosted, networks) for found in family(X, y, rows, truth)]
    for model in both:
        accuracy = np.mean(model.predict(test) == test["class"].astype(str))
        results = race([ours(model, test, folder), *peers(candidates, accuracy)], truth, folder)
        assert results.accuracy["dnm2hw"] == accuracy
        gains = (results.drop("dnm2hw").min() / results.loc["dnm2hw"]).round(1)
        print(f"\n{table}, {model.soma.kind}: {gains.changing}x on changing rows, {gains.repeated}x on a repeated one")
        print(results.round({"changing": 1, "repeated": 1, "accuracy": 4}).to_string(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES, help="whose columns all hold numbers")
    parser.add_argument("--data", type=Path, required=True, help="a folder of CSV files whose label is `class`")
    parser.add_argument("--models", type=Path, help="a folder that keeps our trained models for another run")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(20_000)  # for m2cgen
    with tempfile.TemporaryDirectory() as scratch:
        for table in options.tables:
            main(table, options.data, options.models or Path(scratch), Path(scratch))
