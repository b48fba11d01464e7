"""What training has found so far. It is usable at any moment, so that an interruption loses little."""

from dataclasses import dataclass, field, replace
from math import ceil

from dnm2hw.model.model import AnyBody


@dataclass(frozen=True)
class Point:
    """A circuit with its size, and its score on held-out rows if there are any."""

    soma: AnyBody
    luts: float = 0
    counted: bool = False  # by synthesis; otherwise `luts` is an estimate
    validation: float | None = None
    origin: Point | None = None  # for a LUT network, the rules of the same training


@dataclass
class Outcome:
    """The circuit that training would give now, and those of other sizes."""

    best: Point
    others: list[Point] = field(default_factory=list)
    rising_at: float | None = None  # the largest size tried, if that was the best

    def improve(self, soma: AnyBody, luts: float, *, counted: bool = False) -> None:
        """With a circuit of the same route and size, whose validation therefore stands."""
        self.best = Point(soma, luts, counted, self.best.validation)

    def replace_rules(self, network: Point) -> None:
        """With a LUT network. The rules stay on the curve, and as its origin."""
        self.others.append(self.best)
        self.best = replace(network, origin=self.best)

    def curve(self) -> list[Point]:
        """By size: `best`, and each other circuit that validates better than all smaller ones. None comes twice."""
        best, curve = self.best, []
        listed = [best.soma.simplified()]
        reached = -1.0
        for point in sorted([best, *self.others], key=lambda point: (ceil(point.luts), -(point.validation or 0))):
            if point is best or ((point.validation or 0) > reached and point.soma.simplified() not in listed):
                curve.append(point)
                listed.append(point.soma.simplified())
                reached = max(reached, point.validation or 0)
        return curve
