"""The fixed-point numbers in which a regression is learned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import LutNetwork, Model, Regression, Vote

_SPREAD_BITS = 10  # the target's standard deviation is at least so many bits of steps
_MOST_BITS = 50  # of any target, so that every sum is exact in a float64
_BIAS_BITS = 2  # by which the bias is finer than the lightest ballot; more would gain nothing that shows


@dataclass(frozen=True)
class Scale:
    """Training counts a target in steps from an offset, whatever its own units are."""

    step: float  # a power of two
    offset: int  # in steps. It is a round number near the mean, so that adding it takes next to no logic

    @classmethod
    def of(cls, targets: np.ndarray, weights: np.ndarray) -> Scale:
        """The scale that suits these `targets`."""
        top = math.frexp(np.abs(targets).max())[1]
        shrunk = np.ldexp(targets, -top)  # so that no square overflows
        mean = np.average(shrunk, weights=weights)
        deviation = math.sqrt(np.average((shrunk - mean) ** 2, weights=weights))
        place = max(math.frexp(deviation)[1] - 1 - _SPREAD_BITS if deviation else -_MOST_BITS, -_MOST_BITS)
        place = max(place, -1000 - top)  # the step must not underflow
        return cls(math.ldexp(1, place + top), round(math.ldexp(mean, -place - _SPREAD_BITS)) << _SPREAD_BITS)

    def steps(self, targets: np.ndarray) -> np.ndarray:
        """The `targets` as training counts them."""
        return targets / self.step - self.offset

    def restored(self, body: Vote | LutNetwork) -> tuple[Vote | LutNetwork, Regression]:
        """A trained body with the offset put back, in the coarsest steps that it allows."""
        assert body.tally
        weights, bias = body.tally.weights_for(0), body.biases[0] + self.offset
        unit = math.gcd(1 << _MOST_BITS, *weights or [bias])
        if weights:
            finer = max(1, unit >> _BIAS_BITS)
            bias = (bias + finer // 2) // finer * finer
            unit = math.gcd(unit, bias)
        task = Regression(self.step * unit if bias or weights else 1.0)
        return _reweighted(body, [weight // unit for weight in weights], bias // unit), task


def on_port_of(kept: Model, body: Vote | LutNetwork, task: Regression) -> tuple[Vote | LutNetwork, Regression]:
    """A regression whose output reads as that of the regression `kept`. Weights are rounded to the step of that."""
    assert body.tally and isinstance(kept.task, Regression)
    ratio = task.step / kept.task.step
    exact = np.array(body.tally.weights_for(0)) * ratio
    weights = np.sign(exact) * np.floor(np.abs(exact) + 0.5)
    bias = body.biases[0] * ratio + (exact - weights).sum() / 2  # as if each ballot were cast on half of the rows
    (port,) = kept.head.outputs(kept.soma)
    return _reweighted(body, [*map(int, weights)], round(bias)), Regression(kept.task.step, port.width, port.signed)


def _reweighted(body: Vote | LutNetwork, weights: Sequence[int], bias: int) -> Vote | LutNetwork:
    """A ballot whose new weight is 0 goes."""
    if isinstance(body, Vote):
        ballots = (replace(ballot, weights=(weight,)) for ballot, weight in zip(body.branches, weights, strict=True))
        return Vote(tuple(compress(ballots, weights)), (bias,))
    outputs = tuple(compress(body.outputs, weights))
    body = replace(body, outputs=outputs, weights=tuple((weight,) for weight in weights if weight), biases=(bias,))
    return body if all(weights) else body.simplified()
