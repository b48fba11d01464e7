"""Counting the values that no port can carry."""

from collections import Counter
from typing import Self

from dnm2hw.model import Model, NumberInput, Values
from dnm2hw.model.wording import range_text
from dnm2hw.netlist.ports import comb_widths, widened
from dnm2hw.progress import log
from dnm2hw.text import name

_MOST_NAMED = 6


class Overflow:
    """The model answers such a value as it does the end of the range. The gates agree only if it is clamped."""

    def __init__(self, model: Model) -> None:
        """The ports are those that `emit` gives `model` by default."""
        inputs = widened(model, comb_widths(model, None)).inputs
        self._formats = {port.column: port.format for port in inputs if isinstance(port, NumberInput)}
        self.counts: Counter[str] = Counter()

    def add(self, values: Values) -> Self:
        """Count those of `values` that lie beyond their ports."""
        for column, format in self._formats.items():
            if count := format.count_beyond(values[column]):
                self.counts[column] += count
        return self

    def report(self, rows: str = "the rows") -> None:
        """Warn of what was counted, if anything. `rows` says where it came from."""
        if not self.counts:
            return
        named = [
            f"{count:,} in {name(column)} ({range_text(self._formats[column])})"
            for column, count in self.counts.most_common(_MOST_NAMED)
        ]
        log.warning(
            "%s value(s) of %s lie beyond a port's range: %s. Clamp such values, as the Verilog's header shows",
            f"{self.counts.total():,}",
            rows,
            ", ".join(named) + (" and more" if len(self.counts) > _MOST_NAMED else ""),
        )
