"""Sending vectors through a bus's registers. Each takes a write for every word, so a bench has time for few."""

import numpy as np

from dnm2hw.emission.build import Build
from dnm2hw.emission.folder import MANIFEST
from dnm2hw.emission.manifest import Manifest
from dnm2hw.errors import UserError
from dnm2hw.gateware.bus.registers import register_map
from dnm2hw.verification.simulate import BenchRun
from dnm2hw.verification.vectors import bench_rows
from dnm2hw.verification.windows import lengths

_ACCESSES = 2000
_FEWEST = 4


def require_map(build: Build) -> None:
    """The checks follow the manifest's map, so that must be the model's, as the C driver's is."""
    manifest = build.manifest
    if manifest.registers != register_map(build.netlist, bytes.fromhex(manifest.identity)):
        raise UserError(f"{build.folder / MANIFEST} does not describe the model's registers; run `dnm2hw emit` again")


def bus_share(manifest: Manifest, codes: np.ndarray) -> np.ndarray:
    """The indices of rows or windows, drawn at random while they fit. The cheapest few are among them in any case."""
    assert manifest.registers
    words = sum(register.words for register in manifest.registers.inputs)
    reads = 1 + sum(register.words for register in manifest.registers.outputs)
    samples = lengths(codes) if manifest.window else np.ones(codes.shape[1], np.int64)
    costs = samples * max(words, 1) + reads + manifest.latency
    order = np.random.default_rng(0).permutation(len(costs))
    cheapest = order[np.argsort(costs[order], kind="stable")[:_FEWEST]].tolist()
    chosen, left = dict.fromkeys(cheapest), _ACCESSES - costs[cheapest].sum()
    for index in order.tolist():
        if costs[index] <= left and index not in chosen:
            chosen[index] = None
            left -= costs[index]
    return np.array(list(chosen))


def simulate_on_gates(verilog: bytes, manifest: Manifest, codes: np.ndarray) -> BenchRun:
    """What the bench does in Icarus, on the Yosys engine."""
    from dnm2hw.verification.clocked import check_interface  # here, since numba is slow to load

    try:
        return BenchRun(check_interface(verilog, manifest, bench_rows(manifest, codes)), None)
    except AssertionError as fault:
        return BenchRun([], str(fault))
