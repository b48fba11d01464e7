"""Measure the peers' accuracy and size on some tables, and write them to peers.csv.

Settings are chosen on a quarter of the training rows, refitted on all of them, synthesised, and scored on the test
rows. This needs the `benchmark` extra and Icarus.
"""

import arena
import pandas as pd
import peers

LARGEST = 2600  # estimated LUTs


def frontier(path):
    codes, labels = arena.integer_table(path)
    train, test = arena.split(len(labels))
    fit, check = train[: len(train) * 3 // 4], train[len(train) * 3 // 4 :]
    widths, classes = arena.widths(codes), int(labels.max()) + 1
    ports = [(f"x{i}", width) for i, width in enumerate(widths)]
    for family in (peers.cart, peers.boosted):
        tried = family(codes[fit], labels[fit], codes[check], widths, classes)
        merit = {setting: (predicted == labels[check]).mean() for setting, _, predicted, _ in tried}
        refitted = [c for c in family(codes[train], labels[train], codes[test], widths, classes) if c[1] < LARGEST]
        best, kept = 0.0, {}
        for candidate in sorted(refitted, key=lambda c: c[1]):
            if merit.get(candidate[0], 0) > best:
                best = merit[candidate[0]]
                kept[int((candidate[1] + 2) ** 4).bit_length()] = candidate  # four to each doubling of size
        for index, (setting, _, predicted, verilog) in enumerate(kept.values()):
            if index % 6 == 3:
                simulated = arena.simulate(verilog, "top", ports, "y", (classes - 1).bit_length(), codes[test[:300]])
                assert (simulated == predicted[:300]).all(), setting
            yield setting, arena.luts(verilog, "top"), merit[setting], (predicted == labels[test]).mean()


if __name__ == "__main__":
    parser = arena.parser(__doc__, "peers.csv")
    options = parser.parse_args()
    rows = [(table, *row) for table in options.tables for row in frontier(arena.find(options.data, table))]
    arena.record(pd.DataFrame(rows, columns=["table", "setting", "luts", "validation", "test"]), options.output)
