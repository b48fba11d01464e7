"""Compare ours.csv with peers.csv and fqtree.csv: print the table for the docs, and draw the README's plot.

With --untuned, compare untuned.csv with untuned_peers.csv, and draw nothing.
"""

import argparse

import arena
import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

RATIO_CAP = 8.0  # where accuracy is flat, a few lucky rows would otherwise be worth hundreds of LUTs
FAMILIES = ("cart", "CART", "#8a8a8a"), ("boosted", "Boosted trees", "#d98a1f"), ("fqtree", "FQTree", "#2f9160")
PLOT = arena.HERE.parents[1] / "docs" / "figures" / "accuracy-per-lut.svg"


def front(results):
    """The circuits that are more accurate than every smaller one."""
    ordered = results.sort_values(["luts", "test"], ascending=[True, False])
    return ordered[ordered.test > ordered.test.cummax().shift(fill_value=0)]


def luts_needed(peers, accuracy):
    """Where no peer is as accurate, the largest one measured stands in."""
    steps = front(peers)
    return np.exp(np.interp(accuracy, steps.test, np.log(steps.luts.clip(lower=1)), right=np.log(peers.luts.max())))


def compared(ours, peers):
    theirs = dict(list(peers.groupby("table")))
    cells = list(ours.itertuples())
    return ours.assign(
        needed=[luts_needed(theirs[cell.table], cell.test) for cell in cells],
        beyond=[cell.test > theirs[cell.table].test.max() for cell in cells],
        theirs=[
            theirs[cell.table].query("luts <= @cell.budget", local_dict={"cell": cell}).test.max() for cell in cells
        ],
        ratio=lambda table: np.minimum(RATIO_CAP, table.needed / table.luts.clip(lower=1)),
    )


def draw(ours, peers):
    figure = Figure((9, 7), layout="constrained")
    tables = ours.table.unique()
    for table, axes in zip(tables, figure.subplots(-(-len(tables) // 3), 3).flat, strict=False):
        mine, theirs = ours[ours.table == table], peers[(peers.table == table) & (peers.luts >= 10)]
        for family, name, colour in FAMILIES:
            steps = front(theirs[theirs.setting.str.startswith(family)])
            axes.plot(steps.luts, 100 * steps.test, ".-", color=colour, label=name, linewidth=1)
        axes.plot(mine.luts, 100 * mine.test, "o-", color="#1558b0", label="dnm2hw", linewidth=2)
        low, high = 100 * mine.test.min(), 100 * max(mine.test.max(), theirs.test.max())
        axes.set(
            title=table,
            xscale="log",
            xlim=(10, 3000),
            ylim=(low - max(2, 0.5 * (high - low)), high + max(0.5, 0.08 * (high - low))),
        )
        axes.set_xticks([10, 100, 1000], ["10", "100", "1000"])
        axes.grid(alpha=0.25)
    figure.supxlabel("Four-input LUTs")
    figure.supylabel("Test accuracy, %")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):
        figure.savefig(PLOT, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--untuned", action="store_true")
    untuned = parser.parse_args().untuned
    files = ("untuned.csv", "untuned_peers.csv") if untuned else ("ours.csv", "peers.csv", "fqtree.csv")
    ours, *families = (pd.read_csv(arena.HERE / name) for name in files)
    peers = pd.concat(families)
    cells = compared(ours, peers)
    print(
        "| Table | Budget | LUTs | Circuit | Accuracy | Peers, in the budget | LUTs that peers need | Ratio | CPU s |"
    )
    print("|---|--:|--:|---|--:|--:|--:|--:|--:|")
    for c in cells.itertuples():
        print(
            f"| {c.table} | {c.budget} | {c.luts} | {c.soma} | {c.test:.2%} | {c.theirs:.2%} "
            f"| {'over ' * c.beyond}{c.needed:,.0f} | {c.ratio:.1f} | {c.seconds:.0f} |"
        )
    gains = 100 * (cells.test - cells.theirs)
    print(f"\n{np.exp(np.log(cells.ratio).mean()):.2f}x fewer LUTs at equal accuracy")
    print(f"At equal budget: {gains.mean():+.2f} points on average, {gains.min():+.2f} at worst")
    if not untuned:
        draw(ours, peers)
