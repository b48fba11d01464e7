"""Searching again on all rows, by the route and at the size that validation chose."""

from dnm2hw.progress import log
from dnm2hw.train.fading import fade
from dnm2hw.train.rules.circuit import from_soma
from dnm2hw.train.rules.final import FinalSearch
from dnm2hw.train.rules.search import Candidate
from dnm2hw.train.run import TrainingRun

_GROWN_AFRESH = 60, 120  # LUTs, between which a search from nothing stops having the time to catch up


def final_search(run: TrainingRun) -> None:
    """Sets `run.search` and `run.winner`. `run.outcome` follows the leader as it goes."""
    chosen = run.chosen
    if not run.folds or not chosen or not chosen.size:
        return
    whole, vote = run.folds.whole, chosen.route.vote
    schedule = run.plan.final(chosen.size, chosen.route, no_training_error=chosen.no_training_error)
    log.info("Refining a %s soma of up to %.0f LUTs on all rows", "vote" if vote else "priority", schedule.luts)
    if run.distilled and chosen.route.taught:
        problem = run.distilled.whole().problem
    else:
        problem = whole.real_problem(run.class_weights)
    run.search = FinalSearch(problem, whole.views, schedule, run.pool)

    somas = [chosen.soma] if vote else [chosen.soma, run.pruned]
    circuits = [from_soma(soma, whole.views, whole.sample.classes, vote=vote) for soma in somas]
    starts = [Candidate(circuit, price=chosen.price) for circuit in circuits]
    blanks = whole.blanks(vote=vote)
    starts += blanks[: round(len(blanks) * fade(schedule.luts, *_GROWN_AFRESH))]
    for leader in run.search.successive_halving(starts):
        run.winner = leader
        run.outcome.improve(run.search.soma(leader), leader.luts)
