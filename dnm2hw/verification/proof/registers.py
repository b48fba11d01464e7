"""The proof that the registers on a bus carry every bit between the bus and the core as the map says.

The core is cut out of the module. One write and one read are then made by the bench's own master, with symbols for the
address, the data, the strobes and the contents of the registers. When things happen is left to the simulation.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from dnm2hw.emission.manifest import Manifest
from dnm2hw.emission.results import Proof
from dnm2hw.sim.axis import RESULTS, ROWS
from dnm2hw.sim.checks import drive
from dnm2hw.sim.registers import Master, Steps
from dnm2hw.verification.aig import Literal
from dnm2hw.verification.circuit import Known, Machine, read_machine
from dnm2hw.verification.proof.solver import Deadline, OutOfTime, Solver

_CORE = "core"  # the instance
_WORD_BITS, _WORD_BYTES = 32, 4


class _Symbols(tuple[Known, ...]):
    """A word that a master passes on without looking at it."""

    def __rshift__(self, places: int) -> _Symbols:
        return _Symbols(self[places:])


def prove_registers(verilog: bytes, manifest: Manifest, seconds: float) -> tuple[Proof, str]:
    """Whether they are wired as the map says and, if not, what is wrong."""
    cut = f"expose -evert {manifest.top}/c:{_CORE} t:{manifest.core.top} %i"  # only if it is the module that is proved
    machine = read_machine(verilog, manifest, first=cut)
    if f"{_CORE}.{ROWS.valid}" not in machine.ports["o"]:
        return "counterexample", f"{manifest.top} has no instance of {manifest.core.top} that is called {_CORE}"
    wrapper = _Wrapper(machine, manifest)
    solver = Solver(wrapper.aig, Deadline(seconds))
    try:
        for fault, happens in (*wrapper.wrong_writes(), *wrapper.wrong_reads()):
            if solver.possible(happens):
                return "counterexample", fault
    except AssertionError as fault:
        return "counterexample", f"for some address or data, {fault}"
    except OutOfTime:
        return "not proved", ""
    return "proved", ""


class _Wrapper:
    def __init__(self, machine: Machine, manifest: Manifest) -> None:
        assert manifest.registers
        self.machine, self.aig, self.manifest, self.map = machine, machine.aig, manifest, manifest.registers
        design = msgspec.to_builtins(manifest)
        self.driven = manifest.wiring.driver.driven(design)
        self.master: Master = manifest.wiring.driver.BusMaster(design, stalls=False)
        self.seen: dict[str, list[Known]] = {}

    def wrong_writes(self) -> Iterator[tuple[str, Literal]]:
        """A write changes just the bytes that it selects, whatever the registers hold."""
        aig = self.aig
        self._reset()
        before = self._any_contents()
        address, word, strobes = self._address(), self._symbols(_WORD_BITS), self._symbols(_WORD_BYTES)
        self._run(self.master.write(address, word, strobes, mapped=None))
        self._clock(self.master.pins())
        after = self._contents()
        for register in *self.map.inputs, *self.map.settings:
            selected = [self._is(address, register.address + _WORD_BYTES * at) for at in range(register.words)]
            wanted = [
                aig.choose(
                    aig.both(selected[at // _WORD_BITS], strobes[at // 8 % _WORD_BYTES]), word[at % _WORD_BITS], old
                )
                for at, old in enumerate(before[register.address])
            ]
            wrong = self._unequal(after[register.address], wanted)
            yield f"a write does not reach the core's {register.name} as the map says", wrong

    def wrong_reads(self) -> Iterator[tuple[str, Literal]]:
        """After any result, every address reads as the map says. The core's outputs change freely from then on."""
        registers, manifest = self.map, self.manifest
        self._reset()
        contents = self._any_contents()
        self._run(self.master.write(registers.control.address, 1 << registers.control.bit("start")))
        result = self._symbols(8 * manifest.output_bytes)
        self._clock(self.master.pins(), {RESULTS.valid: [1], RESULTS.data: result})
        self._run(self.master.idle(1))
        readable = {
            registers.identity: _constant(registers.identity.reset, _WORD_BITS),
            registers.status: _constant(1 << registers.status.bit("valid"), registers.status.width),
            **{register: contents[register.address] for register in registers.settings},
        }
        for register, port in zip(registers.outputs, manifest.outputs, strict=True):
            readable[register] = result[port.offset : port.offset + port.width]

        address = self._address()
        got = self._run(self.master.read(address, mapped=None))
        got = _constant(got, _WORD_BITS) if isinstance(got, int) else got
        elsewhere = 1
        for register, bits in readable.items():
            extended = [*bits, *[bits[-1] if register.signed else 0] * (_WORD_BITS * register.words - len(bits))]
            for at in range(register.words):
                here = self._is(address, register.address + _WORD_BYTES * at)
                wrong = self._unequal(got, extended[_WORD_BITS * at : _WORD_BITS * (at + 1)])
                yield f"{register.name} does not read as the map says", self.aig.both(here, wrong)
                elsewhere = self.aig.both(elsewhere, here ^ 1)
        yield "another address does not read as zero", self.aig.both(elsewhere, self._unequal(got, [0] * _WORD_BITS))

    def _contents(self, ports: Any = None) -> dict[int, list[Any]]:
        """By address, each writable register's part of the core's `ports`: by default, their last values."""
        ports = ports or self.seen
        beat = ports[f"{_CORE}.{ROWS.data}"]
        inputs = zip(self.map.inputs, self.manifest.inputs, strict=True)
        contents = {register.address: [beat[port.offset + at] for at in range(port.width)] for register, port in inputs}
        for register in self.map.settings:
            contents[register.address] = [ports[f"{_CORE}.{register.name}"][at] for at in range(register.width)]
        return contents

    def _any_contents(self) -> dict[int, list[Literal]]:
        """Put a symbol into the flip-flop behind each bit that the core is given."""
        machine = self.machine
        machine.require("o", f"{_CORE}.{ROWS.data}", 8 * self.manifest.input_bytes)
        for register in self.map.settings:
            machine.require("o", f"{_CORE}.{register.name}", register.width)
        contents = {}
        for address, literals in self._contents(machine.ports["o"]).items():
            contents[address] = symbols = list(self._symbols(len(literals)))
            for literal, symbol in zip(literals, symbols, strict=True):
                if literal >> 1 in machine.state:  # if not, the bit cannot keep the symbol, and the proof fails
                    machine.state[literal >> 1] = symbol ^ literal & 1
        return contents

    def _reset(self) -> None:
        self.machine.state = {}
        self._clock(self.master.pins(reset=True))

    def _run(self, steps: Steps[Any]) -> Any:
        return drive(steps, self._clock)

    def _clock(self, pins: dict[str, Any], core: dict[str, Any] | None = None) -> dict[str, Any]:
        """The outputs, as numbers where they are constant. The core takes every beat, and gives only `core`."""
        inputs = {
            name: _constant(pin, self.driven[name]) if isinstance(pin, int) else pin for name, pin in pins.items()
        }
        from_core = {ROWS.ready: [1], RESULTS.valid: [0], RESULTS.data: self._symbols(8 * self.manifest.output_bytes)}
        from_core |= core or {}
        self.seen = self.machine.clock(inputs | {f"{_CORE}.{name}": bits for name, bits in from_core.items()})
        return {
            name: sum(bit << at for at, bit in enumerate(bits) if bit) if set(bits) <= {0, 1} else _Symbols(bits)
            for name, bits in self.seen.items()
        }

    def _symbols(self, width: int) -> Any:
        return _Symbols(self.aig.input() for _ in range(width))

    def _address(self) -> Any:
        return self._symbols(self.map.address_bits)

    def _is(self, address: Sequence[Literal], number: int) -> Literal:
        """Whether `address` lies in the word at `number`."""
        return self.aig.unequal(list(address[2:]), _constant(number >> 2, len(address) - 2)) ^ 1

    def _unequal(self, got: Sequence[Known], wanted: Sequence[Literal]) -> Literal:
        pairs = zip(got, wanted, strict=True)
        return self.aig.some(1 if bit is None else self.aig.differ(bit, other) for bit, other in pairs)


def _constant(number: int, width: int) -> list[Literal]:
    return [number >> at & 1 for at in range(width)]
