"""MNIST from pixels to label at two budgets, measured as in ours.py. The folder holds train.csv.gz and test.csv.gz."""

import argparse
import resource
import sys
from pathlib import Path

import pandas as pd
from ours import measure

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("budgets", nargs="*", type=int, default=[1000, 2000])
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    test = pd.read_csv(options.data / "test.csv.gz")
    for budget in options.budgets:
        luts, accuracy, seconds, soma = measure(options.data.resolve() / "train.csv.gz", test, budget)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"budget {budget}: {luts} LUTs, {soma}, {accuracy:.2%}, {seconds:.0f} s, {peak / 1e9:.2f} GB", flush=True)
