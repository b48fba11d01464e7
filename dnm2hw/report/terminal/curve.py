"""What `curve` prints."""

from dnm2hw.model import Model
from dnm2hw.report.curve import chosen_point, luts_text, rising_at
from dnm2hw.report.heads import head_view
from dnm2hw.text import aligned


def curve_text(model: Model) -> str:
    """The curve of quality against LUTs as a table, or nothing if the model has none."""
    if not model.curve:
        return ""
    chosen, measure = chosen_point(model), head_view(model).measure
    has_somas = model.classes and all(point.model.form == "rules" for point in model.curve)
    rows = [("point", "LUTs", measure.title, "soma" if has_somas else "form", "dendrites", "")]
    for number, point in enumerate(model.curve, 1):
        body = point.model.soma
        dendrites = str(body.size.get("dendrites", ""))
        mark = "<- this model" if point is chosen else ""
        rows.append(
            (
                str(number),
                luts_text(point),
                measure.text(point.validation),
                "LUT network" if point.model.form == "luts" else body.kind if model.classes else "sum",
                dendrites,
                mark,
            )
        )
    lines = ["What LUTs buy, on training rows held out for validation", aligned(rows, ">>><><")]
    if not all(point.counted for point in model.curve):
        lines.append("  ~ marks an estimate, not a count by synthesis")
    if largest := rising_at(model):
        lines.append(f"  The largest size tried, up to {largest:,} LUTs, was chosen. --max-luts can allow more")
    return "\n".join(lines)
