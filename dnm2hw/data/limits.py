"""The largest tables that are taken for training. Prediction streams, and has no limit on rows."""

from dnm2hw.errors import UserError

LIMITS = {"rows": 10_000_000, "columns": 20_000, "cells": 500_000_000, "classes": 1_000, "categories": 10_000}
LIMITS["channels"] = 64
MAX_LINE = 1 << 24  # characters
MAX_TEXT = 1 << 30  # bytes, in the forms that are parsed whole


def check_limit(what: str, count: int, whose: str, remedy: str) -> None:
    """Refuse a `count` past the limit on `what`, which is a key of `LIMITS`."""
    if count > LIMITS[what]:
        raise UserError(f"{whose} has more than {LIMITS[what]:,} {what}, which is the limit; {remedy}")


def check_size(rows: int, columns: int, whose: str) -> None:
    """Refuse a table with too many columns, rows or cells."""
    check_limit("columns", columns, whose, "select fewer")
    check_limit("rows", rows, whose, "train on a sample")
    check_limit("cells", rows * columns, whose, "train on a sample")
