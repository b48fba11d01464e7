"""Compare two of the papers' optimizers with a minimiser of your own. The tables and plots go to ./study."""

from sklearn.datasets import make_moons

from dnm2hw import Dataset, Search, Settings, compare, table_from


def hill_climb(search: Search) -> None:
    """A minimiser evaluates points until the budget stops it."""
    search.evaluate(search.start())
    while True:
        steps = search.rng.normal(0, 0.3 * (1 - search.progress), (search.population, len(search.best)))
        search.evaluate(search.best + steps)


moons = Dataset("moons", table_from(*make_moons(400, noise=0.17, random_state=0)))
optimizers = {
    name: Settings(optimizer=optimizer, fitness="neuron", refine=False, evaluations=5000)
    for name, optimizer in {"rde": "rde", "fg-ade": "fg-ade", "hill climb": hill_climb}.items()
}
print(compare([moons], optimizers, "study", repeats=8).markdown())
