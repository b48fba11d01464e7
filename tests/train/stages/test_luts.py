"""Rules or a LUT network: what users get, from a table to the count of synthesis."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from dnm2hw import UserError
from dnm2hw.api.training import train
from dnm2hw.data import split, table_from
from dnm2hw.model import Format, dumps, load, save
from dnm2hw.sample.columns import describe
from dnm2hw.sample.image import pixel_places
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.synthesis.count import measure_logic
from dnm2hw.train.distill.shift import shifted
from dnm2hw.train.pipeline import stages_for
from dnm2hw.train.stages.sweep_luts import sweep_luts

DIGITS, TEST = split(table_from(*load_digits(return_X_y=True)), 0.3)


def fit(table, **options):
    return train(table, Settings(**{"effort": 0.05, **options})).model


def accuracy(model, table):
    return np.mean(model.classify(table.features) == table.labels)


@pytest.fixture(scope="module")
def network():
    return fit(DIGITS, max_luts=16, target="xilinx")


def test_under_a_tight_budget_a_network_beats_the_rules(network):
    size, rules = measure_logic(network, "xilinx"), network.origin.rules
    assert (network.form, network.target, network.soma.lut_inputs) == ("luts", "xilinx", 6)
    assert size.luts <= 16
    assert size.depth <= measure_logic(rules, "xilinx").depth + 1
    assert accuracy(network, TEST) > accuracy(rules, TEST) + 0.03
    agreement = np.mean(network.classify(DIGITS.features) == rules.classify(DIGITS.features))
    assert network.origin.agreement == pytest.approx(agreement, abs=1e-6)


def test_the_curve_has_both_forms_and_the_file_holds_them(network, tmp_path):
    assert {point.model.form for point in network.curve} == {"rules", "luts"}
    save(network, tmp_path / "model.json")
    assert load(tmp_path / "model.json") == network


def test_a_network_and_its_rules_keep_to_the_depth():
    model = fit(
        DIGITS.take(np.flatnonzero(DIGITS.labels < 4)[:200]), max_luts=12, max_depth=2, form="luts", soma="priority"
    )
    assert model.form == "luts"
    assert all(1 <= measure_logic(each).depth <= 2 for each in (model, model.origin.rules))


@pytest.mark.parametrize("options", [{}, {"max_luts": 8, "soma": "priority"}, {"max_luts": 8, "form": "rules"}])
def test_rules_stay_without_a_budget_or_when_asked_for(options):
    assert sweep_luts not in stages_for(Settings(**options)) and sweep_luts in stages_for(Settings(max_luts=8))


def test_rules_stay_where_a_network_gains_nothing():
    bits = np.array(list(itertools.product((0, 1), repeat=9)))
    assert fit(table_from(bits, bits[:, 0] & bits[:, 4] | bits[:, 7]), max_luts=16, effort=0.3).form == "rules"


def test_a_vote_of_luts_reads_real_numbers_and_categories_whatever_the_number_of_threads():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=900), "b": rng.normal(5, 0.01, 900), "c": rng.choice(list("wxyz"), 900)})
    rows, test = split(table_from(frame, frame.a + 100 * (frame.b - 5) + 2 * (frame.c == "x") > 0.5), 0.3)
    model, again = (fit(rows, max_luts=40, form="luts", soma="vote", effort=0.1, jobs=jobs) for jobs in (1, 3))
    assert dumps(again) == dumps(model)
    assert (model.form, bool(model.soma.tally)) == ("luts", True)
    assert measure_logic(model).luts <= 40
    assert accuracy(model, test) > 0.85


def test_a_network_answers_beyond_the_training_range_as_at_its_end():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 700, (1500, 2)), columns=["a", "b"])
    formats = dict.fromkeys(frame, Format.parse("u12"))
    model = fit(table_from(frame, frame.a + frame.b > 600), max_luts=16, form="luts", formats=formats, effort=0.2)
    beyond = pd.DataFrame({"a": rng.integers(700, 4096, 500), "b": rng.integers(0, 700, 500)})
    assert np.mean(model.predict(beyond) == "True") > 0.97


def test_a_shifted_image_has_its_pixels_one_step_on():
    images = np.random.default_rng(0).integers(0, 2, (40, 24, 30))
    table = table_from(images.reshape(40, -1), np.arange(40) % 2)
    sample = Sample.of(table, describe(table.features, Settings()))
    pixels = pixel_places(table, sample.columns, Settings(image="30x24").image_shape)
    down, left = (np.transpose(shifted(sample, pixels, way)).reshape(images.shape) for way in [(1, 0), (0, -1)])
    assert (down[:, 1:] == images[:, :-1]).all()
    assert (left[:, :, :-1] == images[:, :, 1:]).all()


def test_images_train():
    assert accuracy(fit(DIGITS, image="8x8", soma="priority"), TEST) > 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"image": "8x9"}, "72 pixels, but the table has 64"),
        ({"image": "8"}, "as in 28x28"),
        ({"max_depth": 0}, "at least 1"),
        ({"form": "luts", "refine": False}, "--no-refine"),
        ({"target": "altera"}, "target is one of"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(UserError, match=message):
        fit(DIGITS, **options)
