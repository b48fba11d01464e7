"""How a table is understood."""

from typing import Any, Unpack

import pandas as pd

from dnm2hw.api.keywords import Files, ReadingOptions, check_keywords
from dnm2hw.api.options import reading_of
from dnm2hw.data.survey import survey


def inspect(data: Files | pd.DataFrame, **options: Unpack[ReadingOptions]) -> dict[str, Any]:
    """The form, columns and classes of `data`, as `dnm2hw inspect --json` prints them."""
    check_keywords(options, ReadingOptions)
    return survey(data, reading_of(options))
