"""Ports, synapses and dendrites in words, in the data's own names and units. Each is one line of harmless text."""

from abc import abstractmethod
from collections.abc import Sequence

from dnm2hw.model.inputs import Format
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, Missing, Present, Synapse
from dnm2hw.text import name, number


class Terms:
    """The words for what a body puts out. Each kind of head has its own."""

    @abstractmethod
    def answer_text(self, answer: int) -> str:
        """What a code on the first output port stands for."""

    @abstractmethod
    def weights_text(self, weights: Sequence[int]) -> str:
        """What a ballot, or the biases, add to the scores."""


def range_text(format: Format) -> str:
    """The values that a port carries, in the data's own units."""
    return f"{number(format.least * format.step)} to {number(format.most * format.step)}"


def label_text(label: str) -> str:
    """The predicted column within a sentence. Data that has no such column gets one that is called class."""
    return "the class" if label == "class" else name(label)


def dendrite_name(index: int) -> str:
    """What every text and picture calls the dendrite at `index` in a body's `dendrites`."""
    return f"d{index + 1}"


def fence_name(index: int) -> str:
    """And the fence at `index` in a head's `fences`."""
    return f"f{index + 1}"


def synapse_text(synapse: Synapse) -> str:
    """As in `speed >= 2.5` or `mode in {idle, run}`."""
    column = name(synapse.column)
    if isinstance(synapse, Missing | Present):
        return f"{column} is {'missing' if isinstance(synapse, Missing) else 'not missing'}"
    if isinstance(synapse, AtLeast | Below):
        return f"{column} {'>=' if isinstance(synapse, AtLeast) else '<'} {number(synapse.threshold)}"
    negation = "" if isinstance(synapse, In) else "not "
    listed = ", ".join(map(name, synapse.categories))
    return f"{column} is {negation}{listed}" if len(synapse.categories) == 1 else f"{column} {negation}in {{{listed}}}"


def conditions(dendrite: Dendrite) -> list[str]:
    """One for each synapse, except that a lower bound followed by an upper one reads as an interval."""
    texts: list[str] = []
    for before, synapse in zip((None, *dendrite), dendrite, strict=False):
        if type(before) is AtLeast and type(synapse) is Below and before.column == synapse.column:
            texts[-1] = f"{number(before.threshold)} <= {synapse_text(synapse)}"
        else:
            texts.append(synapse_text(synapse))
    return texts or ["always"]


def dendrite_text(dendrite: Dendrite) -> str:
    """Its `conditions`, joined by `and`."""
    return " and ".join(conditions(dendrite))
