"""What a Verilog file computes, as Yosys reads it: its outputs as functions of one row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dnm2hw import tools
from dnm2hw.emission.manifest import Manifest
from dnm2hw.errors import UserError
from dnm2hw.sim.axis import RESET, RESULTS, ROWS
from dnm2hw.synthesis.kept_luts import boxed
from dnm2hw.verification.aig import Aig, Literal, Number

Known = Literal | None  # None for a bit that may depend on anything besides the row
Wires = dict[str, list[Known]]

# Nothing is optimised but the tables of LUTs, so no X is taken for a don't-care.
# An X or an undriven wire becomes an unknown input.
# A loop or a wire with two drivers is an error.
_SCRIPT = (
    "hierarchy -check -top {top}; proc -noopt; {unbox}; "
    "expose w:branch_* w:tally_* w:READ_* w:LUT_*; "
    "memory -nordff; setundef -undriven -anyseq; check -assert; "
    "simplemap t:$lut; opt_expr -keepdc -mux_bool t:$_MUX_; techmap; dffunmap; aigmap; "
    "write_aiger -ascii -symbols design.aag"
)


@dataclass(frozen=True)
class Circuit:
    """A module's function of one row, as literals of an and-inverter graph."""

    aig: Aig
    inputs: list[Number]  # in the order of the manifest's `fields`
    outputs: list[Number] | None  # None unless they depend on the row alone
    wires: dict[str, Number]  # the named cuts, which a proof may use as hints and must not trust

    def simulate(self, codes: np.ndarray) -> np.ndarray:
        """The outputs' bits as unsigned numbers, by port and row."""
        assert self.outputs is not None
        rows = codes.shape[1]
        leaves = {
            literal >> 1: np.packbits(row >> place & 1)
            for word, row in zip(self.inputs, codes, strict=True)
            for place, literal in enumerate(word)
        }
        bits = iter(self.aig.evaluate([bit for word in self.outputs for bit in word], leaves, np.packbits([0] * rows)))
        return np.array(
            [
                sum(np.unpackbits(next(bits), count=rows).astype(np.int64) << place for place in range(len(word)))
                for word in self.outputs
            ]
        )


def write_graph(verilog: bytes, manifest: Manifest, top: str, folder: Path, then: str = "", *, first: str = "") -> None:
    """Leave the module `top` in `folder` as design.aag. Yosys runs `first` before it flattens, and `then` last."""
    verilog, unbox = boxed(verilog)
    tools.yosys_on(
        verilog,
        _SCRIPT.format(top=top, unbox=f"{first}; {unbox}" if first else unbox) + then,
        folder,
        f"reading {manifest.verilog}",
    )


def read_machine(verilog: bytes, manifest: Manifest, *, first: str = "") -> Machine:
    """The module's gates and registers. `first` is as for `write_graph`."""
    with tools.scratch() as folder:
        write_graph(verilog, manifest, manifest.top, folder, first=first)
        return Machine((folder / "design.aag").read_text(errors="replace"), Aig())


def read_circuit(verilog: bytes, manifest: Manifest) -> Circuit:
    """Pass one symbolic row through the module."""
    machine = read_machine(verilog, manifest)
    inputs = [[machine.aig.input() for _ in range(port.width)] for port in manifest.fields]
    return circuit_of(machine.aig, inputs, *_PASS_A_ROW[manifest.interface](machine, manifest, inputs))


def circuit_of(aig: Aig, inputs: Sequence[Number], outputs: Sequence[Sequence[Known]], frames: list[Wires]) -> Circuit:
    """`frames` has the wires at each clock on the way from `inputs` to `outputs`, which are none if they never came."""
    wires = {}
    for name in frames[0]:  # each bit at the clock when the row passes it
        history = zip(*(frame[name] for frame in frames), strict=True)
        if word := _whole([next((bit for bit in bits if bit is not None), None) for bits in history]):
            wires[name] = word
    words = [word for bits in outputs if (word := _whole(bits))]
    return Circuit(aig, list(inputs), words if words and len(words) == len(outputs) else None, wires)


def _whole(bits: Sequence[Known]) -> Number | None:
    known = [bit for bit in bits if bit is not None]
    return known if len(known) == len(bits) else None


class Machine:
    """An ASCII AIGER file, run symbolically. Its registers start unknown."""

    def __init__(self, text: str, aig: Aig) -> None:
        self.aig = aig
        header, *lines = text.splitlines()
        rest = iter(lines)
        self.nodes, *counts = map(int, header.split()[1:6])
        inputs, self.registers, outputs, self.gates = (
            [[int(word) for word in next(rest).split()] for _ in range(count)] for count in counts
        )
        self.ports: dict[str, dict[str, dict[int, int]]] = {"i": {}, "o": {}}
        self.named: dict[str, dict[int, int]] = {}  # the registers: by name and place, their keys in `state`
        for line in rest:
            if symbol := re.fullmatch(r"([ilo])(\d+) (.*)", line):
                literal = {"i": inputs, "l": self.registers, "o": outputs}[symbol[1]][int(symbol[2])][0]
                words, bit = (self.named, literal >> 1) if symbol[1] == "l" else (self.ports[symbol[1]], literal)
                for name, place in re.findall(r"([^\s[]+)(?:\[(\d+)\])?", symbol[3]):
                    words.setdefault(name, {})[int(place or 0)] = bit
        self.state: dict[int, Known] = {}

    def require(self, direction: str, name: str, width: int) -> None:
        """Refuse a module without this port. `direction` is "i" or "o"."""
        if sorted(self.ports[direction].get(name, ())) != list(range(width)):
            raise UserError(f"the design has no port {name} of {width} bits, as its manifest says; emit it again")

    def clock(self, inputs: Mapping[str, Sequence[Known]]) -> Wires:
        """The outputs before the edge. Inputs that are not given are unknown."""
        values: dict[int, Known] = {0: 0, **self.state}
        for name, word in inputs.items():
            self.require("i", name, len(word))
            values |= {self.ports["i"][name][place] >> 1: bit for place, bit in enumerate(word)}

        def value(literal: int) -> Known:
            known = values.get(literal >> 1)
            return None if known is None else known ^ literal & 1

        for gate, left, right in self.gates:
            a, b = value(left), value(right)
            if a is not None and b is not None:
                values[gate >> 1] = self.aig.both(a, b)
            elif a == 0 or b == 0:
                values[gate >> 1] = 0
        self.state = {register >> 1: value(following) for register, following, *_ in self.registers}
        return {name: [value(bits[place]) for place in sorted(bits)] for name, bits in self.ports["o"].items()}


def _settle(machine: Machine, manifest: Manifest, row: Sequence[Number]) -> tuple[list[list[Known]], list[Wires]]:
    for port in manifest.outputs:
        machine.require("o", port.port, port.width)
    frame = machine.clock({port.port: word for port, word in zip(manifest.fields, row, strict=True)})
    return [frame[port.port] for port in manifest.outputs], [frame]


def _stream(machine: Machine, manifest: Manifest, row: Sequence[Number]) -> tuple[list[list[Known]], list[Wires]]:
    """One row among unknown others, from an unknown state, while the receiver is ready.

    A result that is still known after the latency cannot depend on the rows before or after it.
    """
    for name, width in (RESULTS.data, 8 * manifest.output_bytes), (RESULTS.valid, 1), (ROWS.ready, 1):
        machine.require("o", name, width)
    beat: list[Known] = [None] * (8 * manifest.input_bytes)
    for port, word in zip(manifest.inputs, row, strict=False):
        beat[port.offset : port.offset + port.width] = word
    beside = {manifest.threshold.port: row[-1]} if manifest.threshold else {}
    running = {RESET: [1], RESULTS.ready: [1]}
    machine.clock(running)  # it empties the skid register
    frames = [machine.clock({**running, **beside, ROWS.data: beat, ROWS.valid: [1]})]
    frames += [machine.clock(running) for _ in range(manifest.latency)]
    if frames[0][ROWS.ready] != [1] or frames[-1][RESULTS.valid] != [1]:
        return [], frames
    return [frames[-1][RESULTS.data][port.offset : port.offset + port.width] for port in manifest.outputs], frames


# For each interface: the outputs for one symbolic row, and the wires at each clock on the way.
_PASS_A_ROW = {"comb": _settle, "axis": _stream}
