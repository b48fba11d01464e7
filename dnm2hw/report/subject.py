"""What a report is about: a model, perhaps its build, and what is known of its data."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from dnm2hw.model import Model
from dnm2hw.report.assessment import Assessment
from dnm2hw.report.heads import HeadView, head_view
from dnm2hw.report.record import Record

if TYPE_CHECKING:
    from dnm2hw.emission.build import Build


@dataclass(frozen=True)
class Subject:
    """All that the page and the figures are made from."""

    model: Model
    build: Build | None = None
    tested: Assessment | None = None  # on rows that were given for this report; else the record's are shown
    record: Record | None = None

    @cached_property
    def view(self) -> HeadView:
        """That of the model's head, with the assessments that there are."""
        return head_view(self.model, self.tested or (self.record.tested if self.record else None))
