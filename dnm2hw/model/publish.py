"""The part of a model that goes into a build folder, which is made to be handed to others."""

from msgspec.structs import replace

from dnm2hw.model.inputs import CategoryInput, Input
from dnm2hw.model.model import Model
from dnm2hw.model.synapse import NotIn
from dnm2hw.text import is_unnamed, withheld


def published(model: Model) -> Model:
    """The same circuit, ports and answers, with no name from the data that the circuit does not use.

    A name that is withheld leaves a placeholder, so that codes and the positions of columns stay as they are.
    """
    used = {model.label, *(port.column for port in model.inputs)}
    names = {
        name: name if name in used or is_unnamed(name) else withheld(position)
        for position, name in enumerate(model.columns or model.features, 1)
    }
    return replace(
        model,
        features=tuple(names[name] for name in model.features),
        columns=tuple(names[name] for name in model.columns),
        radix={column: radix for column, radix in model.radix.items() if column in used},
        units={column: unit for column, unit in model.units.items() if column in used},
        inputs=tuple(_published_input(port, model) for port in model.inputs),
        training=model.training and replace(model.training, neuron=None, origin=None),
        curve=(),
    )


def _published_input(port: Input, model: Model) -> Input:
    if not (isinstance(port, CategoryInput) and port.private):
        return port
    fences = (fence for fence in model.head.fences if isinstance(fence, NotIn) and fence.column == port.column)
    used = {*model.soma.categories_used(port), *(category for fence in fences for category in fence.categories)}
    categories = tuple(name if name in used else withheld(code) for code, name in enumerate(port.categories))
    return replace(port, categories=categories)
