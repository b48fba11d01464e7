"""Filling in the files of hdl_templates."""

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("dnm2hw.hdl_templates", "."),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)


def render(template: str, **values: object) -> str:
    """`template` is the file's name without .jinja."""
    return _TEMPLATES.get_template(f"{template}.jinja").render(values)
