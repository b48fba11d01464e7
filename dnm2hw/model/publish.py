"""The part of a model that goes into a build folder, which is made to be handed to others."""

import re

from msgspec.structs import replace

from dnm2hw.model.inputs import CategoryInput, Input
from dnm2hw.model.model import Model
from dnm2hw.model.soma import synapses_of
from dnm2hw.model.synapse import In, NotIn

_NAMELESS = re.compile(r"col\d+")


def published(model: Model) -> Model:
    """The same circuit, ports and answers, with no name from the data that the circuit does not use.

    A name that is withheld leaves a placeholder, so that codes and the positions of columns stay as they are.
    """
    used = {model.label, *(each.column for each in model.inputs)}
    names = {
        name: name if name in used or _NAMELESS.fullmatch(name) else _placeholder(position)
        for position, name in enumerate(model.columns or model.features, 1)
    }
    tests = [synapse for synapse in synapses_of(model.soma) if isinstance(synapse, In | NotIn)]
    tested = {(synapse.column, category) for synapse in tests for category in synapse.categories}

    def port(each: Input) -> Input:
        if not (isinstance(each, CategoryInput) and each.private):
            return each
        kept = (name if (each.column, name) in tested else _placeholder(at) for at, name in enumerate(each.categories))
        return replace(each, categories=tuple(kept))

    return replace(
        model,
        features=tuple(names[name] for name in model.features),
        columns=tuple(names[name] for name in model.columns),
        inputs=tuple(map(port, model.inputs)),
        training=model.training and replace(model.training, neuron=None),
        curve=(),
    )


def is_withheld(name: str) -> bool:
    """Whether `name` stands in for a column or a category that the circuit does not use."""
    return bool(re.fullmatch(r"\(unused \d+\)", name))


def _placeholder(number: int) -> str:
    return f"(unused {number})"
