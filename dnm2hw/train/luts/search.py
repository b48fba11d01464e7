"""The search: annealed moves, under a price for LUTs that steers the network to a target size."""

from dataclasses import dataclass

import numpy as np

from dnm2hw.jit import compiled, kernel
from dnm2hw.train.bits import copy
from dnm2hw.train.luts import chances
from dnm2hw.train.luts.ballots import reweigh, reweigh_term
from dnm2hw.train.luts.draft import LutDraft, new_draft
from dnm2hw.train.luts.gains import GainList, gather, new_gains
from dnm2hw.train.luts.label_head import label_gains, label_loss
from dnm2hw.train.luts.network import FREE, LOW, LutArrays, fold_all
from dnm2hw.train.luts.problem import Limits, LutProblem
from dnm2hw.train.luts.regrow import regrow
from dnm2hw.train.luts.simulation import (
    Simulation,
    adopt_flipped,
    find_changed,
    flip,
    move_window,
    new_simulation,
    simulate,
)
from dnm2hw.train.luts.sites import build_comparators, choose_site
from dnm2hw.train.luts.sum_head import Sums, add_tap, follow_sums, new_sums, sum_gains
from dnm2hw.train.luts.vote_head import Votes, count_votes, follow_change, new_votes, vote_gains, vote_loss
from dnm2hw.train.luts.wiring import Wiring, new_wiring, trace
from dnm2hw.train.schedule import Schedule, steer, temperature, tolerance
from dnm2hw.train.softmax import Softmax
from dnm2hw.train.squared_error import squared_error

_TRIES = 3  # new LUTs that one visit tries, since the gains stay true while only that LUT changes
_STALE = 48  # visits after which the rows that propose inputs are copied afresh
_CHECK = 32  # visits after which the loss is worked out, and the network is remembered if it is the best
_NONE_YET = 1e30


@dataclass(frozen=True)
class LutCandidate:
    """A network that a search starts from or ends with."""

    network: LutArrays
    loss: float = 1.0
    luts: float = 0.0  # with an estimate for each ballot's adders, but without the rest of the head
    price: float | None = None  # of a LUT, in loss, at which the network keeps its size


def anneal(
    problem: LutProblem,
    begin: LutCandidate,
    limits: Limits,
    softmax: Softmax,
    schedule: Schedule,
    rng: np.random.Generator,
    stop: np.ndarray,
) -> LutCandidate:
    """The best network met within the target. Setting `stop[0]` ends the search early."""
    network, best = (LutArrays(begin.network.first, *map(np.copy, begin.network[1:])) for _ in range(2))
    best.taps[:] = LOW
    rows = len(problem.labels)
    # In a larger network each LUT matters on fewer rows, and has more signals to tell apart.
    simulation = new_simulation(problem, network, window=512 * (56 + int(schedule.luts) // 10))
    gains = new_gains(simulation, sample=min(900 + int(1.5 * schedule.luts), 2500))
    votes = new_votes(problem, network, softmax, rows if limits.ballot_luts and problem.classes else 0)
    draft = new_draft(network, rows, len(gains.sampled))
    tools = new_wiring(problem.sources, network), simulation, votes, new_sums(problem), gains, draft
    price = begin.price or 0.03 / schedule.luts
    return LutCandidate(best, *_search(problem, network, best, *tools, limits, schedule, price, rng, stop))


@kernel
def _tidy(problem: LutProblem, network: LutArrays, wiring: Wiring, limits: Limits) -> float:
    """Take out the LUTs that do nothing, and return the size."""
    fold_all(network)
    luts = trace(problem.sources, network, wiring)
    for tap in network.taps:
        luts += limits.ballot_luts * (tap != LOW)
    return luts


@kernel
def _visit(
    problem: LutProblem,
    network: LutArrays,
    wiring: Wiring,
    simulation: Simulation,
    votes: Votes,
    sums: Sums,
    gains: GainList,
    draft: LutDraft,
    limits: Limits,
    price: float,
    heat: float,
    rng: np.random.Generator,
) -> bool:
    """Work on one LUT. Return whether the network needs tidying."""
    vote, regression = limits.ballot_luts > 0, not problem.classes
    if vote and rng.random() < chances.REWEIGH:
        if regression:
            reweigh_term(problem, network, simulation, sums, tolerance(heat, rng), rng)
        else:
            reweigh(problem, network, simulation, votes, tolerance(heat, rng), rng)
    site = choose_site(problem, network, wiring, simulation, votes, sums, limits, rng)
    if site == FREE:
        return False
    flip(network, wiring, simulation, site)
    stakes, idle_gain = problem.weights, 0.0
    if regression:
        stakes, idle_gain = sums.stakes, sum_gains(problem, network, simulation, sums, gains, site, rng)
    elif vote:
        stakes = votes.stakes
        vote_gains(problem, network, simulation, votes, gains, site, rng)
    else:
        label_gains(problem, network, simulation, gains, site)
    gathered = gather(simulation, gains, stakes, site, rng)
    changed, worth = False, gathered.worth
    for _ in range(_TRIES):
        taken, worth = regrow(
            problem,
            network,
            wiring,
            simulation,
            gains,
            gathered,
            draft,
            site,
            worth,
            idle_gain,
            limits,
            price,
            tolerance(heat, rng),
            rng,
        )
        changed |= taken
    if changed:
        find_changed(network, simulation, site)
        if regression:
            follow_sums(problem, network, simulation, sums)
        elif vote:
            follow_change(problem, network, simulation, votes)
        adopt_flipped(network, simulation)
        build_comparators(problem.sources, network, simulation, site)
    return changed or network.sizes[site] <= 1


@kernel
def _remember(network: LutArrays, best: LutArrays) -> None:
    for lut in range(network.first, len(network.sizes)):
        copy(network.inputs[lut], best.inputs[lut])
    copy(network.sizes, best.sizes)
    copy(network.tables, best.tables)
    copy(network.taps, best.taps)
    copy(network.inverted, best.inverted)
    copy(network.labels, best.labels)
    copy(network.weights, best.weights)
    copy(network.biases, best.biases)


@compiled(fastmath=True, error_model="numpy", _nrt=False)
def _search(
    problem: LutProblem,
    network: LutArrays,
    best: LutArrays,
    wiring: Wiring,
    simulation: Simulation,
    votes: Votes,
    sums: Sums,
    gains: GainList,
    draft: LutDraft,
    limits: Limits,
    schedule: Schedule,
    price: float,
    rng: np.random.Generator,
    stop: np.ndarray,
) -> tuple[float, float, float]:
    """Fill `best`, and return its loss, its size and the last price."""
    vote, regression = limits.ballot_luts > 0, not problem.classes
    size = _tidy(problem, network, wiring, limits)
    for place in range(wiring.in_use[0] - 1, -1, -1):
        simulate(network, simulation, wiring.order[place])
    if regression:
        for tap in range(len(network.taps)):
            add_tap(network, simulation, sums, tap, network.weights[tap])
    elif vote:
        count_votes(problem, network, simulation, votes)
    step, least_energy, best_loss, best_luts = 0, _NONE_YET, 1.0, 0.0
    pace = min(0.15, 60 / schedule.steps)
    # A start that is too large gets more steps, in which to shrink.
    while step <= schedule.steps * (1 if least_energy < _NONE_YET else 50) and not stop[0]:
        if step % _STALE == 0:
            move_window(simulation)
        if step % _CHECK == 0 or (least_energy == _NONE_YET and size <= schedule.luts):
            if regression:
                loss = squared_error(sums.residuals, problem.weights, network.biases)
            else:
                loss = vote_loss(problem, votes) if vote else label_loss(problem, network, simulation, gains)
            if size <= schedule.luts and loss + schedule.least_price * size < least_energy:
                least_energy, best_loss, best_luts = loss + schedule.least_price * size, loss, size
                _remember(network, best)
        price, asked = steer(schedule, size + 0.3, price, pace)  # sizes are whole, and the target itself must be met
        heat = asked * temperature(schedule, step)
        if _visit(problem, network, wiring, simulation, votes, sums, gains, draft, limits, asked, heat, rng):
            size = _tidy(problem, network, wiring, limits)
        step += 1
    return best_loss, best_luts, price
