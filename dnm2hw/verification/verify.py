"""Holding the emitted file, as it lies on disk, to the software model: first on vectors, then by proof."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from dnm2hw.emission.build import PAGE, VERIFICATION, working_on
from dnm2hw.emission.manifest import to_json
from dnm2hw.emission.results import Verification
from dnm2hw.model import Model, Values
from dnm2hw.netlist.overflow import Overflow
from dnm2hw.stopping import stopping_cleanly
from dnm2hw.verification import ghdl
from dnm2hw.verification.checks import Checks
from dnm2hw.verification.export import export_vectors
from dnm2hw.verification.mismatch import Vectors
from dnm2hw.verification.verifier import Verifier
from dnm2hw.verification.window_verifier import WindowVerifier

# Given the model, the values of its inputs in the user's rows, and the number of those rows.
RowReader = Callable[[Model], tuple[Values, int]]


def verify(path: Path, checks: Checks, read_rows: RowReader | None = None, export: Path | None = None) -> Verification:
    """The result, passed or not, is also left in the folder, without any row of the user's.

    A run that is broken off leaves the earlier result, which may be the failure that keeps `flash` from a board.
    `export` names a file for the user's rows, as vectors.
    """
    with stopping_cleanly(), working_on(path) as (build, folder):
        if build.manifest.vhdl:
            ghdl.require_ghdl()
        rows = read_rows(build.model) if read_rows else None
        verifier = (WindowVerifier if build.manifest.window else Verifier)(build, checks)
        data = Vectors.of_values(build, *rows) if rows else None
        if data and export:
            export_vectors(build.manifest, data, export)
        result = verifier.run(data)
        if rows:
            result = replace(result, beyond_ports=Overflow(build.outside).add(rows[0]).counts.total())
        if not result.passed:
            folder.discard([PAGE])  # it would tell of an earlier success
        private = result.mismatch and result.mismatch.source == "data"
        folder.add(VERIFICATION, to_json(replace(result, mismatch=None) if private else result))
    return result
