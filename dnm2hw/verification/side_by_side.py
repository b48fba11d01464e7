"""Many windows through a module's and-inverter graph at once: each wire is an integer with a bit for each window."""

from collections.abc import Mapping, Sequence

import numpy as np

from dnm2hw.emission.manifest import Manifest
from dnm2hw.sim.axis import RESET, RESULTS, ROWS
from dnm2hw.verification.circuit import Machine
from dnm2hw.verification.windows import lengths


def run_windows(machine: Machine, manifest: Manifest, windows: np.ndarray) -> list[int | None]:
    """Each window's result as a beat, or None if it gave none. Each starts from a reset, and comes at full rate."""
    machine.require("i", ROWS.data, 8 * manifest.input_bytes)
    machine.require("o", RESULTS.data, 8 * manifest.output_bytes)
    for direction, name in ("i", RESET), ("i", ROWS.valid), ("i", ROWS.last), ("o", RESULTS.valid):
        machine.require(direction, name, 1)
    count, window = windows.shape[1:]
    lanes, sizes = _Lanes(machine, count), lengths(windows)
    lanes.clock({RESET: [0]})
    for at in range(window):
        beat = [0] * 8 * manifest.input_bytes
        for port, codes in zip(manifest.inputs, windows[:, :, at], strict=False):
            beat[port.offset : port.offset + port.width] = (_packed(codes >> bit & 1) for bit in range(port.width))
        last = _packed((sizes == at + 1) & (sizes < window))
        inputs = {RESET: [lanes.ones], ROWS.data: beat, ROWS.valid: [_packed(sizes > at)], ROWS.last: [last]}
        if threshold := manifest.threshold:
            machine.require("i", threshold.port, threshold.width)
            inputs[threshold.port] = [_packed(windows[-2, :, at] >> bit & 1) for bit in range(threshold.width)]
        lanes.clock(inputs)
    for _ in range(manifest.latency):  # TREADY is low, so a result that came early is still there
        lanes.clock({ROWS.valid: [0]})
    return [
        beat if valid else None for beat, valid in zip(*map(lanes.read, (RESULTS.data, RESULTS.valid)), strict=True)
    ]


def _packed(bits: np.ndarray) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


class _Lanes:
    """Whatever is not driven is low. The clocked engines are those that look for unknown bits."""

    def __init__(self, machine: Machine, count: int) -> None:
        self._machine, self._count = machine, count
        self.ones = (1 << count) - 1
        self._values = [0, self.ones] * (machine.nodes + 1)  # by literal
        self._following: list[tuple[int, int]] = []

    def clock(self, inputs: Mapping[str, Sequence[int]]) -> None:
        """Pass an edge, and settle on `inputs`."""
        values, ones, machine = self._values, self.ones, self._machine
        driven = [(machine.ports["i"][name][at], bits) for name, word in inputs.items() for at, bits in enumerate(word)]
        for literal, bits in self._following + driven:
            values[literal], values[literal ^ 1] = bits, bits ^ ones
        for gate, left, right in machine.gates:
            values[gate] = bits = values[left] & values[right]
            values[gate ^ 1] = bits ^ ones
        self._following = [(register, values[following]) for register, following, *_ in machine.registers]

    def read(self, name: str) -> list[int]:
        word = self._machine.ports["o"][name]
        return [sum((self._values[word[at]] >> lane & 1) << at for at in word) for lane in range(self._count)]
