"""What is kept of a training besides its model: the data's files, the tools, and the totals of the test rows.

The model file cannot hold these, since it depends on nothing but the training rows and the settings.
"""

from __future__ import annotations

import hashlib
from importlib.metadata import version
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw import tools
from dnm2hw.files import Fingerprint
from dnm2hw.model import Model, dumps, published
from dnm2hw.report.assessment import Assessment
from dnm2hw.report.heads import head_view

if TYPE_CHECKING:
    from dnm2hw.data import Table


class Record(Struct, frozen=True, omit_defaults=True):
    """It may be handed on with a build, so it has no row, no path, and no name from within the data."""

    digest: str  # of the model or the build that it is about
    tested: Assessment | None = msgspec.field(default=None, name="trial")  # as released build folders have it
    data: tuple[Fingerprint, ...] = ()
    dnm2hw: str | None = None  # its version
    yosys: str | None = None  # likewise, if training counted LUTs
    curve: tuple[str, ...] = ()  # the digests of the other circuits from the same training

    def about(self, model: Model) -> Record | None:
        """What of it holds for `model`. Another point of the curve had the same data, but was never tested."""
        digest = digest_of(model)
        if digest == self.digest:
            return self
        return replace(self, digest=digest, tested=None) if digest in self.curve else None


def digest_of(model: Model) -> str:
    """The SHA-256 of the model's file in a build folder."""
    return hashlib.sha256(dumps(published(model))).hexdigest()


def record_of(model: Model, train: Table | None, test: Table | None) -> Record:
    """The record of a model that was just trained."""
    view = head_view(model)
    tested = view.assess(test, f"test {view.row}s", train) if test else None
    if tested:
        # A class that only test rows have is no name that the circuit uses.
        unseen = (f"(unseen {number + 1})" for number in range(len(tested.classes) - len(model.classes)))
        tested = replace(tested, classes=(*model.classes, *unseen))
    counted = model.budgeted or any(point.counted for point in model.curve)
    return Record(
        digest_of(model),
        tested,
        train.files if train else (),
        version("dnm2hw"),
        tools.version_of(tools.YOSYS) if counted else None,
        tuple(digest_of(point.model) for point in model.curve),
    )


def parse_record(content: bytes) -> Record | None:
    """None if `content` is no record."""
    try:
        return msgspec.json.decode(content, type=Record)
    except ValueError, RecursionError:
        return None
