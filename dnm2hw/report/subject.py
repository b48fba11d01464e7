"""What a report is about: a model, perhaps its build, and what some rows say of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw.model import CurvePoint, Model
from dnm2hw.report.assessment import Assessment, assess

if TYPE_CHECKING:
    from dnm2hw.data import Table
    from dnm2hw.emission.build import Build

TEST_TOTALS = "test_totals.json"  # in a build folder, so that a later report can still speak of the test rows


@dataclass(frozen=True)
class Subject:
    """All that the page and the figures are made from."""

    model: Model
    build: Build | None = None
    tested: Assessment | None = None  # on rows that training did not use

    @property
    def trained(self) -> Assessment | None:
        """The totals of the training rows, if the model holds them."""
        if not (evidence := self.model.evidence):
            return None
        return Assessment("training rows", self.model.classes, evidence.confusion, evidence.dendrites)

    @property
    def assessments(self) -> list[Assessment]:
        """Those that there are. The one that says most about new rows comes first."""
        return [assessment for assessment in (self.tested, self.trained) if assessment]


class _TestTotals(Struct, frozen=True):
    digest: str  # of the build
    assessment: Assessment = msgspec.field(name="trial")  # as released build folders have it


def subject_of(build: Build, curve: tuple[CurvePoint, ...] = ()) -> Subject:
    """`build` with the totals of its test rows, if they were kept and no file has changed since.

    A build folder's model has no curve, so one may be given.
    """
    model = replace(build.model, curve=curve)
    try:
        totals = msgspec.json.decode((build.folder / TEST_TOTALS).read_bytes(), type=_TestTotals)
    except (FileNotFoundError, ValueError):
        return Subject(model, build)
    return Subject(model, build, totals.assessment if totals.digest == build.digest else None)


def encode_test_totals(build: Build, test: Table, train: Table | None) -> bytes:
    """The content of the file `TEST_TOTALS`. With `train`, it tells of repeated rows."""
    assessment = assess(build.model, test, "test rows", train)
    # A class that only test rows have is no name that the circuit uses, so the folder does not get it.
    unseen = (f"(unseen {number + 1})" for number in range(len(test.classes) - len(build.model.classes)))
    assessment = replace(assessment, classes=(*build.model.classes, *unseen))
    return msgspec.json.encode(_TestTotals(build.digest, assessment))
