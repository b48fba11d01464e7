"""The LUT search as the stages use it: from a model's network to a better one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import LutNetwork
from dnm2hw.train.luts.convert import to_arrays, to_body
from dnm2hw.train.luts.offer import Offer
from dnm2hw.train.luts.problem import Limits, LutProblem
from dnm2hw.train.luts.search import LutCandidate, anneal
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.softmax import Softmax

HEATS = 2, 3, 4  # each is shallower than the last, and takes more LUTs


class Aim(NamedTuple):
    """What a network may take. The head is what follows it: a vote's argmax, or the guard on a label's bits."""

    luts: float  # of the whole circuit
    head_luts: float  # of those, all but the network and a price for each ballot
    heat: int  # how many classes meet at once in the argmax
    depth: int  # of the network alone
    softmax: Softmax  # for a vote
    ballots: int | None = None  # the most that it may have, where their adders would be too deep


class Learned(NamedTuple):
    """A network, and how the search that found it ended."""

    body: LutNetwork
    loss: float = 1.0
    luts: float = 0.0  # estimated, with the head
    price: float | None = None


@dataclass(frozen=True)
class LutLearner:
    """Searches of one problem."""

    problem: LutProblem
    offer: Offer
    ballot_luts: float  # what a vote's adders take for each ballot
    stop: np.ndarray  # uint8 (1,): ends the searches early once it is set

    def improve(self, start: Learned, aim: Aim, schedule: Schedule, rng: np.random.Generator) -> Learned:
        """The best network within the `aim` that annealing finds from `start`."""
        vote = bool(start.body.tally)
        luts = max(0.5, aim.luts - aim.head_luts)
        begin = LutCandidate(to_arrays(start.body, self.offer, luts, aim.depth, aim.ballots), price=start.price)
        limits = Limits(self.offer.pins, aim.depth, self.ballot_luts * vote)
        best = anneal(self.problem, begin, limits, aim.softmax, schedule._replace(luts=float(luts)), rng, self.stop)
        body = replace(to_body(best.network, self.offer, vote=vote), heat=aim.heat)
        return Learned(body, best.loss, best.luts + aim.head_luts, best.price)
