"""Synapses as comparators, dendrites as ANDs, and branches as ORs."""

from dnm2hw.model import AtLeast, Below, CategoryInput, In, RuleBody, Synapse
from dnm2hw.model.synapse import comparator
from dnm2hw.netlist import comparators
from dnm2hw.netlist.columns import Columns
from dnm2hw.netlist.gates import Bit, Gates, Word, invert

_MOST_CODES_NAMED = 8  # the wire of a longer list of categories is numbered instead


def branches(gates: Gates, body: RuleBody, columns: Columns) -> Word:
    """Whether each branch fires. The wires of dendrites and branches count from 1, as the rules do."""
    synapses = _Synapses(gates, body, columns)
    fired: list[Bit] = []
    number = 0
    for branch in body.branches:
        dendrites: list[Bit] = []
        for dendrite in branch.dendrites:
            number += 1
            holds = gates.all(synapses[synapse] for synapse in dendrite)
            dendrites += gates.name(f"dendrite_{number}", [holds], "dendrites")
        fired += gates.name(f"branch_{len(fired) + 1}", [gates.any(dendrites)], "dendrites")
    return tuple(fired)


class _Synapses:
    """The comparators, each made once and named after its column and its code."""

    def __init__(self, gates: Gates, body: RuleBody, columns: Columns) -> None:
        self.gates = gates
        self.columns = columns
        self.made: dict[Synapse, Bit] = {}
        # For each column that is wider than the model needs, the bits that its thresholds take.
        self.spans = {name: 0 for name, column in columns.items() if column.widened}
        for synapse in body.synapses:
            if isinstance(synapse, AtLeast | Below) and synapse.column in self.spans:
                code = synapse.code(columns[synapse.column].input.format)
                self.spans[synapse.column] = max(self.spans[synapse.column], max(code, ~code).bit_length())

    def __getitem__(self, synapse: Synapse) -> Bit:
        test, inverted = comparator(synapse)
        if test not in self.made:
            suffix, bit = self._threshold(test) if isinstance(test, AtLeast) else self._membership(test)
            self.gates.name(f"{self.columns[test.column].name}_{suffix}", [bit], "comparators")
            self.made[test] = bit
        return invert(self.made[test], inverted)

    def _threshold(self, test: AtLeast) -> tuple[str, Bit]:
        column = self.columns[test.column]
        format = column.input.format
        code = test.code(format)
        if column.widened:
            bit = comparators.at_least_saturating(self.gates, column.word, format.signed, code, self.spans[test.column])
        else:
            bit = column.at_least(code)
        return f"ge_{code}".replace("-", "minus_"), bit

    def _membership(self, test: In) -> tuple[str, Bit]:
        column = self.columns[test.column]
        assert isinstance(column.input, CategoryInput)
        codes = {code for code, category in enumerate(column.input.categories) if category in test.categories}
        listed = "_".join(map(str, sorted(codes))) if len(codes) <= _MOST_CODES_NAMED else f"set{len(self.made)}"
        return f"in_{listed}", comparators.member(self.gates, column.word, codes)
