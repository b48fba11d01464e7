# OLD
# type: ignore
# ruff: noqa
from dnm2hw.model.priority import Priority, Rule
from dnm2hw.model.vote import Ballot, Soma, Vote


def branches_of(soma):
    return soma.branches


def dendrites_of(soma):
    return soma.dendrites


def synapses_of(soma):
    return soma.synapses


def count_comparators(soma):
    return soma.size["comparators"]


def score_ranges(soma):
    return soma.tally.ranges
