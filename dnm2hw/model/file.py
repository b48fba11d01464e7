"""The model file: readable JSON, checked on load and written atomically."""

from os import PathLike
from pathlib import Path

import msgspec

from dnm2hw.errors import UserError
from dnm2hw.files import write_atomically
from dnm2hw.model.model import Model


def dumps(model: Model) -> bytes:
    return msgspec.json.format(msgspec.json.encode(model), indent=1) + b"\n"


def save(model: Model, path: str | PathLike[str]) -> None:
    write_atomically(Path(path), dumps(model))


def load(path: str | PathLike[str]) -> Model:
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=Model)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is damaged, or is no dnm2hw model: {error}") from error
