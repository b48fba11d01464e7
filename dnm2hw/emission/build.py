"""A build folder as it lies on disk."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from dnm2hw.emission.folder import MANIFEST, MODEL, Folder
from dnm2hw.emission.manifest import Manifest, parse_manifest, ports_of, to_json
from dnm2hw.emission.results import Synthesis, Verification
from dnm2hw.errors import UserError
from dnm2hw.fabrics import FABRICS
from dnm2hw.model import Model, dumps, load, published
from dnm2hw.netlist import Netlist, lower
from dnm2hw.netlist.ports import widened

VERIFICATION, SYNTHESIS, PAGE = "verification.json", "synthesis.json", "report.html"


@dataclass(frozen=True)
class Build:
    """What `emit` wrote into `folder`: the manifest, the model as far as the circuit uses it, and the HDL."""

    folder: Path
    manifest: Manifest
    model: Model
    verilog: bytes
    vhdl: bytes | None = None

    @cached_property
    def digest(self) -> str:
        """It changes with the Verilog, the model, the manifest or any VHDL, and so ties a result to them."""
        contents = self.verilog + dumps(self.model) + to_json(self.manifest) + (self.vhdl or b"")
        return hashlib.sha256(contents).hexdigest()

    @cached_property
    def c_header(self) -> bytes | None:
        """As it lies on disk, if the manifest names one and it is there."""
        name = self.manifest.c_header
        return (self.folder / name).read_bytes() if name and (self.folder / name).exists() else None

    @property
    def c_digest(self) -> str:
        """It ties a verification to the C header."""
        return hashlib.sha256(self.c_header or b"").hexdigest()

    @cached_property
    def outside(self) -> Model:
        """The model as the ports show it."""
        return widened(self.model, self.manifest.saturate)

    @cached_property
    def netlist(self) -> Netlist:
        """The model as gates, with the manifest's ports."""
        manifest = self.manifest
        scores, threshold_port = bool(manifest.scores), bool(manifest.threshold)
        return lower(self.model, scores=scores, saturate=manifest.saturate, threshold_port=threshold_port)

    @property
    def core(self) -> Build:
        """The same files, with the manifest of the module that holds the logic."""
        return replace(self, manifest=self.manifest.core)

    @property
    def verification(self) -> Verification | None:
        """None if there is none, or if a file has changed since."""
        result = self._result(VERIFICATION, Verification)
        unchecked = result and result.passed and self.manifest.wiring.checked and not result.checked
        outdated = result and result.c and result.c.digest != self.c_digest
        return None if unchecked or outdated else result

    @property
    def synthesis(self) -> Synthesis | None:
        """None if there is none, or if a file has changed since."""
        return self._result(SYNTHESIS, Synthesis)

    @property
    def bitstream(self) -> Path:
        """Where a board's bitstream goes."""
        placer = FABRICS[self.manifest.target].placer
        return self.folder / f"{self.manifest.top}{placer.suffix if placer else '.bin'}"

    def _result[Result: (Verification, Synthesis)](self, name: str, kind: type[Result]) -> Result | None:
        try:
            result = msgspec.json.decode((self.folder / name).read_bytes(), type=kind)
        except FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError:
            return None
        return result if result.digest == self.digest else None


def read_build(folder: Path) -> Build:
    """The build in `folder`, if its manifest and its model agree."""
    _require_manifest(folder)
    manifest = parse_manifest((folder / MANIFEST).read_bytes(), str(folder / MANIFEST))
    vhdl = (folder / manifest.vhdl.file).read_bytes() if manifest.vhdl else None
    build = Build(folder, manifest, published(load(folder / MODEL)), (folder / manifest.verilog).read_bytes(), vhdl)
    ports = ports_of(build.outside, scores=bool(manifest.scores), threshold_port=bool(manifest.threshold))
    if any(getattr(manifest, name) != value for name, value in msgspec.structs.asdict(ports).items()):
        raise UserError(f"{folder / MANIFEST} does not describe the ports of {folder / MODEL}; run `dnm2hw emit` again")
    return build


@contextmanager
def working_on(path: Path) -> Iterator[tuple[Build, Folder]]:
    """The build, with its folder locked and cleared of whatever came from other files than these."""
    _require_manifest(path)
    with Folder.locked(path) as folder:
        build = read_build(path)
        if (path / VERIFICATION).exists() and not build.verification:
            folder.discard([VERIFICATION, PAGE])
        if (path / SYNTHESIS).exists() and not build.synthesis:
            folder.discard([SYNTHESIS, build.bitstream.name, PAGE])
        yield build, folder


def _require_manifest(folder: Path) -> None:
    if not (folder / MANIFEST).is_file():
        raise UserError(f"{folder} holds no finished build, since it has no {MANIFEST}; run `dnm2hw emit` first")
