"""The model file: readable JSON, checked on load and written atomically."""

from codecs import BOM_UTF8
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from dnm2hw.errors import UserError
from dnm2hw.files import write_atomically
from dnm2hw.model.model import FORMAT, Model
from dnm2hw.model.validate import validate
from dnm2hw.text import plain

_LINE = 110  # characters; what is shorter stays on one line
_RARE_KEYS = ("radix", "units", "front_end", "task")  # written only if they hold something


class _Preamble(msgspec.Struct):
    format: int


class _Outline(_Preamble):
    """What a model of any format has."""

    classes: msgspec.Raw
    inputs: msgspec.Raw
    soma: msgspec.Raw


def dumps(model: Model) -> bytes:
    """The content of the file for `model`."""
    content = msgspec.to_builtins(model)
    _drop_empty_keys(content)
    return _lay_out(content, b"") + b"\n"


def _drop_empty_keys(model: dict[str, Any]) -> None:
    for key in _RARE_KEYS:
        if not model[key]:
            del model[key]
    for point in model["curve"]:
        _drop_empty_keys(point["model"])
    if origin := (model["training"] or {}).get("origin"):
        _drop_empty_keys(origin["rules"])


def _lay_out(value: object, margin: bytes) -> bytes:
    """Indented JSON in which a synapse, a list of short items or a point of the curve takes at most one line."""
    line = msgspec.json.format(msgspec.json.encode(value), indent=0)
    inner = margin + b" "
    if len(line) > _LINE and isinstance(value, dict) and not value.keys() & {"test", "counted"}:
        parts = [inner + msgspec.json.encode(key) + b": " + _lay_out(item, inner) for key, item in value.items()]
    elif isinstance(value, tuple) and len(line) > max(_LINE, 20 * len(value)) and isinstance(value[0], dict | tuple):
        parts = [inner + _lay_out(item, inner) for item in value]
    else:
        return line
    return line[:1] + b"\n" + b",\n".join(parts) + b"\n" + margin + line[-1:]


def save(model: Model, path: str | PathLike[str]) -> None:
    """Write `model` to the file at `path`, as JSON that `load` accepts. The file appears whole or not at all.

    Raises:
        UserError: If the model is not valid, or `path` holds anything but another model or an empty file.
    """
    try:
        content = dumps(model)
        _parse(content)
    except (ValueError, TypeError) as error:
        raise UserError(f"this model cannot be saved: {plain(str(error))}") from error
    check_replaceable(path)
    write_atomically(Path(path), content)


def check_replaceable(path: str | PathLike[str]) -> None:
    """Raise a `UserError` if saving a model at `path` would destroy something that is not a model."""
    path = Path(path)
    if path.exists() and not (path.is_file() and _is_model_or_empty(path)):
        raise UserError(f"{path} is no dnm2hw model, and saving would overwrite it; move it, or choose another name")


def _is_model_or_empty(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_LINE).removeprefix(BOM_UTF8)
        if not start.lstrip().startswith(b"{"):  # a large table is not read to its end
            return not start
        try:
            msgspec.json.decode(start + file.read(), type=_Outline)
        except ValueError, RecursionError:
            return False
    return True


def load(path: str | PathLike[str]) -> Model:
    """The model in the file at `path`, which this release or an earlier one wrote. The file holds no code to run.

    Raises:
        UserError: If the file cannot be read, is damaged, or needs a newer release.
    """
    try:
        content = Path(path).read_bytes().removeprefix(BOM_UTF8)  # the mark that Windows editors add
    except OSError as error:
        raise UserError(f"cannot read the model {path}: {error.strerror}") from error
    try:
        number = msgspec.json.decode(content, type=_Preamble).format
        if 1 <= number <= FORMAT:
            return _parse(content)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is damaged, or is no dnm2hw model: {plain(str(error))}") from error
    remedy = "; it needs a newer release" if number > FORMAT else ""
    raise UserError(f"{path} has format {number}, but this dnm2hw reads models of formats 1 to {FORMAT}{remedy}")


def _parse(content: bytes) -> Model:
    model = msgspec.json.decode(content, type=Model)
    validate(model)
    return _migrated(model)


def _migrated(model: Model) -> Model:
    """Format 2 only adds keys. Their defaults give a model of format 1 the ports that it always had."""
    curve = tuple(replace(point, model=_migrated(point.model)) for point in model.curve)
    return replace(model, format=FORMAT, curve=curve)
