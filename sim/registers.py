"""The bench of a core behind registers, whatever its bus. It acts as firmware would, from the manifest's map."""

import random
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from typing import Any, TypeVar

from dnm2hw.sim.checks import Check, Described, Seen, require, row_bytes

IRQ = "irq"
WORD_MASK, ALL_BYTES = 0xFFFF_FFFF, 0b1111
_Result = TypeVar("_Result")  # the bench is handed to others, whose Python may be too old for a `type` statement
Steps = Generator[dict[str, Any], dict[str, Any], _Result]  # a Check that also returns something
Entry = Mapping[str, Any]  # a register of the manifest


class Master(ABC):
    """Makes one access at a time, at a byte address. With `stalls`, it pauses at random wherever its bus allows."""

    def __init__(self, design: Described, *, stalls: bool) -> None:
        self.rng = random.Random(0)
        self.stalls = stalls
        self.patience = 2 * design["latency"] + 20  # in clocks, for an answer
        self.address_bits = design["registers"]["address_bits"]
        self.irq: Seen = None  # on the last clock

    @abstractmethod
    def pins(self, *, reset: bool = False) -> dict[str, Any]:
        """The inputs between accesses. Those that mean nothing then hold noise."""

    @abstractmethod
    def write(self, address: Any, word: Any, strobes: Any = ALL_BYTES, *, mapped: bool | None = True) -> Steps[None]:
        """The response must be as `mapped` says, unless that is None."""

    @abstractmethod
    def read(self, address: Any, *, mapped: bool | None = True) -> Steps[Any]:
        """The word at `address`."""

    @abstractmethod
    def break_off(self, address: int, word: int) -> Steps[None]:
        """Begin a write, and reset the module before it is over."""

    @abstractmethod
    def require_quiet(self, seen: Mapping[str, Seen]) -> None:
        """Nothing was asked, so nothing may answer."""

    def clock(self, pins: Mapping[str, Any]) -> Steps[dict[str, Any]]:
        """One clock with `pins` changed from their idle state."""
        seen = yield self.pins() | dict(pins)
        self.irq = seen[IRQ]
        return seen

    def idle(self, clocks: int) -> Steps[None]:
        """Ask for nothing."""
        for _ in range(clocks):
            self.require_quiet((yield from self.clock({})))

    def pause(self) -> int:
        """The clocks to wait."""
        return self.rng.choice([0, 0, 0, 0, 1, 3]) if self.stalls else 0

    def noise(self, width: int) -> int:
        """For a signal that means nothing."""
        return self.rng.getrandbits(width) if self.stalls else 0


def check_registers(master: Master, design: Described, rows: Sequence[int], answers: list[Seen]) -> Check:
    """Add the answers to `rows` to `answers`. The first few go at full speed, and the rest with stalls."""
    firmware = (_WindowFirmware if design.get("window") else _RowFirmware)(master, design)
    yield master.pins(reset=True)
    yield from firmware.check_reset()
    for number, row in enumerate(rows):
        master.stalls = number >= len(rows) // 8
        answers.append((yield from firmware.classify(row)))
    if rows:
        yield from firmware.check_map(rows[-1], answers[-1])
        yield from firmware.check_status(rows, answers)
        yield from firmware.check_second_reset()


class _Firmware(ABC):
    def __init__(self, master: Master, design: Described) -> None:
        self.master, self.design, self.rng = master, design, master.rng
        self.map = registers = design["registers"]
        self.status, self.control = registers["status"], registers["control"]
        self.flags = {flag["name"]: 1 << flag["bit"] for flag in (*self.status["flags"], *self.control["flags"])}
        self.inputs = list(zip(registers["inputs"], design["inputs"], strict=True))
        self.settings = [(register, design[register["name"]]) for register in registers["settings"]]
        self.outputs = list(zip(registers["outputs"], [design["output"], *design["scores"]], strict=True))
        self.held: dict[int, int] = {}  # by address, the code in each input and setting

    @abstractmethod
    def classify(self, row: int) -> Steps[Seen]:
        """The result for one row or window, as a beat. It leaves the status valid."""

    @abstractmethod
    def check_status(self, rows: Sequence[int], answers: Sequence[Seen]) -> Check:
        """Each flag is set and cleared as the map says."""

    @abstractmethod
    def classify_as_it_stands(self) -> Steps[Seen]:
        """The result, with no input written."""

    def check_reset(self) -> Check:
        registers = self.map
        self.held = {
            register["address"]: register["reset"] & _mask(register) for register, _ in self.settings + self.inputs
        }
        yield from self.master.idle(self.design["latency"] + 4)
        yield from self.require_status(0, "after a reset")
        for register in registers["identity"], *registers["outputs"], *registers["settings"]:
            code = yield from self.get(register)
            require(code == register["reset"] & _mask(register), f"{register['name']} is wrong after a reset")

    def check_second_reset(self) -> Check:
        """One that comes in the middle of an access, and finds every register in use."""
        for register, _ in self.settings + self.inputs:
            yield from self.put(register, register["reset"] & _mask(register))
        yield from self.restart()
        expected = yield from self.classify_as_it_stands()
        for register in *self.map["settings"], *self.map["inputs"]:
            yield from self.put(register, ~register["reset"] & _mask(register) >> register["signed"])
        yield from self.master.break_off(self.control["address"], self.flags["start"])
        yield from self.check_reset()
        require((yield from self.classify_as_it_stands()) == expected, "a reset did not clear the inputs")

    def check_map(self, row: int, answer: Seen) -> Check:
        """Writes that must do nothing do nothing, and the settings take any value."""
        master, registers = self.master, self.map
        last = [*registers["outputs"], *registers["settings"], *registers["inputs"]][-1]
        beyond = range(_addresses(last).stop, 1 << registers["address_bits"], 4)
        for address in {*beyond[:8], *beyond[-4:], *self.rng.sample(beyond, min(8, len(beyond)))}:
            yield from master.write(address, WORD_MASK, mapped=False)
            require((yield from master.read(address, mapped=False)) == 0, "an unmapped address does not read as zero")
        for register in registers["identity"], *registers["outputs"][:4]:
            yield from master.write(register["address"], WORD_MASK)
        for register in self.status, self.control:
            yield from master.write(register["address"], WORD_MASK, ALL_BYTES - 1)
            yield from master.write(register["address"], WORD_MASK & ~_mask(register))
        for register in self.control, *registers["inputs"][:4]:
            require((yield from master.read(register["address"])) == 0, "a write-only register does not read as zero")
        yield from self.require_status(self.flags["valid"], "after writes that must do nothing")
        require((yield from self.result()) == answer, "a write that must do nothing changed the result")

        for register in registers["settings"]:
            for code in _mask(register), 0, self.rng.getrandbits(64), register["reset"]:
                yield from self.put(register, code & _mask(register))
                require((yield from self.get(register)) == code & _mask(register), f"{register['name']} lost its value")
        require((yield from self.classify(row)) == answer, "a write that must do nothing changed an input")

    def restart(self) -> Check:
        """Forget whatever the core has begun."""
        yield from ()

    def put(self, register: Entry, code: int) -> Check:
        """Some words go in two parts, in any order. The bytes that are not selected, and the spare bits, hold noise."""
        master, rng = self.master, self.rng
        code |= master.noise(64) << register["width"]
        writes = []
        for at, address in enumerate(_addresses(register)):
            split = master.stalls and rng.random() < 0.3
            first = rng.getrandbits(4) if split else ALL_BYTES
            for strobes in (first, ALL_BYTES - first)[: 1 + split]:
                selected = sum(0xFF << 8 * lane for lane in range(4) if strobes >> lane & 1)
                writes.append((address, code >> 32 * at & selected | master.noise(32) & ~selected, strobes))
        for write in rng.sample(writes, len(writes)):
            yield from master.write(*write)
        self.held[register["address"]] = code & _mask(register)

    def load(self, beat: int, inputs: Sequence[tuple[Entry, Entry]]) -> Check:
        """An input that is right already is left alone, and must keep its value."""
        for register, port in self.rng.sample(inputs, len(inputs)):
            if (code := beat >> port["offset"] & _mask(register)) != self.held[register["address"]]:
                yield from self.put(register, code)

    def get(self, register: Entry) -> Steps[Seen]:
        """Its bits, after a check of those above them."""
        words = []
        for address in _addresses(register):
            words.append((yield from self.master.read(address)))
        if None in words:
            return None
        number = sum(word << 32 * at for at, word in enumerate(words))
        negative = register["signed"] and number >> register["width"] - 1 & 1
        above = (1 << 32 * len(words) - register["width"]) - 1 if negative else 0
        require(number >> register["width"] == above, f"the bits above {register['name']} are not its sign")
        return number & _mask(register)

    def result(self) -> Steps[Seen]:
        """The outputs, packed as a beat."""
        beat: Seen = 0
        for register, port in self.outputs:
            code = yield from self.get(register)
            beat = None if beat is None or code is None else beat | code << port["offset"]
        return beat

    def send(self, register: Entry, *flags: str) -> Check:
        """Write a 1 to these flags. They all lie in the lowest byte."""
        word = sum(self.flags[flag] for flag in flags) | self.master.noise(24) << 8
        yield from self.master.write(register["address"], word, ALL_BYTES ^ self.master.noise(3) << 1)

    def require_status(self, expected: int, when: str) -> Check:
        status = yield from self.master.read(self.status["address"])
        require(status == expected, f"{when}, the status is {status}, and should be {expected}")
        require(self.master.irq == bool(expected & self.flags["valid"]), f"{when}, irq does not follow the valid flag")


class _RowFirmware(_Firmware):
    def classify(self, row: int) -> Steps[Seen]:
        yield from self.load(row, self.settings + self.inputs)
        return (yield from self.classify_as_it_stands())

    def classify_as_it_stands(self) -> Steps[Seen]:
        yield from self.send(self.control, "start")
        if self.rng.random() < 0.5:  # the first access after a start must wait, whichever it is
            yield from self.require_status(self.flags["valid"], "after a start")
        return (yield from self.result())

    def check_status(self, rows: Sequence[int], answers: Sequence[Seen]) -> Check:
        writable = [*self.map["settings"], *self.map["inputs"]]
        for register in writable[:16] + writable[16:][-16:]:
            for address in _addresses(register):
                yield from self.send(self.control, "start")
                yield from self.master.write(address, self.rng.getrandbits(32), 1)
                yield from self.master.idle(self.design["latency"] + 4)
                yield from self.require_status(0, f"while {register['name']} is half written")
                require((yield from self.result()) == answers[-1], "a half-written input reached the result")
                yield from self.put(register, self.held[register["address"]])
        yield from self.send(self.control, "start")
        yield from self.send(self.status, "valid")
        yield from self.require_status(0, "after valid was cleared")


class _WindowFirmware(_Firmware):
    def classify(self, row: int) -> Steps[Seen]:
        yield from self.send(self.status, "valid")
        yield from self.push(self.samples(row), quiet=True)
        return (yield from self.finished())

    def classify_as_it_stands(self) -> Steps[Seen]:
        yield from self.send(self.control, "start", "last")
        return (yield from self.finished())

    def restart(self) -> Check:
        yield from self.send(self.control, "restart")

    def samples(self, row: int) -> list[int]:
        bits = 8 * row_bytes(self.design)
        return [row >> at & (1 << bits) - 1 for at in range(0, row.bit_length() - 1, bits)]  # up to the mark

    def push(self, samples: Sequence[int], *, quiet: bool = False) -> Check:
        """One window. If it is `quiet`, no interrupt may come before its last sample."""
        for number, sample in enumerate(samples, 1):
            yield from self.load(sample, self.inputs[:-1] + self.settings * (number == len(samples)))
            if number == len(samples) and (number < self.design["window"] or self.rng.random() < 0.3):
                yield from self.send(self.control, "last")
            require(not quiet or number == 1 or self.master.irq == 0, "an interrupt came before the window ended")
            for register, port in self.inputs[-1:]:
                yield from self.put(register, sample >> port["offset"] & _mask(register))
            if not self.inputs:
                yield from self.send(self.control, "start")

    def settle(self) -> Check:
        """Wait until the results of two windows must have come."""
        yield from self.master.idle(2 * self.design["latency"] + 4)

    def finished(self) -> Steps[Seen]:
        yield from self.master.idle(self.design["latency"] + 2)
        require(self.master.irq == 1, "a finished window raised no interrupt in time")
        yield from self.require_status(self.flags["valid"], "after a window")
        return (yield from self.result())

    def check_status(self, rows: Sequence[int], answers: Sequence[Seen]) -> Check:
        valid, overrun = self.flags["valid"], self.flags["overrun"]
        pairs = sorted(zip(rows, answers, strict=True), key=lambda pair: pair[0])  # the shortest first
        row, answer = pairs[0]
        other = next((other for other, differing in pairs if differing != answer), row)
        yield from self.classify(row)
        yield from self.push(self.samples(other))
        yield from self.settle()
        yield from self.require_status(valid | overrun, "after a window whose result had no room")
        require((yield from self.result()) == answer, "a result was overwritten before valid was cleared")
        yield from self.send(self.status, "overrun")
        yield from self.require_status(valid, "after overrun was cleared")

        for _ in range(4):  # these come faster than the core takes them, so the bus must wait
            yield from self.send(self.control, "start", "last")
        yield from self.settle()
        yield from self.send(self.status, "valid")
        yield from self.require_status(overrun, "after valid was cleared")

        for delay in range(self.design["latency"] + 2):  # at one of these, the two meet on the same clock
            yield from self.send(self.control, "start", "last")
            yield from self.settle()
            yield from self.send(self.status, "overrun")
            yield from self.send(self.control, "start", "last")
            yield from self.master.idle(delay)
            yield from self.send(self.status, "valid")
            yield from self.settle()
            status = yield from self.master.read(self.status["address"])
            require(status in (valid, overrun), "a result that came as valid was cleared is not either kept or counted")
        yield from self.check_restart()
        for channel, _ in self.inputs[-1:]:
            yield from self.check_half_written(channel)

    def check_half_written(self, channel: Entry) -> Check:
        """The last channel pushes no sample while any one of its bytes is missing."""
        places = [(channel["address"] + byte // 4 * 4, 1 << byte % 4) for byte in range(-(-channel["width"] // 8))]
        for missing in places:
            yield from self.send(self.status, "valid")
            yield from self.send(self.control, "last")
            for address, strobes in sorted(places, key=missing.__eq__):
                yield from self.settle()
                yield from self.require_status(0, "while a sample is half written")
                yield from self.master.write(address, 0, strobes)
            yield from self.finished()

    def check_restart(self) -> Check:
        """A window is counted from the restart, whatever was open."""
        for flags in ("start", "last"), ("start", "last"), ("start",), ("last",), ("restart",):
            yield from self.send(self.control, *flags)
        yield from self.settle()
        yield from self.require_status(0, "after a restart")
        for _ in range(self.design["window"] - 1):
            yield from self.send(self.control, "start")
        yield from self.settle()
        yield from self.require_status(0, "one sample short of a window")
        yield from self.send(self.control, "start")
        yield from self.finished()


def _mask(register: Entry) -> int:
    return (1 << register["width"]) - 1


def _addresses(register: Entry) -> range:
    return range(register["address"], register["address"] + 4 * -(-register["width"] // 32), 4)
