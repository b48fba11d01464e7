"""What the terminal, the page and the figures all say of the curve of quality against LUTs."""

from typing import NamedTuple

from dnm2hw.model import CurvePoint, Model
from dnm2hw.text import percent


class Measure(NamedTuple):
    """What a score measures."""

    name: str  # for `--json`
    title: str  # for people
    is_share: bool = True

    def text(self, score: float | None) -> str:
        """A `score` in this measure."""
        return percent(score) if self.is_share or score is None else f"{score:z.4f}"


def chosen_point(model: Model) -> CurvePoint | None:
    """The point of its curve that `model` is, if any."""
    alike = [point for point in model.curve if point.model.soma == model.soma]
    # A saved curve may list the circuit twice, and then the record of training tells which.
    return max(alike, key=lambda point: point.model.training == model.training, default=None)


def rising_at(model: Model) -> int | None:
    """The largest size that training tried, in LUTs, if that was also the best."""
    size = model.training.settings.get("rising_at") if model.training else None
    return size if isinstance(size, int) else None


def luts_text(point: CurvePoint) -> str:
    """The size of a point, with ~ before an estimate."""
    return f"{'' if point.counted else '~'}{point.luts:,}"
