"""The rarer class's F1 with no options, beside a decision tree whose size is chosen by cross-validated F1."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from dnm2hw import DendriticClassifier
from dnm2hw.data import read_table, split

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, help="with numeric columns and two classes")
    parser.add_argument("--splits", type=int, default=5)
    options = parser.parse_args()
    for path in options.tables:
        table, scores = read_table(path), []
        rare = np.bincount(table.labels).argmin()
        for seed in range(options.splits):
            train, test = split(table, 0.3, seed)
            sizes = {"max_leaf_nodes": [2, 4, 8, 16, 32, 64, 128]}
            tree = GridSearchCV(DecisionTreeClassifier(random_state=0), sizes, scoring="f1", n_jobs=-1)
            fitted = (
                model.fit(train.features, train.labels == rare)
                for model in (DendriticClassifier(random_state=seed), tree)
            )
            scores.append([f1_score(test.labels == rare, model.predict(test.features)) for model in fitted])
        ours, theirs = np.mean(scores, axis=0)
        print(f"{path.name}: dnm2hw {ours:.3f}, tree {theirs:.3f}; by split {np.round(scores, 3).tolist()}", flush=True)
