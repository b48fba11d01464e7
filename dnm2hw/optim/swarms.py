"""The papers' baselines that are no differential evolution."""

import numpy as np
from scipy.spatial.distance import pdist

from dnm2hw.optim.search import Search


def bbo(search: Search) -> None:
    """Biogeography-based optimisation: coordinates migrate from good individuals to bad ones."""
    rng, x = search.rng, search.start()
    losses = search.evaluate(x)
    size, dimensions = x.shape
    elite = round(0.2 * size)
    emigration = np.linspace(1, 0, size)
    roulette = np.repeat(np.arange(size), np.arange(size)[::-1])  # each rank has places in proportion to emigration
    while True:
        ranked = losses.argsort(kind="stable")
        x, losses = x[ranked], losses[ranked]
        children = x.flatten()
        moving = np.flatnonzero(rng.random(x.shape, np.float32) >= emigration[:, None])
        sources = roulette[rng.integers(len(roulette), size=len(moving))]
        children[moving] += 0.9 * (x.take(sources * dimensions + moving % dimensions) - children[moving])
        _jitter(search, children, 0.02)
        brood = search.clip(children.reshape(x.shape))
        brood_losses = search.evaluate(brood)
        kept = brood_losses.argsort(kind="stable")[: size - elite]
        x[elite:], losses[elite:] = brood[kept], brood_losses[kept]


def sms(search: Search) -> None:
    """States of matter search: molecules drift towards the best point and collide, as a gas, a liquid, then a solid."""
    rng, x = search.rng, search.start()
    directions = rng.uniform(-1, 1, x.shape)
    pairs = np.transpose(np.triu_indices(len(x), 1))
    while True:
        search.evaluate(x)
        time = search.progress
        step, reach, chance = (0.765, 0.3, 0.9) if time < 0.5 else (0.175, 0.05, 0.2) if time < 0.9 else (0.01, 0, 0)
        pulls = search.best - x
        directions = 0.5 * (1 - time) * directions + pulls / (np.linalg.norm(pulls, axis=1, keepdims=True) + 1e-300)
        swapped = list(range(len(x)))
        for a, b in pairs[pdist(x) < reach].tolist():
            swapped[a], swapped[b] = swapped[b], swapped[a]
        directions = directions[swapped]
        x = x + step * rng.random() * directions
        struck = np.flatnonzero(rng.random(len(x)) < chance)
        x[struck, rng.integers(x.shape[1], size=len(struck))] = rng.random(len(struck))
        x = search.clip(x)


def pso_ga(search: Search) -> None:
    """A particle swarm whose worse half is bred anew, in each generation, by a genetic algorithm."""
    rng, x = search.rng, search.start()
    losses = search.evaluate(x)
    personal_best, personal_losses, velocities = x.copy(), losses.copy(), np.zeros_like(x)
    while True:
        worse = losses.argsort(kind="stable")[len(x) // 2 :]
        children = _breed(search, x, losses, len(worse))
        cognitive, social = 1.5 * rng.random((2, *x.shape))
        velocities = 0.7 * velocities + cognitive * (personal_best - x) + social * (search.best - x)
        x = x + velocities
        x[worse], velocities[worse] = children, 0
        x = search.clip(x)
        losses = search.evaluate(x)
        better = losses <= personal_losses
        personal_best[better], personal_losses[better] = x[better], losses[better]


def cfoa(search: Search) -> None:
    """Chaotic fruit fly optimisation: samples around the best point, and closes in when it stagnates."""
    search.evaluate(search.start())
    chaos = search.rng.uniform(0.01, 0.99, (search.population, len(search.low)))
    radius, stagnant = np.minimum(10, search.high - search.low), 0
    while True:
        before = search.best_loss
        chaos = 4 * chaos * (1 - chaos)
        search.evaluate(search.clip(search.best + radius * (2 * chaos - 1)))
        stagnant = 0 if search.best_loss < before else stagnant + 1
        if stagnant == 10:
            radius, stagnant = radius / 2, 0


def awoa(search: Search) -> None:
    """Adaptive whale optimisation: whales encircle the best point or each other, spiral in, and now and then jump."""
    rng, x = search.rng, search.start()
    size, dimensions = x.shape
    while True:
        search.evaluate(x)
        stride, swing, turn, coin = rng.uniform(-1, 1, (4, size, 1))
        stride *= 2 * (1 - search.progress)
        prey = np.where(np.abs(stride) < 1, search.best, x[rng.integers(size, size=size)])
        encircling = prey - stride * np.abs((1 + swing) * prey - x)
        spiralling = search.best + np.exp(turn) * np.cos(2 * np.pi * turn) * np.abs(search.best - x)
        x = search.clip(np.where(coin < 0, encircling, spiralling))
        jumpers = np.flatnonzero(rng.random(size) < 0.1)
        coordinates = rng.integers(dimensions, size=len(jumpers))
        x[jumpers, coordinates] = search.redraw(coordinates)


def _breed(search: Search, x: np.ndarray, losses: np.ndarray, count: int) -> np.ndarray:
    """Tournaments of two, arithmetic crossover, and Gaussian mutation."""
    rng = search.rng
    a, b = rng.integers(len(x), size=(2, 2, count))
    mothers, fathers = x[np.where(losses[a] <= losses[b], a, b)]
    children = mothers + (rng.random((count, 1)) < 0.8) * rng.random((count, 1)) * (fathers - mothers)
    _jitter(search, children.reshape(-1), 0.1)
    return children


def _jitter(search: Search, coordinates: np.ndarray, spread: float) -> None:
    """Adds noise, as a share of the range, to a tenth of the coordinates of some points that lie end to end."""
    chosen = np.flatnonzero(search.rng.random(len(coordinates), np.float32) < 0.1)
    ranges = (search.high - search.low)[chosen % len(search.low)]
    coordinates[chosen] += spread * ranges * search.rng.standard_normal(len(chosen))
