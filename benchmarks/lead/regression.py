"""LUTs at equal RMSE, beside regression trees and boosted trees. The target is each table's last column.

`--peers` measures the peers again, as frontier.py does for classes, and needs the `benchmark` extra. Our own error
comes from driving the emitted Verilog in Icarus on the test rows, and our size from synthesising that file.
"""

import json
import tempfile
import time
from pathlib import Path

import arena
import numpy as np
import pandas as pd
from ours import BUDGETS, dnm2hw, processor_seconds
from summary import RATIO_CAP, luts_needed

TABLES = "abalone", "california", "concrete", "kin8nm", "power_plant", "protein"
PEERS = arena.HERE / "regression_peers.csv"


def table_of(path):
    frame = pd.read_csv(path)
    targets = frame.pop(frame.columns[-1]).to_numpy(float)
    return arena.integer_codes(frame), targets


def rmse(predicted, targets):
    return np.sqrt(np.mean((predicted - targets) ** 2))


def frontier(codes, targets):
    """Settings are chosen on a quarter of the training rows, and refitted on all of them."""
    import regression_peers

    train, test = arena.split(len(targets))
    fit, check = train[: len(train) * 3 // 4], train[len(train) * 3 // 4 :]
    widths = arena.widths(codes)
    for family in (regression_peers.cart, regression_peers.boosted):
        tried = family(codes[fit], targets[fit], codes[check], widths)
        errors = {setting: rmse(predicted, targets[check]) for setting, _, predicted, _ in tried}
        least, kept = np.inf, {}
        for candidate in sorted(family(codes[train], targets[train], codes[test], widths), key=lambda c: c[1]):
            if errors.get(candidate[0], np.inf) < least and candidate[1] > 8:
                least = errors[candidate[0]]
                kept[int(candidate[1] ** 2).bit_length()] = candidate  # two to each doubling of size
        for index, (setting, _, predicted, lowered) in enumerate(kept.values()):
            verilog, width, step, offset = lowered()
            if index % 6 == 3:
                ports = [(f"x{i}", bits) for i, bits in enumerate(widths)]
                simulated = arena.simulate(verilog, "top", ports, "y", width, codes[test[:300]])
                assert np.allclose(simulated * step + offset, predicted[:300]), setting
            yield setting, arena.luts(verilog, "top"), errors[setting], rmse(predicted, targets[test])


def measure(codes, targets, budget):
    """(LUTs, test RMSE, kind of body, seconds, processor seconds)."""
    train, test = arena.split(len(targets))
    frame = pd.DataFrame(codes).add_prefix("x")
    formats = [f"--format={name}=u{width}" for name, width in zip(frame, arena.widths(codes), strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        frame.assign(target=targets).iloc[train].to_csv(Path(folder, "train.csv"), index=False)
        start = np.array([time.perf_counter(), processor_seconds()])
        dnm2hw("train", "train.csv", "--task=regress", "--test-size=0", "--max-luts", budget, *formats, cwd=folder)
        seconds = np.array([time.perf_counter(), processor_seconds()]) - start
        dnm2hw("emit", cwd=folder)
        manifest = json.loads(Path(folder, "build", "manifest.json").read_text())
        verilog = Path(folder, "build", manifest["verilog"]).read_text()
        kind = json.loads(Path(folder, "model.json").read_text())["soma"]["kind"]
    inputs, output = manifest["inputs"], manifest["output"]
    ports = [(port["port"], port["width"]) for port in inputs]
    rows = frame[[port["column"] for port in inputs]].to_numpy()[test]
    values = arena.simulate(verilog, manifest["top"], ports, output["port"], output["width"], rows)
    values -= output["signed"] * (values >> output["width"] - 1 << output["width"])
    return arena.luts(verilog, manifest["top"]), rmse(values * output["step"], targets[test]), kind, *seconds


if __name__ == "__main__":
    parser = arena.parser(__doc__, PEERS.name)
    parser.set_defaults(tables=TABLES)
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    ratios = []
    for table in options.tables:
        codes, targets = table_of(arena.find(options.data, table))
        if options.peers:
            rows = [(table, *row) for row in frontier(codes, targets)]
            arena.record(pd.DataFrame(rows, columns=["table", "setting", "luts", "validation", "test"]), options.output)
            continue
        peers = pd.read_csv(options.output).query("table == @table")
        for budget in BUDGETS:
            luts, error, kind, seconds, work = measure(codes, targets, budget)
            needed = luts_needed(peers.assign(test=-peers.test), -error)
            ratios.append(min(RATIO_CAP, needed / max(luts, 1)))
            theirs, over = peers.test[peers.luts <= budget].min(), "over " * bool(error < peers.test.min())
            cells = f"{error:.4g}", f"{theirs:.4g}", f"{over}{needed:,.0f}", f"{ratios[-1]:.1f}", f"{seconds:.0f}"
            print("", table, budget, luts, kind, *cells, f"{work:.0f} |", sep=" | ", flush=True)
    if ratios:
        print(f"{np.exp(np.log(ratios).mean()):.2f}x fewer LUTs at equal RMSE")
