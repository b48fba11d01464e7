"""A synapse tests one column. A dendrite is the AND of its synapses."""

import numpy as np
from msgspec import Struct

from dnm2hw.errors import UserError
from dnm2hw.model.checks import require
from dnm2hw.model.inputs import CategoryInput, Format, Input, NumberInput


class _Synapse(Struct, frozen=True, forbid_unknown_fields=True, tag_field="test"):
    column: str


class _Threshold(_Synapse, frozen=True):
    threshold: float  # in the data's own units

    def code(self, format: Format) -> int:
        """The threshold as a code on a port of this `format`."""
        return round(self.threshold / format.step)

    def validate(self, port: Input) -> None:
        """Raise a `UserError` unless the gates on `port` can make just this comparison."""
        if not isinstance(port, NumberInput):
            raise UserError(f"a synapse has a threshold for {self.column!r}, which holds categories")
        subject = f"threshold {self.threshold!r} of {self.column!r}"
        for format in port.formats:
            # At the lower end itself, a value that saturates would pass in the gates and fail in software.
            inside = format.least * format.step < self.threshold <= format.most * format.step
            require(inside, f"{subject} does not lie inside its port's range")
            require(self.threshold % format.step == 0, f"{subject} is no multiple of its port's step, {format.step!r}")
        self._validate_meaning(port, subject)

    def _validate_meaning(self, port: NumberInput, subject: str) -> None:
        require(self.code(port.format) > port.lowest or not port.gap_code, f"{subject} lies below every reading")
        if port.float32:
            sides = port.rounded(np.array([self.threshold - port.format.step, self.threshold]))
            require(float(sides[0]) < self.threshold <= float(sides[1]), f"{subject} does not part two float32s")


class _GapTest(_Threshold, frozen=True):
    """Its threshold is the lowest reading, so to the gates it is a comparison like any other."""

    def _validate_meaning(self, port: NumberInput, subject: str) -> None:
        parts = port.gap_code and self.code(port.format) == port.lowest
        require(parts, f"{subject} does not part the code for missing from the readings")


class _Membership(_Synapse, frozen=True):
    categories: tuple[str, ...]

    def codes(self, port: CategoryInput) -> set[int]:
        """The codes of its categories on `port`."""
        return {code for code, category in enumerate(port.categories) if category in self.categories}

    def validate(self, port: Input) -> None:
        """Raise a `UserError` unless `port` has all of these categories."""
        if not isinstance(port, CategoryInput):
            raise UserError(f"a synapse lists categories for {self.column!r}, which holds numbers")
        if unknown := set(self.categories).difference(port.categories):
            raise UserError(f"a synapse lists {min(unknown)!r}, which is no category of {self.column!r}")


class AtLeast(_Threshold, frozen=True, tag=">="):
    """The column's number is at least `threshold`."""


class Below(_Threshold, frozen=True, tag="<"):
    """The column's number is less than `threshold`."""


class Present(_GapTest, AtLeast, frozen=True, tag="present"):
    """The column's number is not missing."""


class Missing(_GapTest, Below, frozen=True, tag="missing"):
    """The column's number is missing. It then also counts as below every other threshold."""


class In(_Membership, frozen=True, tag="in"):
    """The column's category is one of `categories`. False for a missing or unseen one."""


class NotIn(_Membership, frozen=True, tag="not in"):
    """The column's category is none of `categories`. True for a missing or unseen one."""


Synapse = AtLeast | Below | Present | Missing | In | NotIn
Dendrite = tuple[Synapse, ...]  # an empty one always fires


def comparator(synapse: Synapse) -> tuple[AtLeast | In, bool]:
    """The test that `synapse` shares with its opposite, and whether `synapse` inverts it."""
    match synapse:
        case Missing(column, threshold):
            return Present(column, threshold), True
        case Below(column, threshold):
            return AtLeast(column, threshold), True
        case NotIn(column, categories):
            return In(column, categories), True
    return synapse, False
