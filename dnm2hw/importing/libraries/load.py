"""Telling which library a file or an object comes from. No file is ever unpickled."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from os import PathLike
from pathlib import Path

import treelite
from sklearn.base import BaseEstimator, is_classifier

from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.importing.libraries import lightgbm, sklearn, xgboost
from dnm2hw.text import plain, shortened

_MOST_BYTES = 1 << 28
_HEAD = 64
# A pickle of any protocol, or what joblib, skops and PyTorch pack one with: zlib, gzip, bz2, xz, lzma, lz4 and zip.
_PICKLED = re.compile(
    rb"\x80[\x02-\x05]|c[\w.]+\r?\n|\x78[\x01\x5e\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\x5d\0\0|\x04\x22M|PK"
)
_OBJECT_READERS = {"xgboost": xgboost.from_object, "lightgbm": lightgbm.from_object, "sklearn": sklearn.from_object}


def load_ensemble(source: object) -> Ensemble:
    """The trees in a saved file, or in a fitted object."""
    is_file = isinstance(source, str | PathLike)
    try:
        with redirect_stdout(StringIO()):  # where treelite quotes a damaged file, control characters and all
            ensemble = _from_file(Path(source)) if isinstance(source, str | PathLike) else _from_object(source)
        ensemble.trees  # noqa: B018 - so that damaged ones are refused before anything walks them
    except treelite.TreeliteError as error:
        reason = re.sub(r"^\[[\d:]+\] \S+: ", "", str(error)).partition("\n")[0]
        raise UserError(
            f"{plain(str(source)) if is_file else 'the model'} cannot be read: {shortened(reason, 200)}"
        ) from error
    except UserError as error:
        raise UserError(f"{plain(str(source))}: {error}" if is_file else str(error)) from None
    return ensemble


def _from_file(path: Path) -> Ensemble:
    try:
        with path.open("rb") as file:
            content = file.read(_HEAD).removeprefix(BOM_UTF8)
            read = _reader_for(content.lstrip())
            content += file.read(_MOST_BYTES)
    except OSError as error:
        raise UserError(f"cannot read it: {error.strerror}") from error
    if len(content) > _MOST_BYTES:
        raise UserError(f"a model's file has at most {_MOST_BYTES >> 20} MB")
    try:
        return read(content.lstrip())
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError, MemoryError) as error:
        if isinstance(error, UserError):
            raise
        raise UserError("it is damaged, or is no model that XGBoost's or LightGBM's save_model wrote") from error


def _reader_for(head: bytes) -> Callable[[bytes], Ensemble]:
    if head.startswith(b"{"):
        return xgboost.from_bytes
    if head.startswith(b"tree"):
        return lightgbm.from_bytes
    if _PICKLED.match(head):
        raise UserError(
            "it looks like a pickle or a compressed file. A pickle can run any code, so dnm2hw opens none. "
            "If you trust it, load it yourself and call dnm2hw.import_model(estimator, X), or use save_model"
        )
    raise UserError(
        "it is neither XGBoost's JSON or UBJSON nor LightGBM's text, as their save_model writes them. "
        "A dump is not enough, and XGBoost's old binary form must be saved again as .json"
    )


def _from_object(estimator: object) -> Ensemble:
    estimator = getattr(estimator, "best_estimator_", estimator)  # of a search
    libraries = (kind.__module__.partition(".")[0] for kind in type(estimator).__mro__)
    library = next(filter(_OBJECT_READERS.__contains__, libraries), "sklearn")
    ensemble = _OBJECT_READERS[library](estimator)
    if isinstance(estimator, BaseEstimator) and is_classifier(estimator) != bool(ensemble.class_count):
        raise UserError(
            f"this {type(estimator).__name__} has an objective for {'classes' if ensemble.class_count else 'numbers'}, "
            "so its trees would not answer as it does; import its Booster, or pass it as teacher= to train_model"
        )
    return ensemble
