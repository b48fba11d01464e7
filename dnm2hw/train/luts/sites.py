"""Where a visit works, and the moves that make room for a new LUT. Each returns that LUT, or FREE if it cannot."""

import numpy as np

from dnm2hw.jit import kernel
from dnm2hw.train.bits import copy, pick
from dnm2hw.train.luts import chances
from dnm2hw.train.luts.ballots import open_ballot
from dnm2hw.train.luts.network import BUFFER, FREE, LOW, LutArrays, free_lut
from dnm2hw.train.luts.problem import PREVIOUS, Limits, LutProblem, Sources
from dnm2hw.train.luts.simulation import Simulation, simulate
from dnm2hw.train.luts.sum_head import Sums
from dnm2hw.train.luts.vote_head import Votes
from dnm2hw.train.luts.wiring import Wiring, has_room, trace


@kernel
def choose_site(
    problem: LutProblem,
    network: LutArrays,
    wiring: Wiring,
    simulation: Simulation,
    votes: Votes,
    sums: Sums,
    limits: Limits,
    rng: np.random.Generator,
) -> int:
    """A LUT to work on, or FREE. It may be a new one, which so far changes no answer."""
    count, vote = wiring.in_use[0], limits.ballot_luts > 0
    lut = wiring.order[pick(rng, count)] if count else FREE
    if not has_room(network, wiring):
        return lut
    move, new = rng.random(), FREE
    if not count or move < (chances.OPEN_BALLOT if vote else chances.INSERT_AT_LABEL):
        new = _insert_at_tap(problem, network, wiring, simulation, votes, sums, limits, rng)
    elif move > 1 - chances.INSERT_AFTER:
        new = _insert_after(network, wiring, simulation, lut, limits.depth)
    elif move > 1 - chances.INSERT_AFTER - chances.INSERT_ON_WIRE:
        new = _insert_on_wire(network, wiring, simulation, lut, pick(rng, network.sizes[lut]), limits.depth)
    if new == FREE:
        return lut
    trace(problem.sources, network, wiring)
    return new


@kernel
def build_comparators(sources: Sources, network: LutArrays, simulation: Simulation, site: int) -> None:
    """Replace each comparator that a LUT reads by its chain of links."""
    for pin in range(network.sizes[site]):
        source = network.inputs[site, pin]
        for link in range(sources.links[source] if source < network.first else 0):
            lut, size = free_lut(network), 0
            for place, signal in enumerate(sources.link_inputs[source, link]):
                network.inputs[lut, place] = network.inputs[site, pin] if signal == PREVIOUS else signal
                size += signal != LOW
            network.sizes[lut], network.tables[lut] = size, sources.link_tables[source, link]
            simulate(network, simulation, lut)
            network.inputs[site, pin] = lut


@kernel
def _insert_on_wire(
    network: LutArrays, wiring: Wiring, simulation: Simulation, reader: int, pin: int, depth: int
) -> int:
    source = network.inputs[reader, pin]
    if wiring.levels[source] + 1 + wiring.heights[reader] > depth:
        return FREE
    network.inputs[reader, pin] = _buffer(network, simulation, source)
    return network.inputs[reader, pin]


@kernel
def _insert_after(network: LutArrays, wiring: Wiring, simulation: Simulation, lut: int, depth: int) -> int:
    if wiring.levels[lut] + wiring.heights[lut] > depth:
        return FREE
    new = _buffer(network, simulation, lut)
    for reader in wiring.order[: wiring.in_use[0]]:
        for pin in range(network.sizes[reader]):
            if network.inputs[reader, pin] == lut:
                network.inputs[reader, pin] = new
    for tap in range(len(network.taps)):
        if network.taps[tap] == lut:
            network.taps[tap] = new
    return new


@kernel
def _insert_at_tap(
    problem: LutProblem,
    network: LutArrays,
    wiring: Wiring,
    simulation: Simulation,
    votes: Votes,
    sums: Sums,
    limits: Limits,
    rng: np.random.Generator,
) -> int:
    """In a vote it is mostly a new ballot, since one that a LUT casts has the other moves."""
    tap = pick(rng, len(network.taps))
    if limits.ballot_luts > 0 and not LOW < network.taps[tap] < network.first:
        tap = open_ballot(problem, network, simulation, votes, sums, rng)
    if tap == FREE or wiring.levels[network.taps[tap]] >= limits.depth:
        return FREE
    network.taps[tap] = _buffer(network, simulation, network.taps[tap])
    return network.taps[tap]


@kernel
def _buffer(network: LutArrays, simulation: Simulation, source: int) -> int:
    """A new LUT that repeats a signal."""
    lut = free_lut(network)
    network.inputs[lut][:] = LOW
    network.inputs[lut, 0] = source
    network.sizes[lut] = source != LOW
    network.tables[lut] = BUFFER if source != LOW else np.uint64(0)
    copy(simulation.values[source], simulation.values[lut])
    return lut
