"""What the terminal, the page and the figures all say of the accuracy-versus-LUT curve."""

from dnm2hw.model import CurvePoint, Model
from dnm2hw.text import name


def chosen_point(model: Model) -> CurvePoint | None:
    """The point of its curve that `model` is, if any."""
    alike = [point for point in model.curve if point.model.soma == model.soma]
    # A saved curve may list the circuit twice, and then the record of training tells which.
    return max(alike, key=lambda point: point.model.training == model.training, default=None)


def rising_at(model: Model) -> int | None:
    """The largest size that training tried, in LUTs, if that was also the best."""
    size = model.training.settings.get("rising_at") if model.training else None
    return size if isinstance(size, int) else None


def measure_name(model: Model) -> str:
    """What the `validation` of the curve's points measures."""
    settings = model.training.settings if model.training else {}
    metric = str(settings.get("measure") or settings.get("metric", "accuracy"))
    return "F1" if metric == "f1" else name(metric.replace("-", " "))


def luts_text(point: CurvePoint) -> str:
    """The size of a point, with ~ before an estimate."""
    return f"{'' if point.counted else '~'}{point.luts:,}"
