"""Time predicting 1,000,000 rows beside XGBoost: predict.py --data FOLDER [TABLE...].

Both learn from the same 70% of a numeric table. XGBoost's model is the cheapest of a grid that is as accurate on the
other 30%, or else its most accurate. Both then get the same array, in one thread.
"""

import argparse
import logging
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from xgboost import XGBClassifier

from dnm2hw import DendriticClassifier
from dnm2hw.data import read_table, split

ROWS = 1_000_000
ROUNDS = 128


def cheapest_peer(
    X: np.ndarray, y: np.ndarray, tested: np.ndarray, truth: np.ndarray, accuracy: float
) -> XGBClassifier:
    merits = {}
    for depth in (2, 3, 4, 6):
        peer = XGBClassifier(n_estimators=ROUNDS, max_depth=depth, learning_rate=0.5, n_jobs=1).fit(X, y)
        for rounds in np.unique(np.geomspace(1, ROUNDS, 24).round().astype(int)).tolist():
            score = np.mean(peer.predict(tested, iteration_range=(0, rounds)) == truth)
            merits[depth, rounds] = min(score, accuracy), -depth * rounds
    depth, rounds = max(merits, key=merits.__getitem__)
    return XGBClassifier(n_estimators=rounds, max_depth=depth, learning_rate=0.5, n_jobs=1).fit(X, y)


def milliseconds(predict: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        predict(rows)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["pendigits", "magic", "phoneme", "spambase"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--effort", type=float, default=1.0)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    print("| Table | Accuracy | XGBoost's | Its trees | Type | Time | XGBoost's | Ratio |\n" + "|---" * 8 + "|")
    for name in options.tables:
        train, test = split(read_table(next(options.data.glob(f"{name}.csv*"))), 0.3)
        X, tested = train.features.to_numpy(), test.features.to_numpy()
        ours = DendriticClassifier(max_luts=128, effort=options.effort).fit(X, train.labels)
        accuracy = ours.score(tested, test.labels)
        peer = cheapest_peer(X, train.labels, tested, test.labels, accuracy)
        trees = f"{len(peer.get_booster().get_dump())} of depth {peer.max_depth}"
        rows = np.ascontiguousarray(tested[np.random.default_rng(0).integers(len(tested), size=ROWS)])
        for dtype in ("float64", "float32"):
            own, other = (milliseconds(model.predict, rows.astype(dtype)) for model in (ours, peer))
            print(
                f"| {name} | {accuracy:.3f} | {peer.score(tested, test.labels):.3f} | {trees} | {dtype} "
                f"| {own:.0f} ms | {other:.0f} ms | {other / own:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
