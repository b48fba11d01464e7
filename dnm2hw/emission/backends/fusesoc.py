"""The core file by which FuseSoC finds the design."""

from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.emission.templates import render


def files(design: Design) -> dict[str, bytes]:
    """One file, named after the module."""
    manifest = manifest_of(design)
    return {f"{manifest.top}.core": render("fusesoc.core", manifest=manifest).encode()}
