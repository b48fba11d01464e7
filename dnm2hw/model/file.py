"""The model file: readable JSON, checked on load and written atomically."""

from os import PathLike
from pathlib import Path

import msgspec

from dnm2hw.errors import UserError
from dnm2hw.files import write_atomically
from dnm2hw.model.model import FORMAT, Model
from dnm2hw.model.validate import validate
from dnm2hw.model.wording import plain

_LINE = 110  # characters; what is shorter stays on one line


class _Preamble(msgspec.Struct):
    format: int


def dumps(model: Model) -> bytes:
    return _lay_out(msgspec.to_builtins(model), b"") + b"\n"


def _lay_out(value: object, margin: bytes) -> bytes:
    """Indented JSON in which a synapse, a list of short items or a point of the curve takes at most one line."""
    line = msgspec.json.format(msgspec.json.encode(value), indent=0)
    inner = margin + b" "
    if len(line) > _LINE and isinstance(value, dict) and not value.keys() & {"test", "luts"}:
        parts = [inner + msgspec.json.encode(key) + b": " + _lay_out(each, inner) for key, each in value.items()]
    elif isinstance(value, tuple) and len(line) > max(_LINE, 20 * len(value)) and isinstance(value[0], dict | tuple):
        parts = [inner + _lay_out(each, inner) for each in value]
    else:
        return line
    return line[:1] + b"\n" + b",\n".join(parts) + b"\n" + margin + line[-1:]


def save(model: Model, path: str | PathLike[str]) -> None:
    write_atomically(Path(path), dumps(model))


def load(path: str | PathLike[str]) -> Model:
    content = Path(path).read_bytes().removeprefix(b"\xef\xbb\xbf")  # the mark that Windows editors add
    try:
        number = msgspec.json.decode(content, type=_Preamble).format
        if number == FORMAT:
            model = msgspec.json.decode(content, type=Model)
            validate(model)
            return model
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is damaged, or is no dnm2hw model: {plain(str(error))}") from error
    remedy = "; it needs a newer release" if number > FORMAT else ""
    raise UserError(f"{path} has format {number}, but this dnm2hw reads models of format {FORMAT}{remedy}")
