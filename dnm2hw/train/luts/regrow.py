"""The main move: take inputs from a LUT, choose others on a sample of the rows, and fit its table on all of them."""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import copy, find, pick
from dnm2hw.train.luts import chances
from dnm2hw.train.luts.draft import LutDraft
from dnm2hw.train.luts.fit import best_table, drop_idle_inputs, luts_of, sum_cells
from dnm2hw.train.luts.gains import GainList, Gathered
from dnm2hw.train.luts.network import LOW, LutArrays, remove_pin
from dnm2hw.train.luts.problem import Limits, LutProblem
from dnm2hw.train.luts.scan import BARRED, best_input, charge, group_draws, sampled_worth
from dnm2hw.train.luts.simulation import Simulation
from dnm2hw.train.luts.wiring import Wiring, connect, connect_all

# Both are in units of the sample's own noise, the root of its size.
_SPREAD = 0.2  # the most by which chance changes an input's score
_DOUBT = 0.4  # by how much a draft may lose on the sample and still be fitted


@kernel
def regrow(
    problem: LutProblem,
    network: LutArrays,
    wiring: Wiring,
    simulation: Simulation,
    gains: GainList,
    gathered: Gathered,
    draft: LutDraft,
    site: int,
    worth: float,
    idle_gain: float,
    limits: Limits,
    price: float,
    slack: float,
    rng: np.random.Generator,
) -> tuple[bool, float]:
    """Try another LUT at `site`, where the present one earns `worth`. The other may be worse by up to `slack`.

    A constant would earn `idle_gain` more than the rows' gains show.
    Return whether the LUT changed, and what it now earns.
    """
    sources, old = problem.sources, network.inputs[site, : network.sizes[site]]
    adders = idle_gain / price  # what a LUT forgoes by not being constant counts as a cost, as its adders do
    for tap in network.taps:
        adders += limits.ballot_luts * (tap == site)
    old_luts = luts_of(len(old), adders) - connect_all(sources, network, wiring, old, np.int64(-1))

    copy(network.inputs[site], draft.inputs)
    size, promising = len(old), True
    if gathered.sampled and (size <= 1 or rng.random() >= chances.REFIT_ONLY):
        size, dropped = _ruin(network, draft, size, limits.pins, rng)
        highest = limits.depth - wiring.heights[site]
        size, upstream = _grow(
            problem,
            network,
            wiring,
            simulation,
            gains,
            gathered,
            draft,
            size,
            dropped,
            limits.pins,
            highest,
            price,
            rng,
        )
        hope = sampled_worth(gathered, draft, size)
        group_draws(simulation, gains, gathered, draft, old, np.int64(0))
        hope -= sampled_worth(gathered, draft, len(old))
        hope += _DOUBT * np.sqrt(len(gains.sampled)) * gathered.unit
        promising = hope + slack > price * (upstream + luts_of(size, adders) - old_luts)

    changed = False
    if promising:
        sum_cells(simulation, gains, gathered, draft, size)
        size, new_worth, new_luts = drop_idle_inputs(sources, network, wiring, draft, size, adders, price)
        if new_worth - price * new_luts + slack > worth - price * old_luts:
            changed, worth = _install(network, draft, size, site), new_worth
    connect_all(sources, network, wiring, network.inputs[site, : network.sizes[site]], np.int64(1))
    return changed, worth


@kernel
def _ruin(network: LutArrays, draft: LutDraft, size: int, pins: int, rng: np.random.Generator) -> tuple[int, int]:
    """Drop some of the draft's inputs. Return how many it then has, and the last that went, or LOW."""
    inputs, dropped = draft.inputs, LOW
    if size < pins and rng.random() < (chances.KEEP_WIRE if size == 1 else chances.KEEP_INPUTS):
        return size, dropped
    count = 1 if rng.random() < chances.DROP_ONE else (2, 3, pins)[pick(rng, 3)]
    for _ in range(min(count, size)):
        pin = pick(rng, size)
        dropped = inputs[pin]
        remove_pin(inputs, size, pin)
        size -= 1
    if dropped >= network.first and rng.random() < chances.ABSORB:
        for signal in network.inputs[dropped, : network.sizes[dropped]]:
            if size < pins and find(inputs, signal, 0) < 0:
                inputs[size] = signal
                size += 1
    return size, dropped


@kernel
def _grow(
    problem: LutProblem,
    network: LutArrays,
    wiring: Wiring,
    simulation: Simulation,
    gains: GainList,
    gathered: Gathered,
    draft: LutDraft,
    size: int,
    dropped: int,
    pins: int,
    highest: int,
    price: float,
    rng: np.random.Generator,
) -> tuple[int, float]:
    """Fill the draft's free pins, but not with the input that was `dropped`. Return its size and its inputs' LUTs.

    The draws are left grouped by its inputs.
    """
    sources = problem.sources
    upstream = connect_all(sources, network, wiring, draft.inputs[:size], np.int64(1))
    spread = _SPREAD * np.sqrt(len(gains.sampled)) * rng.random()
    group_draws(simulation, gains, gathered, draft, draft.inputs[:size], np.int64(0))
    while size < pins:
        charge(sources, network, wiring, simulation, draft, size, highest)
        draft.charges[dropped] = BARRED
        last = size == pins - 1
        asked = price if last else price / 2  # impurity shows only a part of what an input will earn
        noise = problem.noise[pick(rng, len(problem.labels)) :]
        signal = best_input(simulation, gains, gathered, draft, size, last, asked, noise, spread)
        if signal == LOW:
            break
        draft.inputs[size] = signal
        upstream += connect(sources, network, wiring, signal, np.int64(1))
        group_draws(simulation, gains, gathered, draft, draft.inputs[: size + 1], size)
        size += 1
    connect_all(sources, network, wiring, draft.inputs[:size], np.int64(-1))
    return size, upstream


@kernel
def _install(network: LutArrays, draft: LutDraft, size: int, site: int) -> bool:
    """Put the draft in place of a LUT. Return whether the two differ."""
    table = best_table(draft.sums, size)
    differs = table != network.tables[site]
    for pin in range(len(draft.inputs)):
        differs |= draft.inputs[pin] != network.inputs[site, pin]
    copy(draft.inputs, network.inputs[site])
    network.sizes[site], network.tables[site] = size, table
    return differs
