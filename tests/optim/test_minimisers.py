"""What all minimisers promise, and then the step that sets each one apart."""

import numpy as np
import pytest
from scipy.optimize import differential_evolution

from dnm2hw.errors import UserError
from dnm2hw.optim import MECHANISMS, OPTIMIZERS
from dnm2hw.optim.adaptive import DPDE, JADE, SASS, SHADE
from dnm2hw.optim.chaotic import CJADE, MAPS, SCJADE
from dnm2hw.optim.evolution import DE
from dnm2hw.optim.fg_ade import BEST, FGADE, RAND
from dnm2hw.optim.rde import RDE
from dnm2hw.optim.search import Batches, Search, minimiser_named
from dnm2hw.optim.sede import SEDE

N = 50


def sphere(points):
    return ((points - 0.3) ** 2).sum(axis=1)


def search_for(loss=sphere, *, dimensions=8, reach=1.0, budget=3000, seed=0, **more):
    bound = np.full(dimensions, reach)
    rng = np.random.default_rng(seed)
    return Search(loss=loss, low=-bound, high=bound, budget=budget, population=N, rng=rng, **more)


def on_axes(kind, progress=0.0, **options):
    """Individual i is the unit vector on axis i and ranks i-th, so that a mutant's coordinates name its donors."""
    search = search_for(lambda x: x @ np.arange(N), dimensions=N, reach=9.0, budget=10**6, first=np.eye(N))
    evolution = kind(search, **options)
    search.spent = int(progress * search.budget)
    return evolution


def batches(name, loss=sphere, **options):
    """All that a minimiser evaluates."""
    seen = []
    search_for(lambda x: seen.append(x.copy()) or loss(x), **options).run(minimiser_named(name))
    return seen


def never_better():
    """The first batch ranks in its own order, and all later points are worse."""
    calls = []
    return lambda x: calls.append(1) or np.arange(len(x)) + 1000.0 * len(calls)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_minimises_within_the_budget_and_repeats_itself(name):
    def run(seed):
        in_batches = Batches(100, 4, lambda x, rows: sphere(x), lambda x, rows: 2 * (x - 0.3))
        search = search_for(budget=3001, seed=seed, gradient=lambda x: 2 * (x - 0.3), batches=in_batches)
        return search.run(minimiser_named(name))

    search = run(0)
    assert search.spent == 3001
    assert search.best_loss == sphere(search.best[None])[0] < search.trace[0][1] / 4
    assert search.trace == run(0).trace != run(1).trace


def test_a_users_minimiser_is_held_to_the_budget_and_the_bounds():
    seen = []

    def wild(search):
        while True:
            search.evaluate(10 * search.uniform(7))

    search_for(lambda x: seen.extend(x) or sphere(x), budget=100).run(wild)
    assert len(seen) == 100 and np.abs(seen).max() == 1


@pytest.mark.parametrize(
    ("minimiser", "message"),
    [
        (lambda search: None, "without evaluating"),
        (lambda search: search.evaluate(np.zeros(8)), "rows of 8 numbers"),
        (lambda search: search.evaluate(np.full((1, 8), np.nan)), "NaN"),
        (minimiser_named("bp"), "needs a gradient"),
        (minimiser_named("sgd"), "needs the gradient on some of the rows"),
    ],
)
def test_a_faulty_minimiser_is_told_so(minimiser, message):
    with pytest.raises(UserError, match=message):
        search_for().run(minimiser)


def test_de_converges_as_scipys_does():
    ours, theirs = [], []
    for seed in range(5):
        search = search_for(budget=5000, seed=seed)
        search.first = search.uniform(N)
        ours.append(search.run(DE.minimise).best_loss)
        same = {"strategy": "rand1bin", "mutation": 0.5, "recombination": 0.7, "maxiter": 99, "init": search.first}
        plain = {"tol": 0, "polish": False, "updating": "deferred", "vectorized": True}
        theirs.append(differential_evolution(lambda x: sphere(x.T), [(-1, 1)] * 8, seed=seed, **same, **plain).fun)
    assert max(theirs) < 1e-4
    assert np.log10(ours).mean() == pytest.approx(np.log10(theirs).mean(), abs=0.3)


def test_de_takes_three_distinct_donors():
    mutants = on_axes(DE).mutate().mutants
    assert all(sorted(mutant[mutant != 0]) == [-0.5, 0.5, 1] for mutant in mutants)
    assert not mutants.diagonal().any()


def test_the_loop_repairs_halfway_crosses_one_coordinate_and_lets_ties_win():
    class Escaping(DE):
        def mutate(self):
            return super().mutate()._replace(mutants=np.full_like(self.x, 5), crossover=0.0)

    evolution = Escaping(search_for(lambda x: np.zeros(len(x))))
    before = evolution.x.copy()
    evolution.generation()
    changed = evolution.x != before
    assert (changed.sum(axis=1) == 1).all()
    assert evolution.x[changed] == pytest.approx((before[changed] + 1) / 2)


@pytest.mark.parametrize(("progress", "good", "scale"), [(0.0, 17, 0.9), (0.9, 24, 0.45)])
def test_rde_regroups_with_time_and_mutates_against_the_poor(progress, good, scale):
    mutants, _, v, u = on_axes(RDE, progress).mutate()
    assert list(v) == [*range(good), *range(25, 50 - good)]
    assert list(u) == [*range(good, 25), *range(50 - good, 50)]
    assert mutants[:, u].sum(axis=1) == pytest.approx(-scale)
    assert (mutants[5:, :5].sum(axis=1) >= scale - 1e-9).all()  # a step to one of the five best


def test_rde_replaces_only_the_crossover_group():
    evolution = on_axes(RDE)
    v, u = evolution.groups()
    evolution.generation()
    moved = set(np.flatnonzero((evolution.x != np.eye(N)).any(axis=1)))
    assert moved and moved <= set(u) and not moved & set(v)


def test_fg_ade_guides_the_better_individuals_towards_the_best():
    evolution = on_axes(FGADE)
    mutants, pulls = evolution.mutate().mutants, evolution.guidance()
    assert (np.diff(pulls) < 0).all() and pulls[0] > 0.8 > 0.2 > pulls[-1]
    exploring = evolution.strategies == RAND
    assert np.isclose(mutants[exploring, 0], pulls[exploring]).mean() > 0.8  # the rest drew the best as a donor


def test_fg_ade_adapts_to_time_and_variance():
    evolution = on_axes(FGADE, 0.5)
    evolution.losses /= 2
    brood = evolution.mutate()
    assert (brood.mutants.min(), brood.crossover) == pytest.approx((-0.4875, 0.55))


def test_fg_ade_turns_from_rand_to_best_unless_rand_wins():
    early, late = on_axes(FGADE), on_axes(FGADE, 0.99)
    late.x *= 0.01
    early.mutate()
    mutants = late.mutate().mutants
    assert np.median(mutants[late.strategies == BEST, 0]) == 0.01  # they start from the best
    assert (early.strategies == RAND).sum() > 3 * (early.strategies == BEST).sum()
    assert (late.strategies == BEST).sum() > 3 * (late.strategies == RAND).sum()

    midway = on_axes(FGADE, 0.5)
    midway.strategies = np.tile([RAND, BEST], N // 2)
    before = midway.exploration()
    midway.learn(np.where(midway.strategies == BEST, 1.0, -1.0))
    assert midway.exploration() < before / 3


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_fg_ade_switches_off_one_mechanism_and_no_other(mechanism):
    evolution = on_axes(FGADE, 0.9, without=[mechanism])
    off = {
        "guidance": not evolution.guidance().any(),
        "adaptation": evolution.adaptation() == (0.5, 0.7),
        "strategies": evolution.exploration() == 1,
    }
    assert [name for name in off if off[name]] == [mechanism]


@pytest.mark.parametrize(
    ("kind", "slots", "centres"),
    [(JADE, 1, (0.518, 0.5)), (SHADE, N, (0.98 / 1.3, 0.65)), (SASS, 6, (0.98 / 1.3, 0.98 / 1.3))],
)
def test_adaptive_variants_remember_their_winners_and_draw_around_them(kind, slots, centres):
    evolution = on_axes(kind)
    evolution.scales = evolution.rates = np.array([0.2, 0.8] + [0.01] * (N - 2))
    evolution.learn(np.array([1.0, 3.0] + [-1.0] * (N - 2)))
    assert len(evolution.memory) == slots
    assert evolution.memory[0] == pytest.approx(centres)
    assert (evolution.memory[1:] == 0.5).all()

    evolution.memory[:] = 0.9, 0.2
    evolution.mutate()
    assert (np.median(evolution.scales), evolution.rates.mean()) == pytest.approx((0.9, 0.2), abs=0.07)


@pytest.mark.parametrize(("kind", "room"), [(SHADE, N), (SASS, 130)])
def test_displaced_parents_serve_as_donors(kind, room):
    evolution = on_axes(kind)
    for _ in range(4):
        evolution.keep(np.arange(N))
    assert evolution.archived == room
    evolution.x[:] = 0
    assert (evolution.mutate().mutants < 0).any()


def test_dpde_steps_against_a_second_population_and_only_early_towards_it():
    def signs(progress):
        evolution = on_axes(DPDE, progress)
        evolution.x[:], evolution.archive[:] = 0, 1
        return {np.sign(evolution.mutate().mutants.sum()) for _ in range(20)}

    assert (signs(0.0), signs(1 / 12), signs(0.2)) == ({1}, {1, -1}, {-1})


def test_dpde_redraws_escaped_coordinates_and_keeps_displaced_parents():
    evolution = DPDE(search_for())
    assert np.abs(evolution.mutate().mutants).max() <= 1
    before = evolution.x.copy()
    evolution.generation()
    displaced = (evolution.x != before).any(axis=1)
    assert displaced.any() and (evolution.archive[displaced] == before[displaced]).all()


@pytest.mark.parametrize("name", ["cjade", "scjade"])
def test_a_chaotic_probe_lies_on_the_diagonal_through_the_best_and_closes_in(name):
    first, *rest = batches(name, never_better(), budget=N + 51 * 100, first=np.zeros((N, 8)))
    offsets = np.concatenate(rest[1::2]) - first[0]
    assert offsets.shape == (100, 8) and not np.ptp(offsets, axis=1).any()
    shares = offsets[:, 0] / (0.01 * 0.979 ** np.arange(100) * 2)
    assert 0.4 < np.abs(shares[50:]).max() <= 0.5


def test_cjade_prefers_the_map_that_wins_often_and_scjade_the_one_that_gains_most():
    history = [(0, 0.01)] * 20 + [(1, 5.0)] + [(1, 0.0)] * 29
    for kind, favourite in (CJADE, 0), (SCJADE, 1):
        evolution = on_axes(kind)
        assert evolution.chances() == pytest.approx(1 / len(MAPS))
        evolution.recent.extend(history)
        assert evolution.chances()[favourite] > 0.8


def test_a_probe_that_wins_replaces_the_best_and_is_remembered():
    evolution = CJADE(search_for(lambda x: np.full(len(x), 1.0 if len(x) > 1 else 0.25)))
    evolution.generation()
    assert (evolution.x[0] == evolution.search.best).all() and evolution.losses[0] == 0.25
    assert evolution.recent[0][1] == 0.75


def test_the_probe_follows_the_orbit_of_the_chosen_map():
    evolution = on_axes(CJADE)
    evolution.chances = lambda: np.eye(len(MAPS))[0]
    z = evolution.orbits[0]
    for _ in range(5):
        evolution.generation()
        z = MAPS["logistic"](z)
    assert evolution.orbits[0] == z


def test_sede_mixes_three_strategies_and_grows_greedy():
    early, late = on_axes(SEDE).mutate(), on_axes(SEDE, 0.999).mutate()
    assert set(early.crossover) == {0.1, 0.2, 0.9, 1.0}
    assert 15 < (early.crossover == 1).sum() < 35
    assert (early.mutants[early.crossover < 1, 0] >= 0.8).mean() < 0.2
    assert (late.mutants[late.crossover < 1, 0] >= 0.8).mean() > 0.8


def test_bbo_moves_coordinates_from_the_good_to_the_bad_and_keeps_an_elite():
    first = np.repeat(np.arange(N)[:, None] / N, 400, axis=1)
    _, children, later = batches("bbo", never_better(), dimensions=400, budget=3 * N, first=first)
    assert (children[0] == first[0]).mean() == pytest.approx(0.9, abs=0.05)  # the best only mutates
    assert children[-1].mean() == pytest.approx(0.1 * 0.98 + 0.9 * 0.32, abs=0.03)  # the good emigrate most
    assert (later[5] == first[5]).mean() > 0.7  # it outlived its child, and still ranks sixth


def test_sms_drifts_to_the_best_and_cools_from_gas_to_solid():
    seen = np.array(batches("sms", never_better(), dimensions=100, budget=100 * N))
    steps = np.median(np.linalg.norm(np.diff(seen, axis=0), axis=2), axis=1)
    gas, liquid, solid = steps[:49].mean(), steps[50:89].mean(), steps[90:].mean()
    assert gas > 3 * liquid > 15 * solid > 0
    assert np.linalg.norm(seen[-1] - seen[0, 0]) < np.linalg.norm(seen[0] - seen[0, 0]) / 5


def test_sms_swaps_the_directions_of_molecules_that_collide():
    def steps(gap):
        first = np.zeros((N, 100))
        first[:, 0] = 2 * np.arange(N)
        first[2, 0] = first[1, 0] + gap
        return batches("sms", never_better(), dimensions=100, reach=200.0, budget=4 * N, first=first)[1] - first

    apart, close = steps(0.4), steps(0.2)
    assert np.isclose(close[1], apart[2]).mean() > 0.95 > 0.05 > np.isclose(close[1], apart[1]).mean()


def test_pso_ga_flies_the_better_half_and_breeds_the_worse():
    first = np.repeat(np.arange(N)[:, None] / N, 200, axis=1)
    _, moved = batches("pso-ga", never_better(), dimensions=200, reach=9.0, budget=2 * N, first=first)
    assert moved[1:25].mean(axis=1) == pytest.approx(first[1:25, 0] / 4, abs=0.05)  # 1.5 × ½ of the way to the best
    blends = np.median(moved[25:], axis=1, keepdims=True)
    assert (moved[25:] == blends).mean() == pytest.approx(0.9, abs=0.02)  # a tenth is mutated
    assert (~np.isin(blends, first)).mean() > 0.5 and blends.mean() < 0.45  # crossed, and from tournament winners


def test_pso_ga_keeps_its_momentum_and_is_drawn_back_to_its_own_best():
    first = np.repeat(np.arange(N)[:, None] / N, 2000, axis=1)
    _, once, twice = batches("pso-ga", never_better(), dimensions=2000, reach=9.0, budget=3 * N, first=first)
    start, step = first[1:25], (once - first)[1:25]
    expected = 0.7 * step + 0.75 * (start - once[1:25]) - 0.75 * once[1:25]
    assert (twice - once)[1:25].mean(axis=1) == pytest.approx(expected.mean(axis=1), abs=0.02)


def test_cfoa_follows_the_logistic_map_and_closes_in_when_stagnant():
    _, *flights = batches("cfoa", never_better(), budget=23 * N, first=np.zeros((N, 8)))
    assert np.abs(flights[19]).max() > 0.99 > 0.5 >= np.abs(flights[20]).max()
    z, following = (flights[10] + 1) / 2, (flights[11] + 1) / 2
    assert following == pytest.approx(4 * z * (1 - z))


def test_awoa_ends_by_encircling_spiralling_and_jumping():
    seen = batches("awoa", never_better(), reach=100.0, budget=3 * N)
    away_before, away = np.abs(seen[1] - seen[0][0]), np.abs(seen[2] - seen[0][0])
    assert (away < 20).mean() > (np.abs(seen[0] - seen[0][0]) < 20).mean()
    ratios = away / (away_before + 1e-300)
    spirals = np.isclose(ratios, np.median(ratios, axis=1, keepdims=True)).sum(axis=1) >= 5
    assert 5 < spirals.sum() < 35  # these scale all their offsets from the best by one factor

    resting = np.array(batches("awoa", never_better(), budget=20 * N, first=np.zeros((N, 8))))
    assert set((resting[1] != 0).sum(axis=1)) == {0, 1}  # only a jump leaves the best point
    spreads = np.abs(np.array(batches("awoa", never_better(), budget=200 * N, first=np.eye(N, 8, 1))) - np.eye(1, 8, 1))
    assert np.median(spreads[-5:].max(axis=2)) < 0.02  # the circle has closed


def test_back_propagation_descends_for_a_thousand_epochs():
    seen = batches("bp", budget=15_000, gradient=lambda x: x)
    assert len(seen) == 1000
    assert seen[1] == pytest.approx(0.95 * seen[0])


@pytest.mark.parametrize(("curvature", "rate"), [(0.05, 10), (0.5, 1), (50, 0.01)])
def test_mini_batch_descent_takes_the_rate_that_rows_it_did_not_learn_from_prefer(curvature, rate):
    steps, judged = [], []

    def gradient(point, rows):
        steps.append((point, rows))
        return curvature * (point - 0.3)

    def loss(points, rows):
        judged.append((len(steps), rows))
        return sphere(points)

    search_for(budget=300, batches=Batches(200, 4, loss, gradient)).run(minimiser_named("sgd"))
    ((trials, held_out),) = judged
    assert len(held_out) == 40
    assert {row for _, rows in steps[:trials] for row in rows} == set(range(200)) - set(held_out)
    points, epoch = zip(*steps[trials : trials + 4], strict=True)
    assert sorted(np.concatenate(epoch)) == list(range(200))
    assert points[1] - 0.3 == pytest.approx((1 - rate * curvature) * (points[0] - 0.3))
