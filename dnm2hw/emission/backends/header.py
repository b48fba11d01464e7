"""The comment at the top of the design's file. It is the same in every language, but for the lines to copy."""

import re
from collections.abc import Mapping

from dnm2hw import text
from dnm2hw.emission.design import Design, meanings, output_meanings, threshold_meaning
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.emission.templates import render


def header_of(
    design: Design, mark: str, *, unit: str, standard: str, usage: str, renamed: Mapping[str, str] | None = None
) -> str:
    """Lines that start with `mark`. `unit` is the language's word for a module, and `renamed` has its port names.

    Tools obey a comment that starts with a word such as "synthesis", so no line starts with a name of the user's.
    """
    manifest, front_end = manifest_of(design), design.model.front_end
    lines = render(
        "header",
        manifest=manifest,
        unit=unit,
        standard=standard,
        usage=usage.rstrip("\n"),
        named=lambda port: (renamed or {}).get(port, port),
        packed=design.interface.packed,
        header=design.interface.header(design.netlist, manifest.latency, [port.port for port in manifest.inputs]),
        meanings=[_comment(meaning) for meaning in meanings(design.model, design.outside)],
        features=[_comment(text.name(feature.name)) for feature in front_end.features] if front_end else [],
        outputs=[_comment(meaning) for meaning in output_meanings(design.model)],
        threshold=_comment(threshold_meaning(design.model)) if manifest.threshold else None,
        fenced=bool(design.model.head.fences),
        rules=[_comment(line) for line in design.model.rule_lines()],
        form=design.model.form,
    ).splitlines()
    return "\n".join(f"{mark} {line}" if line else mark for line in lines)


def _comment(words: str) -> str:
    """ASCII that no tool can take for the end of a comment, or for a directive."""
    plain = words.encode("ascii", "backslashreplace").decode()
    return re.sub(r"(?<=[*(])[*/]|(?<=/)\*|`|\\$", lambda match: f"\\x{ord(match[0]):02x}", plain)
