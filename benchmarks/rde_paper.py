"""Rerun the RDE-DNM paper: its Table 2 and, with --morphology, its Table 3 and pictures.

    python benchmarks/rde_paper.py --data FOLDER [--optimizers rde,default] [-o study]

FOLDER holds paper-splits/NAME-train.csv and NAME-test.csv, the fixed splits of the authors' laboratory, and
paper/NAME.csv for the four tables that it has no usable split of. rde_table2.csv holds the paper's mean accuracies.
Exits non-zero if a run fails, or if RDE strays too far from the paper.
"""

import argparse
import logging
import sys
import time
from pathlib import Path

import pandas as pd

from dnm2hw.data import read_table, read_test
from dnm2hw.report.figures.plotting import save
from dnm2hw.report.pictures import pictures
from dnm2hw.report.subject import Subject
from dnm2hw.settings import Settings
from dnm2hw.study.compare import compare
from dnm2hw.study.dataset import Dataset
from dnm2hw.study.run import sizes
from dnm2hw.study.tables import markdown
from dnm2hw.train.pipeline import train

PAPER = pd.read_csv(Path(__file__).with_name("rde_table2.csv"), index_col=0)
FIXED = {
    **{"Australia": "australian", "BreastEW": "breastew", "Exactly": "exactly", "German": "german"},
    **{"Ionosphere": "ionosphere", "KrVsKp": "krvskp", "SpectEW": "spect", "Tic-tac-toe": "tictactoe"},
}
TABLE_3 = {"Tic-tac-toe": ["2", "3", "3", "3", "1"], "Australia": ["1", "5", "5", "4", "0"]}
PICTURES = "heat-map", "before-pruning", "after-pruning", "circuit"
MEAN_GAP, WORST_GAP = 0.015, 0.04  # what RDE's neuron may differ from the paper's by, on the fixed splits


def dataset(data, name):
    if name not in FIXED:
        return Dataset(name, read_table(data / "paper" / f"{name.lower()}.csv"))
    table = read_table(data / "paper-splits" / f"{FIXED[name]}-train.csv")
    return Dataset(name, table, read_test(data / "paper-splits" / f"{FIXED[name]}-test.csv", table.schema))


def settings(optimizer, seed=0):
    if optimizer == "default":
        return Settings()
    return Settings(optimizer=optimizer, fitness="neuron", refine=False, seed=seed)


def table_2(study):
    """Each cell is the paper's accuracy / our neuron's / our circuit's."""
    names = study.summary.optimizer.unique()
    accuracies = {"paper": PAPER.reindex(names)}
    for kind in "neuron", "circuit":
        means = study.summary.set_index(["optimizer", "data"]).reindex(columns=[f"{kind}_accuracy"]).iloc[:, 0]
        accuracies[kind] = means.unstack().loc[names, PAPER.columns]
    texts = [
        frame.assign(Mean=frame.mean(axis=1)).map("{:.3f}".format).replace("nan", "–") for frame in accuracies.values()
    ]
    cells = texts[0] + " / " + texts[1] + " / " + texts[2]
    print(table_2.__doc__, end="\n\n")
    for some in cells.columns[:4], cells.columns[4:8], cells.columns[8:]:
        print(markdown(["optimizer", *some], cells[some].itertuples()), end="\n\n")

    papers = [name for name in names if name in PAPER.index]
    ranks = {
        f"mean rank, {kind}": frame.loc[papers].rank(ascending=False).mean(axis=1) for kind, frame in accuracies.items()
    }
    minutes = study.runs.groupby("optimizer").cpu_seconds.sum() / 60
    totals = pd.DataFrame(ranks | {"processor minutes": minutes}).loc[names].map("{:.2f}".format).replace("nan", "–")
    print(markdown(["optimizer", *totals], totals.itertuples()), end="\n\n")
    if "rde" in names:
        ours, claimed = (accuracies[kind].loc["rde", list(FIXED)] for kind in ("neuron", "paper"))
        gaps = claimed - ours
        print(f"RDE on the fixed splits: {ours.mean():.4f} against the paper's {claimed.mean():.4f}.")
        print(f"The furthest below the paper is {gaps.idxmax()}, by {gaps.max():.4f}.")
        if abs(gaps.mean()) > MEAN_GAP or gaps.max() > WORST_GAP:
            sys.exit(f"RDE should be within {MEAN_GAP} of the paper's mean, and nowhere {WORST_GAP} below it")


def table_3(data, folder, repeats):
    """The run whose circuit is best on the training rows, and the mean of all. Gates have two inputs."""
    rows = []
    for name, claimed in TABLE_3.items():
        split_rows = dataset(data, name)
        models = [train(split_rows.table, settings("rde", seed=seed)).model for seed in range(repeats)]
        counts = pd.DataFrame(morphology(model, split_rows) for model in models)
        best = counts.pop("training").idxmax()
        drawn = pictures(Subject(models[best]))
        for picture in PICTURES:
            save(drawn[picture].figure, folder / f"{name.lower()}-{picture}.svg")
        rows += [[name, "the paper", *claimed, ""], [name, f"seed {best}", *(f"{x:.3g}" for x in counts.loc[best])]]
        rows += [[name, f"mean of {repeats}", *(f"{x:.3g}" for x in counts.mean())]]
    print(markdown(["table", "run", *counts], rows))


def morphology(model, split_rows):
    dendrites = model.soma.dendrites
    return {
        **sizes(model),
        "AND": sum(len(dendrite) - 1 for dendrite in dendrites),
        "OR": max(0, len(dendrites) - 1),
        "training": (model.classify(split_rows.table.features) == split_rows.table.labels).mean(),
        "circuit accuracy": (model.classify(split_rows.test.features) == split_rows.test.labels).mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--optimizers", default=",".join([*PAPER.index, "default"]))
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--morphology", action="store_true")
    parser.add_argument("-o", "--output", type=Path, default=Path("study"))
    options = parser.parse_args()
    if options.morphology:
        table_3(options.data, options.output, options.repeats)
        return
    datasets = [dataset(options.data, name) for name in PAPER]
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    optimizers = {name: settings(name) for name in options.optimizers.split(",")}
    start = time.monotonic()
    study = compare(datasets, optimizers, options.output, repeats=options.repeats, jobs=options.jobs)
    print(f"The runs that were not kept from before took {time.monotonic() - start:.0f} s by the clock.\n")
    table_2(study)
    sys.exit(f"{len(study.failures)} runs failed" if study.failures else 0)


if __name__ == "__main__":
    main()
