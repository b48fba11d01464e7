"""How a table is understood."""

from typing import Any, Unpack

import pandas as pd

from dnm2hw.api.keywords import Files, ReadingOptions, check_keywords
from dnm2hw.api.options import reading_of
from dnm2hw.data.options import Task
from dnm2hw.data.survey import survey


def inspect(
    data: Files | pd.DataFrame, *, task: Task = "classify", window: int | None = None, **options: Unpack[ReadingOptions]
) -> dict[str, Any]:
    """The form, columns and classes of `data`, as `dnm2hw inspect --json` prints them.

    `task` and `window` are those of the training that it is meant for.
    """
    check_keywords(options, ReadingOptions)
    return survey(data, reading_of({**options, "task": task, "window": window}))
