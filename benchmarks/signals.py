"""From raw samples to a label in one budget, against the usual design.

    python benchmarks/signals.py FOLDER [NAME...] [--budgets 64 256 1024]

FOLDER holds NAME-train.npz and NAME-test.npz. The usual design has each channel's minimum, maximum, sum, sum of
magnitudes, line length and crossings, at a swept precision, and a CART of a swept size. It is built by our own lowering
and synthesis, so it too loses its unused features and gets the cheap counters and flags. Both sides then show their
smallest core that reaches a common test accuracy: the best that both can.
"""

import argparse
import logging
import resource
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import dnm2hw
from dnm2hw.data import Table
from dnm2hw.metrics import Confusion
from dnm2hw.model import AtLeast, Below, Format, FrontEnd, Model, NumberInput, Priority, Rule
from dnm2hw.model.front_end import Condition, Count, Feature, Level, Peak, Span, Sum, Trace, formats_of
from dnm2hw.model.front_end_wording import named
from dnm2hw.settings import Settings
from dnm2hw.synthesis.toolchain import Yosys
from dnm2hw.train.windows.channels import channel_inputs, codes_of
from dnm2hw.train.windows.prices import PriceList
from dnm2hw.train.windows.totals import Totals

BITS = (2, 3, 4, 6, 8, 12)
LEAVES = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
SYNTHESISED = 2  # of the designs that are accurate enough, those with the smallest estimates


class Design(NamedTuple):
    """A core with its test accuracy, and an estimate of its LUTs."""

    model: Model
    accuracy: float
    luts: float


def usual_features(port: NumberInput, codes: np.ndarray, bits: int) -> list[Feature]:
    """On the top `bits` of a range that holds nearly all samples."""
    width = min(port.format.width, int(np.quantile(np.abs(codes), 0.999)).bit_length() + 1)
    bits = min(bits, width)
    level, span = Level(port.column, width - bits, bits, -(1 << bits - 1)), Span(1, codes.shape[1])
    crossing = Condition(Trace(level), 0), Condition(Trace(level), 0, below=True, ago=1)
    return [
        *(Peak(span=span, trace=Trace(level), lowest=lowest) for lowest in (True, False)),
        *(Sum(span=span, trace=Trace(level, *how)) for how in ((0, False), (0, True), (1, True))),
        Count(span=span, conditions=crossing),
    ]


def rules_of(tree: DecisionTreeClassifier, columns: Sequence[NumberInput], rows: np.ndarray) -> Priority:
    """A dendrite for each leaf. Each threshold is the roundest that parts its node's `rows` in the same way."""
    nodes, paths = tree.tree_, {label: [] for label in range(len(tree.classes_))}

    def walk(node: int, path: tuple, rows: np.ndarray) -> None:
        if nodes.children_left[node] < 0:
            paths[nodes.value[node].argmax()].append(path)
            return
        column, values = columns[nodes.feature[node]], rows[:, nodes.feature[node]]
        left = values <= nodes.threshold[node]
        low, high = int(values[left].max()), int(values[~left].min())
        shift = (low ^ high).bit_length() - 1
        threshold = float(column.decode(0 if low < 0 <= high else high >> shift << shift))
        walk(nodes.children_left[node], (*path, Below(column.column, threshold)), rows[left])
        walk(nodes.children_right[node], (*path, AtLeast(column.column, threshold)), rows[~left])

    walk(0, (), rows)
    default = max(paths, key=lambda label: len(paths[label]))
    rules = (Rule(label, tuple(leaves)) for label, leaves in paths.items() if leaves and label != default)
    return Priority(tuple(rules), default).simplified()


def usual_designs(train: Table, test: Table) -> Iterator[Design]:
    """One for each precision and size of tree."""
    ports, window = channel_inputs(train.windows, Settings()), train.windows.length
    formats: dict[str, Format] = formats_of(ports)
    codes = codes_of(train.windows, ports)
    test_codes = np.stack([port.encode(np.stack(test.features[port.column])) for port in ports], axis=1)
    both, prices = [Totals(list(formats), part) for part in (codes, test_codes)], PriceList(formats, window)
    for bits in BITS:
        offered = (usual_features(port, codes[:, place], bits) for place, port in enumerate(ports))
        features = named((feature for of_port in offered for feature in of_port), formats, window)
        columns = FrontEnd(window, tuple(features)).columns(ports)
        rows, test_rows = (np.column_stack([totals.of(feature) for feature in features]) for totals in both)
        values = {column.column: column.decode(totals) for column, totals in zip(columns, test_rows.T, strict=True)}
        for leaves in LEAVES:
            tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(rows, train.labels)
            body = rules_of(tree, columns, rows)
            front_end = FrontEnd(window, tuple(feature for feature in features if feature.name in body.columns))
            inputs = tuple(port for port in ports if port.column in front_end.channels)
            model = Model(
                label="y", classes=train.classes, features=tuple(formats), inputs=inputs, front_end=front_end, soma=body
            )
            accuracy = np.mean(model.without_front_end().decide(values, len(test)) == test.labels)
            yield Design(model, accuracy, prices.total(map(prices.parts, front_end.features)).luts + 3.5 * leaves)


def smallest(designs: Sequence[Design], accuracy: float) -> int:
    """The LUTs, by synthesis, of the smallest that reaches `accuracy`."""
    enough = sorted((design for design in designs if design.accuracy >= accuracy), key=lambda design: design.luts)
    return min(Yosys().measure(design.model).luts for design in enough[:SYNTHESISED])


def processor_seconds() -> float:
    """Of this process and of the tools that it has run."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main() -> None:
    """Print a line for each set and budget, and one for each comparison."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=["har", "cwru", "myo_emg", "mitbih"])
    parser.add_argument("--budgets", nargs="+", type=int, default=[64, 256, 1024])
    parser.add_argument("--keep", type=Path, help="a folder for the models")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    for name in options.names:
        ours = []
        for budget in options.budgets:
            began, path = processor_seconds(), options.keep and options.keep / f"{name}-{budget}.json"
            data, test = (options.folder / f"{name}-{part}.npz" for part in ("train", "test"))
            result = dnm2hw.train_model(data, path, test=test, max_luts=budget)
            seconds, model, test = processor_seconds() - began, result.model, result.test
            size, scores = (
                Yosys().measure(model),
                Confusion.of(test.labels, model.classify(test.features), len(test.classes)),
            )
            recalls = ", ".join(f"{label} {scores.recall(index):.2f}" for index, label in enumerate(model.classes))
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            print(
                f"{name} in {budget}: {scores.accuracy:.3f} with {size.luts} LUTs and {size.flip_flops} flip-flops, "
                f"{model.form}, {seconds:.0f} s of processor, {megabytes} MB so far; recall {recalls}",
                flush=True,
            )
            for point in model.curve:
                ours.append(
                    Design(point.model, np.mean(point.model.classify(test.features) == test.labels), point.luts)
                )
        usual = list(usual_designs(result.train, test))
        best = max(design.accuracy for design in usual)
        common = min(best, max(design.accuracy for design in ours))
        theirs, needed = smallest(usual, common), smallest(ours, common)
        print(
            f"{name} at {common:.3f}: {needed} LUTs against {theirs}, {theirs / needed:.1f}x; their best is {best:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
