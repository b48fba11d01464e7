"""MNIST from pixels to label, measured as in ours.py. The folder holds train.csv.gz and test.csv.gz."""

import argparse
import resource
import sys
from pathlib import Path

import pandas as pd
from ours import measure

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("budget", type=int)
    parser.add_argument("--target", default="ice40", choices=["ice40", "xilinx"])
    parser.add_argument("--image", action="store_true", help="also learn from shifted images")
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    train, test = options.data.resolve() / "train.csv.gz", pd.read_csv(options.data / "test.csv.gz")
    image = ["--image", "28x28"] if options.image else []
    luts, accuracy, seconds, kind = measure(train, test, options.budget, *image, target=options.target)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{luts} LUTs, {kind}, {accuracy:.2%}, {seconds:.0f} processor s, {peak / 1e9:.2f} GB in the largest process")
