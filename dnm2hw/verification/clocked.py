"""The Yosys engine's simulator: a module's and-inverter graph, clock by clock, under the bench's own checks."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec
import numpy as np

from dnm2hw import tools
from dnm2hw.emission.manifest import Manifest
from dnm2hw.jit import compiled
from dnm2hw.sim.checks import Seen, require, uart_check, uart_levels
from dnm2hw.verification.aig import Aig
from dnm2hw.verification.circuit import Machine, write_graph

# AND is then the lesser of two levels, and NOT is the distance from high.
_LOW, _UNKNOWN, _HIGH = 0, 1, 2
_BLOCK = 64  # gates that are passed over together while none of their operands has changed

# The graph has no clock, so any register that does not follow the module's own is looked for first.
_STRAYS = "; opt_clean; select -write strays.txt t:$_*FF* w:{clock} %a %co1:+$_DFF_P_[C] %d"


def check_interface(verilog: bytes, manifest: Manifest, rows: Sequence[int]) -> list[Seen]:
    """A clocked module's answers to `rows`. A broken handshake raises an AssertionError."""
    driver, clock = manifest.wiring.driver, manifest.wiring.clock
    assert clock
    design = msgspec.to_builtins(manifest)
    watched = driver.watched(design)
    module = _Module(verilog, manifest, manifest.top, clock)
    module.require("o", watched)
    module.require("i", driver.driven(design))
    answers: list[Seen] = []
    steps = driver.check(design, rows, answers)
    with suppress(StopIteration):
        inputs = next(steps)
        while True:
            module.run(inputs, clocks=0)
            seen = {name: module.read(name) for name in watched}
            module.run({}, clocks=1)
            inputs = steps.send(seen)
    return answers


def check_uart(verilog: bytes, manifest: Manifest, frames: Sequence[Sequence[bytes]]) -> None:
    """A request that does not get its reply raises an AssertionError."""
    assert manifest.board and manifest.board_top
    module = _Module(verilog, manifest, manifest.board_top, "clk")
    module.require("i", {"rx": 1})
    module.require("o", {"tx": 1})
    for request, reply in frames:
        samples = []
        for level, clocks in uart_levels(request, reply, manifest.board.divisor, manifest.latency):
            module.run({"rx": level}, clocks)
            samples.append(module.read("tx"))
        uart_check(samples, reply)


class _Module:
    """Registers start as the Verilog says. Where it does not, they are unknown, as is whatever nothing drives."""

    def __init__(self, verilog: bytes, manifest: Manifest, top: str, clock: str) -> None:
        with tools.scratch() as folder:
            write_graph(verilog, manifest, top, folder, _STRAYS.format(clock=clock))
            graph, strays = ((folder / name).read_text(errors="replace") for name in ("design.aag", "strays.txt"))
        require(not strays.strip(), f"a register of {top} does not follow the rising edge of {clock}")
        self._machine = machine = Machine(graph, Aig())
        self._ports = {
            name: np.array([bits[place] for place in sorted(bits)])
            for side in machine.ports.values()
            for name, bits in side.items()
        }
        # A register is a gate that repeats its operand, and whose output waits for the clock.
        registers = [(register, following, following) for register, following, *_ in machine.registers]
        self._gates = np.array([*machine.gates, *registers], np.int64).reshape(-1, 3)
        self._levels = np.full(int(graph.split(maxsplit=2)[1]) + 1, _UNKNOWN, np.int8)
        self._levels[0] = _LOW
        for register, _, *start in machine.registers:
            self._levels[register >> 1] = {(): _LOW, (0,): _LOW, (1,): _HIGH}.get(tuple(start), _UNKNOWN)
        operands = self._gates[:, 1:].ravel() >> 1
        order = np.argsort(operands)
        self._readers = np.searchsorted(operands[order], np.arange(len(self._levels) + 1)), order // 2
        self._stale = np.ones(len(self._gates), np.bool_), np.ones(len(self._gates) // _BLOCK + 1, np.bool_)

    def require(self, direction: str, widths: Mapping[str, int]) -> None:
        for name, width in widths.items():
            self._machine.require(direction, name, width)

    def run(self, inputs: Mapping[str, int], clocks: int) -> None:
        changes = [np.empty((2, 0), np.int64)]
        for name, number in inputs.items():
            literals = self._ports[name]
            octets = np.frombuffer(number.to_bytes(len(literals) // 8 + 1, "little"), np.uint8)
            changes.append(np.array([literals >> 1, _HIGH * np.unpackbits(octets, None, len(literals), "little")]))
        state = self._levels, *self._readers, *self._stale
        _run(self._gates, len(self._machine.gates), np.hstack(changes), clocks, *state)

    def read(self, name: str) -> Seen:
        literals = self._ports[name]
        levels = np.abs(_HIGH * (literals & 1) - self._levels[literals >> 1]).tolist()
        return None if _UNKNOWN in levels else sum(1 << place for place, level in enumerate(levels) if level)


@compiled()
def _run(
    gates: np.ndarray,
    first_register: int,
    inputs: np.ndarray,
    clocks: int,
    levels: np.ndarray,
    first_reader: np.ndarray,
    readers: np.ndarray,
    stale: np.ndarray,
    stale_blocks: np.ndarray,
) -> None:
    """Only what changes is evaluated: while a UART counts out a bit, that is a few gates of many thousands."""

    def put(node: int, level: int) -> None:
        if levels[node] != level:
            levels[node] = level
            for at in range(first_reader[node], first_reader[node + 1]):
                stale[readers[at]] = stale_blocks[readers[at] // _BLOCK] = True

    def level_of(literal: int) -> int:
        return abs(_HIGH * (literal & 1) - levels[literal >> 1])

    for at in range(inputs.shape[1]):
        put(inputs[0, at], inputs[1, at])
    latched = np.empty((len(gates) - first_register, 2), np.int64)
    for clock in range(clocks + 1):
        count = 0
        for block in range(len(stale_blocks)):
            if stale_blocks[block]:
                for gate in range(block * _BLOCK, min((block + 1) * _BLOCK, len(gates))):
                    if stale[gate] and (gate < first_register or clock < clocks):
                        stale[gate] = False
                        level = min(level_of(gates[gate, 1]), level_of(gates[gate, 2]))
                        if gate < first_register:
                            put(gates[gate, 0] >> 1, level)
                        else:
                            latched[count, 0], latched[count, 1] = gates[gate, 0] >> 1, level
                            count += 1
                stale_blocks[block] = clock == clocks and (block + 1) * _BLOCK > first_register
        for at in range(count):
            put(latched[at, 0], latched[at, 1])
