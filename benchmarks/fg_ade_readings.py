"""Rank the readings of FG-ADE that its paper's prose allows.

    python benchmarks/fg_ade_readings.py --data FOLDER

FOLDER holds paper/{australian,heart,ionosphere,wdbc}.csv and wide/phoneme.csv. No function or table here is one that
fg_ade_paper.py reports. All readings run on the functions, and the best go on to more seeds and to the tables.
"""

import argparse
from dataclasses import astuple, dataclass, fields, replace
from itertools import product
from pathlib import Path

import numpy as np
from fg_ade_paper import BUDGET, DIMENSIONS, aldnm, population
from scipy.special import expit
from scipy.stats import rankdata

from dnm2hw.data import read_table
from dnm2hw.optim.evolution import Brood
from dnm2hw.optim.fg_ade import BEST, FGADE, RAND
from dnm2hw.optim.search import Search, minimiser_named
from dnm2hw.study.dataset import Dataset
from dnm2hw.study.run import Run
from dnm2hw.study.tables import markdown

FINALISTS, TINY = 10, 1e-12
PLACES = np.arange(1, DIMENSIONS + 1)
FUNCTIONS = {  # each with its usual bounds
    "Sphere": (100, lambda x: (x**2).sum(axis=1)),
    "Schwefel 1.2": (100, lambda x: (x.cumsum(axis=1) ** 2).sum(axis=1)),
    "Dixon-Price": (10, lambda x: (x[:, 0] - 1) ** 2 + (2 * x[:, 1:] ** 2 - x[:, :-1]) ** 2 @ PLACES[1:]),
    "Griewank": (600, lambda x: 1 + (x**2).sum(axis=1) / 4000 - np.cos(x / PLACES**0.5).prod(axis=1)),
    "Alpine": (10, lambda x: np.abs(x * np.sin(x) + 0.1 * x).sum(axis=1)),
    "Styblinski-Tang": (5, lambda x: (x**4 - 16 * x**2 + 5 * x + 78.34).sum(axis=1) / 2),
}
TABLES = "paper/australian", "paper/heart", "paper/ionosphere", "paper/wdbc", "wide/phoneme"

WEIGHTS = {  # ω, from the losses: it is larger for a better individual
    "logistic": lambda f: expit((f.mean() - f) / (f.std() + TINY)),
    "linear": lambda f: (f.max() - f) / (np.ptp(f) + TINY),
    "above the mean": lambda f: np.clip((f.mean() - f) / (f.std() + TINY), 0, 1),
}
LEANS = {  # towards rand/1, from the share of the budget that is left and d/d₀
    "mean": lambda left, diversity: (left + diversity) / 2,
    "product": lambda left, diversity: left * diversity,
    "low diversity": lambda left, diversity: (left + 1 - diversity) / 2,
}


@dataclass(frozen=True)
class Reading:
    """One answer to each question that the prose leaves open. It is a minimiser."""

    pull: str  # whom ω·(best − x) moves
    weight: str
    lean: str
    last_scale: float  # F starts at the paper's 0.5
    beta: float  # CR starts at the paper's 0.7, and falls by this much as the variance vanishes

    def __call__(self, search):
        ReadFGADE.minimise(search, reading=self)


PULLS = "a third strategy", "every mutant", "every base", "in place of rand/1"
READINGS = [Reading(*answers) for answers in product(PULLS, WEIGHTS, LEANS, (0.1, 0.3, 0.45), (0.05, 0.2, 0.4, 0.6))]


class ReadFGADE(FGADE):
    def __init__(self, search, reading):
        super().__init__(search)
        self.reading = reading

    def mutate(self):
        reading, time, x = self.reading, self.search.progress, self.x
        pulls = WEIGHTS[reading.weight](self.losses)[:, None]
        lean = LEANS[reading.lean](1 - time, min(1, self.diversity()))
        rand, best = (self.wins + 1) / (self.uses + 2) * (lean, 1 - lean)
        exploring = self.rng.random(self.size) < np.clip(rand / (rand + best), 0.05, 0.95)
        self.strategies = np.where(exploring, RAND, BEST)
        a, r, s = self.others(3)
        leader = x[self.losses.argmin()]
        bases, pulled = np.where(exploring[:, None], x[a], leader), x + pulls * (leader - x)
        match reading.pull:
            case "a third strategy":
                guided = self.rng.random(self.size) < pulls[:, 0]
                bases[guided], self.strategies[guided] = pulled[guided], -1  # it counts for neither
            case "every mutant":
                bases += pulled - x
            case "every base":
                bases += pulls * (leader - bases)
            case "in place of rand/1":
                bases[exploring] = pulled[exploring]
        scale = 0.5 - (0.5 - reading.last_scale) * time**2
        rate = 0.7 + reading.beta * (self.losses.var() / (self.first_variance + TINY) - 1)
        return Brood(bases + scale * (x[r] - x[s]), np.clip(rate, 0.1, 0.95))


def on_functions(optimizer, seeds):
    """The median best value on each function, whose minimum is moved off the centre."""

    def best(reach, loss, seed):
        bound, rng = np.full(DIMENSIONS, float(reach)), np.random.default_rng(seed)
        shift, size = rng.uniform(-bound, bound) / 4, population(optimizer)
        search = Search(loss=lambda x: loss(x - shift), low=-bound, high=bound, budget=BUDGET, population=size, rng=rng)
        return search.run(optimizer if callable(optimizer) else minimiser_named(optimizer)).best_loss

    return [np.median([best(*function, seed) for seed in seeds]) for function in FUNCTIONS.values()]


def on_tables(optimizer, datasets):
    """The ALDNM's mean last loss on each table."""
    runs = [Run("", replace(aldnm(optimizer), seed=seed, jobs=1), False) for seed in range(3)]
    return [np.mean([run.perform(dataset).convergence[-1][1] for run in runs]) for dataset in datasets]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    folder = parser.parse_args().data
    datasets = [Dataset(name, read_table(folder / f"{name}.csv")) for name in TABLES]

    losses = np.array([on_functions(reading, range(2)) for reading in READINGS])
    wins = (losses < on_functions("pso-ga", range(2))).sum(axis=1)
    print(f"Readings that beat PSO-GA on 0, 1, ... functions: {np.bincount(wins, minlength=len(FUNCTIONS) + 1)}")
    ranks = rankdata(losses, axis=0).mean(axis=1)
    for question in fields(Reading):
        answers = np.array([getattr(reading, question.name) for reading in READINGS])
        means = (f"{answer} {ranks[answers == answer].mean():.0f}" for answer in np.unique(answers))
        print(f"Mean rank of {len(READINGS)} by {question.name}: {', '.join(means)}", flush=True)

    field = [*(READINGS[place] for place in ranks.argsort()[:FINALISTS]), "de", "pso-ga"]
    losses = np.array([on_functions(entrant, range(2, 12)) + on_tables(entrant, datasets) for entrant in field])
    ranks = rankdata(losses, axis=0).mean(axis=1)
    names = [", ".join(map(str, astuple(entrant))) if callable(entrant) else entrant for entrant in field]
    rows = [[names[i], f"{ranks[i]:.1f}", *(f"{loss:.3g}" for loss in losses[i])] for i in ranks.argsort()]
    print(markdown(["reading", "mean rank", *FUNCTIONS, *TABLES], rows))


if __name__ == "__main__":
    main()
