"""Filling in the files of hdl_templates."""

from functools import cache
from importlib.resources import files

import jinja2


def render(template: str, **values: object) -> str:
    """`template` is the file's name without .jinja."""
    return _load(template).render(values)


@cache
def _load(template: str) -> jinja2.Template:
    source = (files("dnm2hw.hdl_templates") / f"{template}.jinja").read_text(encoding="utf-8")
    return jinja2.Template(
        source, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
