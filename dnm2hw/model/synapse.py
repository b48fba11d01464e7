"""A synapse tests one column. A dendrite is the AND of its synapses."""

from msgspec import Struct


class _Synapse(Struct, frozen=True, forbid_unknown_fields=True, tag_field="test"):
    column: str


class AtLeast(_Synapse, frozen=True, tag=">="):
    threshold: float


class Below(_Synapse, frozen=True, tag="<"):
    threshold: float


class In(_Synapse, frozen=True, tag="in"):
    """False for a missing or unseen category."""

    categories: tuple[str, ...]


class NotIn(_Synapse, frozen=True, tag="not in"):
    """True for a missing or unseen category."""

    categories: tuple[str, ...]


Synapse = AtLeast | Below | In | NotIn
Dendrite = tuple[Synapse, ...]  # an empty one always fires


def comparator(synapse: Synapse) -> tuple[AtLeast | In, bool]:
    """The test that `synapse` shares with its opposite, and whether `synapse` inverts it."""
    match synapse:
        case Below(column, threshold):
            return AtLeast(column, threshold), True
        case NotIn(column, categories):
            return In(column, categories), True
    return synapse, False
