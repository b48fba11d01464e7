import io
import re
from xml.etree import ElementTree

import matplotlib
import pytest
from msgspec.structs import replace
from PIL import Image
from random_models import random_model

from dnm2hw.model import Priority, Rule
from dnm2hw.netlist import lower
from dnm2hw.report.figures.plotting import INK, render
from dnm2hw.report.pictures import pictures
from dnm2hw.report.subject import Subject


def texts(figure):
    return list(ElementTree.fromstring(render(figure, "svg")).iter("{http://www.w3.org/2000/svg}text"))


def figures(model):
    return {name: picture.figure for name, picture in pictures(Subject(model)).items()}


@pytest.mark.parametrize(("soma", "dendrites"), [("priority", 3), ("vote", 30), ("priority", 500)])
def test_the_schematic_has_the_netlists_comparators_and_dendrites(soma, dendrites):
    model = random_model(1, soma, dendrites=dendrites)
    wires = lower(model).gates.names
    drawn = texts(figures(model)["circuit"])
    boxes = [text.text for text in drawn if text.text.startswith("x") and INK in text.get("style")]
    assert len(boxes) == len([wire for wire in wires if wire.startswith("x")])
    assert [text.text[1:] for text in drawn if re.fullmatch(r"d\d+", text.text)] == [
        wire.removeprefix("dendrite_") for wire in wires if wire.startswith("dendrite_")
    ]


def test_a_large_neuron_accounts_for_every_dendrite():
    captions = " ".join(text.text for text in texts(figures(random_model(1, "vote", dendrites=500))["morphology"]))
    assert sum(map(int, re.findall(r"(\d+) dendrites", captions))) == 500


@pytest.mark.parametrize("branches", [(), (Rule(1, ((),)),), (Rule(1, ((),) * 40),)])
def test_circuits_without_synapses(loans, branches):
    drawn = figures(replace(loans, inputs=(), soma=Priority(branches, 0), evidence=None, curve=(), training=None))
    assert list(drawn) == ["morphology", "circuit"]
    assert all("loan" in [text.text for text in texts(figure)] for figure in drawn.values())


def test_the_confusion_matrix_has_true_classes_in_rows(loans):
    cells = [text.text for text in texts(figures(loans)["confusion"])]
    assert " ".join(cells[:9]) == "2 1 0 0 2 0 0 0 1"
    assert "83.33% right, of 6 training rows" in cells


def test_names_stay_text_whatever_the_users_settings(hostile):
    with matplotlib.rc_context({"text.usetex": True}):
        drawn = figures(hostile)
        for name, figure in drawn.items():
            shown = "\n".join(text.text for text in texts(figure))
            assert r"$\x$" in shown
            assert name == "curve" or all(part in shown for part in ("<b>x</b>", "年齢", r"a\nb\x1b[31m"))
        for name in ("circuit", "curve"):
            darkest, _ = Image.open(io.BytesIO(render(drawn[name], "png"))).convert("L").getextrema()
            assert darkest < 100
