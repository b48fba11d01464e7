"""What a user asks of `verify`, checked before any work starts."""

from dataclasses import dataclass

from dnm2hw.emission.results import Engine
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.verification.simulate import missing_icarus


@dataclass(frozen=True, kw_only=True)
class Checks:
    """The keywords of `dnm2hw.verify`."""

    engine: str | None = None
    proof_seconds: float = 60
    require_proof: bool = False
    gate_level: bool = False

    def __post_init__(self) -> None:
        if self.engine not in (None, "icarus", "yosys"):
            raise UserError(f"the engine is icarus or yosys, not {self.engine!r}")
        if not self.proof_seconds >= 0:
            raise UserError(f"the proof's time cannot be {self.proof_seconds}")
        if (self.engine == "icarus" or self.gate_level) and (missing := missing_icarus()):
            raise UserError(missing)

    def choose_engine(self) -> Engine:
        """The option, or else Icarus if it can run."""
        if self.engine is None and (missing := missing_icarus()):
            log.info("The vectors run through Yosys, since %s", missing)
            return "yosys"
        return "yosys" if self.engine == "yosys" else "icarus"
