"""A network of look-up tables, whose tables and wires were learned."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import ClassVar, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw.errors import UserError
from dnm2hw.model import truth_tables
from dnm2hw.model.body import Body, Probe
from dnm2hw.model.checks import require
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.inputs import CategoryInput, Format, Input, NumberInput
from dnm2hw.model.number_bits import NumberBit
from dnm2hw.model.synapse import AtLeast, In
from dnm2hw.model.tally import Tally
from dnm2hw.model.wording import Terms, label_text, range_text, synapse_text
from dnm2hw.text import counted, name, number

Read = NumberBit | In
FEWEST_LUT_INPUTS = 4  # the head is built from LUTs of the same size, and needs as many


class Lut(Struct, frozen=True, forbid_unknown_fields=True):
    """A function of earlier signals. Bit i of `table`, which is in hex, is its output where the inputs spell i."""

    inputs: tuple[int, ...]  # the first is the lowest bit of i
    table: str

    @property
    def bits(self) -> int:
        """The table as a number."""
        return int(self.table, 16)

    @classmethod
    def of(cls, inputs: Iterable[int], bits: int) -> Lut:
        """The LUT whose table is the number `bits`."""
        inputs = tuple(inputs)
        return cls(inputs, f"{bits:0{(1 << len(inputs)) // 4}x}")


class LutNetwork(
    Body,
    Struct,
    frozen=True,
    kw_only=True,
    forbid_unknown_fields=True,
    omit_defaults=True,
    tag_field="kind",
    tag="luts",
):
    """Its signals are numbered from 0: first the `reads`, and then the `luts`.

    Attributes:
        lut_inputs: The most inputs that a LUT of its fabric has.
        formats: For each column of numbers, what it is saturated and floored to, whatever its port is.
        reads: The bits of numbers and the tests of categories.
        luts: Each reads only earlier signals.
        outputs: With `biases`, the signal of each ballot. Without, those of the label's bits, the lowest first.
        classes: How many there are, or 0 for a regression. A label of this or more loses its top bit, and so is
            always a class.
        weights: What each ballot adds to each class's score.
        biases: Where the scores start.
        heat: How many classes meet at once in the gates that find the winner. More take fewer levels, and more LUTs.
    """

    lut_inputs: int
    formats: dict[str, Format]
    reads: tuple[Read, ...]
    luts: tuple[Lut, ...]
    outputs: tuple[int, ...]
    classes: int
    weights: tuple[tuple[int, ...], ...] = ()
    biases: tuple[int, ...] = ()
    heat: int = 2

    kind: ClassVar[str] = "luts"
    form: ClassVar[Literal["luts"]] = "luts"

    @property
    def columns(self) -> Set[str]:
        """Those of its `reads`."""
        return {read.column for read in self.reads}

    @property
    def size(self) -> dict[str, int]:
        """Its own LUTs, without those of the category tests and the head."""
        return {"LUTs": len(self.luts), "bits": len(self.reads)} | (
            {"ballots": len(self.outputs)} if self.biases else {}
        )

    @property
    def levels(self) -> list[int]:
        """For each signal, the most LUTs in a row up to it. A constant takes none."""
        levels = [0] * len(self.reads)
        for lut in self.luts:
            levels.append(max((levels[signal] + 1 for signal in lut.inputs), default=0))
        return levels

    @property
    def depth(self) -> int:
        """The most LUTs in a row up to its outputs."""
        return max(map(self.levels.__getitem__, self.outputs), default=0)

    @property
    def tally(self) -> Tally | None:
        """Its `weights` and `biases`, if it votes."""
        return Tally(self.weights, self.biases, self.heat) if self.biases else None

    @property
    def probes(self) -> list[Probe]:
        """Each test of a category, and for each bit of a number the least code that sets it alone."""
        return [Probe(read if isinstance(read, In) else self._first_change(read)) for read in self.reads]

    def _first_change(self, bit: NumberBit) -> AtLeast:
        format = self.formats[bit.column]
        is_sign = format.signed and bit.place == format.width - 1
        return AtLeast(bit.column, 0.0 if is_sign else (1 << bit.place) * format.step)

    def categories_used(self, column: CategoryInput) -> Set[str]:
        """Those that a test lists."""
        tests = (read for read in self.reads if isinstance(read, In) and read.column == column.column)
        return {category for test in tests for category in test.categories}

    def read_signals(self, signals: Evaluation) -> list[np.ndarray]:
        """Each of its `reads`, as a packed signal."""
        bits = signals.number_bits([read for read in self.reads if isinstance(read, NumberBit)], self.formats)
        signals.prepare(read for read in self.reads if isinstance(read, In))
        return [signals.packed_branch([(read,)]) if isinstance(read, In) else bits[read] for read in self.reads]

    def run(self, reads: Sequence[np.ndarray], signals: Evaluation) -> list[np.ndarray]:
        """All its packed signals, given the first ones."""
        return signals.evaluator.run_luts([(lut.inputs, lut.bits) for lut in self.luts], reads, signals.never)

    def _packed_outputs(self, signals: Evaluation) -> list[np.ndarray]:
        every = self.run(self.read_signals(signals), signals)
        return [every[signal] for signal in self.outputs]

    def ballots(self, signals: Evaluation) -> Iterable[np.ndarray]:
        """Its outputs."""
        return map(signals.unpack, self._packed_outputs(signals))

    def labels(self, signals: Evaluation) -> np.ndarray:
        """The class that its outputs spell, or elect."""
        return self.labels_from(self._packed_outputs(signals), signals)

    def labels_from(self, outputs: Sequence[np.ndarray], signals: Evaluation) -> np.ndarray:
        """Each row's class, or its sum, if its `outputs` were these packed signals."""
        if self.tally:
            return self.tally.answers(map(signals.unpack, outputs), signals.rows)
        codes = np.arange(1 << len(outputs))
        return np.where(codes < self.classes, codes, codes - len(codes) // 2).take(signals.numbers(outputs))

    def validate(self, columns: Mapping[str, Input], classes: int) -> None:
        """Its reads must suit their columns, its wires must run forwards, and its outputs must suit the classes."""
        least, most = FEWEST_LUT_INPUTS, truth_tables.MOST_INPUTS
        require(least <= self.lut_inputs <= most, f"a LUT has {least} to {most} inputs, not {self.lut_inputs}")
        require(2 <= self.heat <= 4, f"2 to 4 classes meet in a heat, not {self.heat}")
        require(self.classes == classes, f"the network has {self.classes} classes, and the model has {classes}")
        for column, format in self.formats.items():
            _validate_format(column, format, columns.get(column))
        for read in self.reads:
            self._validate_read(read, columns)
        for signal, lut in enumerate(self.luts, len(self.reads)):
            require(len(lut.inputs) <= self.lut_inputs, f"LUT {signal} has more than {self.lut_inputs} inputs")
            require(
                all(0 <= source < signal for source in lut.inputs), f"LUT {signal} reads a signal that is not earlier"
            )
            fits = re.fullmatch("[0-9a-fA-F]{1,16}", lut.table) and lut.bits <= truth_tables.ones(len(lut.inputs))
            require(bool(fits), f"the table of LUT {signal} is no hexadecimal number of {1 << len(lut.inputs)} bits")
        signals = len(self.reads) + len(self.luts)
        require(all(0 <= signal < signals for signal in self.outputs), "an output is no signal of the network")
        require(bool(self.biases) or not self.weights, "the network has weights but no biases")
        needed = len(self.weights) if self.biases else (classes - 1).bit_length()
        require(len(self.outputs) == needed, f"the network needs {needed} outputs, and has {len(self.outputs)}")

    def _validate_read(self, read: Read, columns: Mapping[str, Input]) -> None:
        require(read.column in columns, f"the network reads {read.column!r}, which is no input")
        if isinstance(read, In):
            read.validate(columns[read.column])
            return
        require(read.column in self.formats, f"the network reads a bit of {read.column!r}, but has no format for it")
        require(0 <= read.place < self.formats[read.column].width, f"{read.column!r} has no bit {read.place}")

    def simplified(self) -> LutNetwork:
        """Without the inputs that a table ignores, and the LUTs, reads and formats that no output depends on."""
        first, live, luts = len(self.reads), set(self.outputs), {}
        for signal, lut in reversed(list(enumerate(self.luts, first))):
            if signal in live:
                places = truth_tables.support(lut.bits, len(lut.inputs))
                luts[signal] = Lut.of((lut.inputs[at] for at in places), truth_tables.restricted(lut.bits, places))
                live.update(luts[signal].inputs)
        renumbered = {signal: at for at, signal in enumerate(sorted(live))}.__getitem__
        reads = tuple(read for signal, read in enumerate(self.reads) if signal in live)
        columns = {read.column for read in reads}
        return replace(
            self,
            formats={column: format for column, format in self.formats.items() if column in columns},
            reads=reads,
            luts=tuple(Lut(tuple(map(renumbered, lut.inputs)), lut.table) for lut in reversed(luts.values())),
            outputs=tuple(map(renumbered, self.outputs)),
        )

    def summary(self, label: str) -> str:
        """Its size, and how its outputs decide."""
        network = (
            f"A network of {counted(len(self.luts), 'learned LUT')} with up to {self.lut_inputs} inputs, "
            f"{counted(self.depth, 'level')} deep,"
        )
        if not self.biases:
            return f"{network} decides {label_text(label)}."
        network += f" puts out {counted(len(self.outputs), 'bit')}."
        if len(self.biases) == 1:
            return f"{network} Their weighted sum is the estimate of {label_text(label)}."
        return (
            f"{network} They add to the scores. The largest decides {label_text(label)}; a tie goes to the first class."
        )

    def describe(self, label: str, terms: Terms) -> list[str]:
        """The summary, and a line for each column that it reads."""
        by_column: dict[str, list[Read]] = {}
        for read in self.reads:
            by_column.setdefault(read.column, []).append(read)
        return [self.summary(label), *(f"  reads {self._column_text(*item)}" for item in by_column.items())]

    def _column_text(self, column: str, reads: Sequence[Read]) -> str:
        if not (format := self.formats.get(column)):
            return "whether " + "; whether ".join(map(read_text, reads))
        places = sorted((read.place for read in reads if isinstance(read, NumberBit)), reverse=True)
        bits = f"bit{'s' * (len(places) > 1)} {', '.join(map(str, places))}"
        return f"{name(column)}: {bits}, in steps of {number(format.step)} from {range_text(format)}"


def read_text(read: Read) -> str:
    """As in `bit 3 of speed` or `mode is idle`."""
    return synapse_text(read) if isinstance(read, In) else f"bit {read.place} of {name(read.column)}"


def _validate_format(column: str, format: Format, port: Input | None) -> None:
    """A value must get the same code whether or not it has passed through the port."""
    if not isinstance(port, NumberInput):
        raise UserError(f"the network has a format for {column!r}, which is no input of numbers")
    require(math.isfinite((1 << format.width) * format.step), f"the network's range of {column!r} is not finite")
    for outer in port.formats:
        require(outer.step <= format.step, f"the network reads {column!r} in finer steps than its port has")
        reaches = outer.least * outer.step < (format.least + 1) * format.step
        reaches &= outer.most * outer.step >= format.most * format.step
        require(reaches, f"the network reads {column!r} over a wider range than its port has")
