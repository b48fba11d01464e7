"""How many LUTs rules need to be as accurate as a LUT network, on the tables and the split of ours.py.

Each network keeps the rules of the same training, which gives two points of their curve. A larger budget adds a third.
"""

import argparse
from pathlib import Path

import arena
import numpy as np
import pandas as pd
from summary import luts_needed

import dnm2hw

BUDGETS, LARGE = (32, 128), 512


def ratios(path, target):
    train, test, formats = arena.frames(path)

    def trained(budget, form):
        options = {"max_luts": budget, "target": target, "form": form, "formats": formats}
        return dnm2hw.train_model(train, label="class", test_size=0, **options).model

    def point(model):
        [luts] = (point.luts for point in model.curve if point.model.soma == model.soma)
        return luts, accuracy(model)

    def accuracy(model):
        return np.mean(model.predict(test) == test["class"].astype(str))

    networks = [trained(budget, "luts") for budget in BUDGETS]
    points = [(network.origin.luts, accuracy(network.origin.rules)) for network in networks]
    rules = pd.DataFrame([*points, point(trained(LARGE, "rules"))], columns=["luts", "test"])
    for (luts, score), (rule_luts, rule_score) in zip(map(point, networks), points, strict=True):
        needed = luts_needed(rules, score)
        over = "over " * bool(score > rules.test.max())
        cells = f"{score:.2%} in {luts}", f"{rule_score:.2%} in {rule_luts}", f"{over}{needed:.0f}"
        print("", path.stem, *cells, f"{needed / luts:.1f} |", sep=" | ", flush=True)
        yield needed / luts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["pendigits", "letter", "optdigits", "satimage"])
    parser.add_argument("--target", default="xilinx")
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    cells = [ratio for table in options.tables for ratio in ratios(arena.find(options.data, table), options.target)]
    print(f"Rules need {np.exp(np.log(cells).mean()):.2f} times the LUTs, as a geometric mean")
