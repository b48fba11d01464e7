"""The model as one C99 header. It is written from the model, and shares nothing with the gates."""

from dnm2hw.emission.backends.c.header import header_of
from dnm2hw.emission.design import Design


def files(design: Design) -> dict[str, bytes]:
    """One file, named after the module."""
    return {f"{design.options.name}.h": header_of(design).encode()}
