"""The search for LUTs, on problems whose every row can be checked."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from scipy.special import softmax

from dnm2hw.data import table_from
from dnm2hw.fabrics import FABRICS
from dnm2hw.model import Format, Lut, LutNetwork, NumberBit
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.sample.columns import describe, inputs_for, name_of
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.bits import bits_of
from dnm2hw.train.distill.teacher import LabelledRows
from dnm2hw.train.luts.convert import coarsened, to_arrays, to_body
from dnm2hw.train.luts.learner import Aim, Learned, LutLearner
from dnm2hw.train.luts.offer import Comparator, Offer, formats_for
from dnm2hw.train.luts.problem import PREVIOUS
from dnm2hw.train.luts.rows import make_lut_problem, with_rows_beyond
from dnm2hw.train.luts.scan import _count
from dnm2hw.train.luts.vectors import PLANES, STRIP
from dnm2hw.train.rules.views import Views
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.softmax import softmax_for


def sample_of(features, labels, **options):
    table = table_from(features, labels)
    return Sample.of(table, describe(table.features, Settings(**options)))


def offer_for(sample, target="ice40"):
    views = Views(sample, FABRICS[target], cheap_thresholds=0)
    return Offer(sample.columns, formats_for(sample.columns, []), views, FABRICS[target], [])


def rows_of(sample):
    return LabelledRows([sample.values(place) for place in range(len(sample.columns))], sample.labels, sample.weights)


def blank(offer, classes, vote):
    outputs = () if vote else (0,) * (classes - 1).bit_length()
    luts, biases = ((), (0,) * classes) if vote else ((Lut((), "0"),), ())
    return LutNetwork(
        lut_inputs=offer.pins, formats={}, reads=(), luts=luts, outputs=outputs, classes=classes, biases=biases
    )


def learn(sample, luts, depth, *, vote=False, target="ice40", steps=600, seed=0):
    offer = offer_for(sample, target)
    problem = make_lut_problem(offer, [rows_of(sample)], sample.classes)
    learner = LutLearner(problem, offer, FABRICS[target].prices.network_ballot, np.zeros(1, np.uint8))
    aim = Aim(luts, 0, 2, depth, softmax_for(luts, sample.classes, regularised=0))
    start = Learned(blank(offer, sample.classes, vote))
    return learner.improve(start, aim, Schedule(luts, steps, 0.5, 0.0, 1e-4), np.random.default_rng(seed)), offer


def mixed_sample(seed, classes):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"real": rng.normal(size=700), "whole": rng.integers(-20, 90, 700), "flag": rng.integers(0, 2, 700)}
    )
    frame["kind"] = rng.choice(list("abcde"), 700)
    score = frame.real + frame.whole / 30 + frame.flag + (frame.kind == "c") + rng.normal(size=700) / 3
    return sample_of(frame, pd.qcut(score, classes, labels=False))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.integers(0, 99), st.integers(2, 7), st.integers(3, 30), st.integers(1, 4), st.sampled_from(["ice40", "xilinx"])
)
def test_the_loss_that_the_search_reports_is_the_error_of_its_network(seed, classes, luts, depth, target):
    sample = mixed_sample(seed, classes)
    learned, offer = learn(sample, luts, depth, target=target, steps=200, seed=seed)
    assert learned.loss == pytest.approx(sample.error(learned.body), abs=1e-5)
    assert sum(len(lut.inputs) > 1 for lut in learned.body.luts) <= learned.luts <= luts
    assert learned.body.depth <= depth + 1  # an inverter may follow
    assert max(len(lut.inputs) for lut in learned.body.luts) <= offer.pins


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.integers(2, 5), st.booleans())
def test_a_network_keeps_its_answers_through_the_arrays_and_on_coarser_ports(seed, classes, vote):
    sample = mixed_sample(seed, classes)
    learned, offer = learn(sample, 25, 3, vote=vote, steps=200, seed=seed)
    again = to_body(to_arrays(learned.body, offer, 25, 3), offer, vote=vote)
    assert not learned.body.is_constant
    for body in again, coarsened(learned.body, set()):
        assert (sample.answers(body) == sample.answers(learned.body)).all()


@pytest.mark.parametrize("target", ["ice40", "xilinx"])
@pytest.mark.parametrize("format", ["s9", "u8", "s14.2"])
def test_each_comparator_on_offer_equals_its_chain_of_luts(target, format):
    port = Format.parse(format)
    values = np.arange(port.least, port.most + 1) * port.step
    offer = offer_for(
        sample_of(
            pd.DataFrame({"x": values[::-1]}),
            values > 3,
            formats={"x": port},
        ),
        target,
    )
    flags, sources = offer.flags(lambda _: values, len(values)), offer.sources()
    comparators = [number for source, number in offer.numbers.items() if isinstance(source, Comparator)]
    assert len(comparators) > 10
    for number in comparators:
        output = None
        for link in range(sources.links[number]):
            inputs = [output if signal == PREVIOUS else flags[signal] for signal in sources.link_inputs[number, link]]
            cells = sum(bits.astype(np.uint64) << np.uint64(pin) for pin, bits in enumerate(inputs))
            output = sources.link_tables[number, link] >> cells & np.uint64(1) == 1
        assert (output == flags[number]).all()


def test_one_lut_learns_what_takes_many_rules():
    bits = np.array(list(itertools.product((0, 1), repeat=9)))
    sample = sample_of(bits, (bits[:, [0, 2, 3, 5, 6]].sum(axis=1) >= 3).astype(int))
    learned, _ = learn(sample, 1, 1, target="xilinx")
    assert sample.error(learned.body) == 0
    assert {read.column for read in learned.body.reads} == {"col1", "col3", "col4", "col6", "col7"}


def test_a_vote_grows_from_nothing():
    bits = np.random.default_rng(0).integers(0, 2, (4000, 21))
    sample = sample_of(bits, (bits.sum(axis=1) > 10).astype(int))
    learned, _ = learn(sample, 60, 2, vote=True, steps=2000)
    assert sample.error(learned.body) < 0.12


def test_a_start_that_is_too_deep_is_cut_to_the_limit():
    sample = mixed_sample(0, 2)
    offer = offer_for(sample)
    reads = tuple(NumberBit("whole", place) for place in range(3, 7))
    chain = Lut((0, 1), "8"), Lut((4, 2), "e"), Lut((5, 3), "8")
    body = LutNetwork(
        lut_inputs=4, formats={"whole": offer.formats["whole"]}, reads=reads, luts=chain, outputs=(6,), classes=2
    )
    assert to_body(to_arrays(body, offer, 9, 3), offer, vote=False).depth == 3
    assert to_body(to_arrays(body, offer, 9, 2), offer, vote=False).simplified().depth == 2


def test_rows_beyond_the_range_get_the_label_of_its_end():
    values = np.random.default_rng(0).integers(100, 700, 2000)
    sample = sample_of(pd.DataFrame({"adc": values}), values > 400, formats={"adc": Format.parse("u12")})

    def label(values, rows):
        assert set(values(0)) == {sample.values(0).min(), sample.values(0).max()}
        return (values(0) > 400).astype(int), np.ones(rows)

    _, beyond = with_rows_beyond([rows_of(sample)], offer_for(sample), label, np.random.default_rng(0))
    assert ((beyond.values[0] < values.min()) | (beyond.values[0] > values.max())).all()
    assert {0, 4095} <= set(beyond.values[0])
    assert (beyond.labels == (beyond.values[0] > 400)).all()


def test_a_vote_keeps_to_a_limit_on_its_ballots():
    bits = np.random.default_rng(0).integers(0, 2, (2000, 21))
    sample = sample_of(bits, (bits.sum(axis=1) > 10).astype(int))
    learned, offer = learn(sample, 60, 2, vote=True)
    assert len(learned.body.outputs) > 5
    assert 0 < len(to_body(to_arrays(learned.body, offer, 60, 2, 5), offer, vote=True).outputs) <= 5


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.integers(2, 5))
def test_the_loss_that_a_vote_reports_is_that_of_its_scores(seed, classes):
    sample = mixed_sample(seed, classes)  # of 700 rows
    sample = sample.take(np.arange(2500) % len(sample))  # two whole blocks of the search's rows, and half of one
    learned, _ = learn(sample, 25, 3, vote=True, steps=200, seed=seed)
    body, values = learned.body, {name_of(column): sample.values(at) for at, column in enumerate(sample.columns)}
    signals = Evaluation(inputs_for(body, sample.columns, keep_unused=False), values, len(sample))
    logits = softmax_for(25, classes, regularised=0).sharpness * body.tally.scores(body.ballots(signals), len(sample))
    right = softmax(logits, axis=0)[sample.labels, np.arange(len(sample))]
    assert learned.loss == pytest.approx(1 - np.sqrt(right).mean(), abs=0.01)  # the search's exponential is rough


@njit
def counted(by_row, rows, signals):
    counts = np.empty(signals, np.int16)
    _count(by_row, rows, np.empty((PLANES, STRIP), np.uint64), counts)
    return counts


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 400), st.integers(1, 2 * STRIP), st.sampled_from([0.1, 0.5, 1.0]))
def test_the_sliced_counters_count_every_signal(draws, words, density):
    rng = np.random.default_rng(draws)
    flags, rows = rng.random((50, 64 * 2 * STRIP)) < density, rng.integers(50, size=draws)
    assert (counted(bits_of(flags), rows, 64 * words) == flags[rows, : 64 * words].sum(axis=0)).all()
