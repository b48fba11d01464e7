"""The proof, in parts: each branch, then each tally, then the label.

The specification grows beside the circuit. Wherever a named wire of the circuit is proved equal to a part of the
specification, it takes that part's place, so that the next question spans only what lies beyond. A wire that is
missing or wrong is passed over: names can make the proof quick, and can never make it succeed.
"""

import math
from collections.abc import Sequence

from dnm2hw.flow.aig import Literal, Number
from dnm2hw.flow.circuit import Circuit
from dnm2hw.flow.proof import specification as spec
from dnm2hw.flow.proof.adders import shorten
from dnm2hw.flow.proof.diagrams import never
from dnm2hw.flow.proof.solver import Deadline, OutOfTime, Solver
from dnm2hw.flow.results import Proof
from dnm2hw.model import Model, Priority, Vote


def prove(circuit: Circuit, model: Model, tallied: Vote | None, seconds: float) -> tuple[Proof, list[int]]:
    """With a counterexample, its bits for each input. `tallied` is a hint: what the tally wires are said to count."""
    if circuit.outputs is None:
        return "not proved", []
    try:
        sweep = _Sweep(circuit, circuit.outputs, model, Deadline(seconds))
        if isinstance(model.soma, Priority):
            expected = [spec.first(circuit.aig, model.soma, sweep.fired, len(circuit.outputs[0]))]
        else:
            expected = [sweep.winner(model.soma, tallied), *sweep.scores(model.soma)]
        wrong = circuit.aig.some(circuit.aig.unequal(*pair) for pair in zip(circuit.outputs, expected, strict=True))
        if sweep.solver.possible(wrong):
            return "counterexample", sweep.solver.values(circuit.inputs)
    except OutOfTime:
        return "not proved", []
    return "proved", []


class _Sweep:
    def __init__(self, circuit: Circuit, outputs: Sequence[Number], model: Model, deadline: Deadline) -> None:
        self.aig, self.wires, self.outputs, self.deadline = circuit.aig, circuit.wires, outputs, deadline
        self.solver = Solver(self.aig, deadline)
        self.fired: list[Literal] = []
        self.cut: set[int] = set()
        for number, fires in enumerate(spec.branches(self.aig, model, circuit.inputs), 1):
            wire = self.wires.get(f"branch_{number}", [fires])[0]
            self.fired.append(fires if self.solver.possible(self.aig.differ(wire, fires)) else wire)
            self.cut |= {wire >> 1, self.fired[-1] >> 1}

    def scores(self, soma: Vote) -> list[Number]:
        columns = [(word, _column(soma, label)) for label, word in enumerate(self.outputs[1:])]
        assert all(len(word) >= _width(*column) for word, column in columns), "a score overflows its port"
        return [self._sum(word, *column) for word, column in columns]

    def winner(self, soma: Vote, tallied: Vote | None) -> Number:
        label = self.outputs[0]
        if len(soma.biases) == 2 and "tally_0" not in self.wires:
            (first, first_bias), (second, second_bias) = _column(soma, 0), _column(soma, 1)
            # The second class wins unless its lead, less one, is negative.
            lead = [b - a for a, b in zip(first, second, strict=True)], second_bias - first_bias - 1
            return [self._sum([label[0] ^ 1], *lead, width=_width(*lead))[0] ^ 1]

        counted = tallied if tallied and _same_winners(soma, tallied) else soma
        columns = [_column(counted, index) for index in range(len(counted.biases))]
        words = [self.wires.get(f"tally_{index}", []) for index in range(len(columns))]
        width = max(*(_width(*column) for column in columns), *(len(word) + 1 for word in words))
        tallies = [
            self._sum([*word, *[0] * (width - len(word))], *each) for word, each in zip(words, columns, strict=True)
        ]
        expected = spec.largest(self.aig, tallies, len(label))
        return label if self._elects(self.aig.unequal(label, expected), tallies, columns) else expected

    def _sum(self, word: Number, weights: Sequence[int], bias: int, width: int | None = None) -> Number:
        """The top bits of a sum of `width` bits: `word` if it is proved to hold them, else the specification's."""
        terms = [term for term in zip(weights, self.fired, strict=True) if term[0]]
        equal, expected = self._compare(word, *shorten(self.aig, word, self.cut, terms, bias), width or len(word))
        if equal is None:
            equal = self._compare(word, terms, bias, width or len(word))[0]
        return word if equal else expected

    def _compare(self, word: Number, terms: Sequence[spec.Term], start: int, width: int) -> tuple[bool | None, Number]:
        """The terms are added in the order in which the circuit meets them, so that one order suits both diagrams."""
        cut = self.cut | {literal >> 1 for _, literal in terms}
        places = {node: place for place, node in enumerate(self.aig.walk(word, cut)) if node in cut}
        ordered = sorted(terms, key=lambda term: places.get(term[1] >> 1, math.inf))
        expected = spec.weighted_sum(self.aig, ordered, start, width)[-len(word) :]
        return never(self.aig, self.aig.unequal(word, expected), list(places), cut, self.solver), expected

    def _elects(self, wrong: Literal, tallies: Sequence[Number], columns: Sequence[tuple[list[int], int]]) -> bool:
        """Whether the label is right for all tallies within their ranges, whatever adders lie before them."""
        solver = Solver(self.aig, self.deadline, free=[bit for tally in tallies for bit in tally])
        for tally, column in zip(tallies, columns, strict=True):
            low, high = (spec.constant(end, len(tally)) for end in _ends(*column))
            solver.assume(spec.less(self.aig, tally, low) ^ 1)
            solver.assume(spec.less(self.aig, high, tally) ^ 1)
        return not solver.possible(wrong)


def _column(soma: Vote, label: int) -> tuple[list[int], int]:
    """One class's weights and bias."""
    return [ballot.weights[label] for ballot in soma.branches], soma.biases[label]


def _ends(weights: Sequence[int], bias: int) -> tuple[int, int]:
    return bias + sum(weight for weight in weights if weight < 0), bias + sum(
        weight for weight in weights if weight > 0
    )


def _width(weights: Sequence[int], bias: int) -> int:
    """Of a signed number that holds every value of the sum."""
    return 1 + max((~end if end < 0 else end).bit_length() for end in _ends(weights, bias))


def _same_winners(soma: Vote, other: Vote) -> bool:
    """They differ only by amounts that go to every class alike."""
    ours, theirs = ([each.biases, *(ballot.weights for ballot in each.branches)] for each in (soma, other))
    return len(ours) == len(theirs) and all(
        len({a - b for a, b in zip(*rows, strict=True)}) == 1 for rows in zip(ours, theirs, strict=True)
    )
