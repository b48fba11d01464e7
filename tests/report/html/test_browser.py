"""The page in headless Chromium. These need the extra `browser`, and chromium and chromedriver on the PATH."""

import importlib.util
import os
import shutil
import time
from xml.etree import ElementTree

import pytest
from PIL import Image
from random_models import random_lut_model, random_model

from dnm2hw import write_report

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1280,900"""

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and DRIVER and importlib.util.find_spec("selenium")) and not os.environ.get("CI"),
    reason="needs chromium, chromedriver and selenium",
)

# For each drawing: its smallest font on the screen, and the texts that leave it or lie on another.
MEASURE = """
return [...document.querySelectorAll("figure svg")].map((svg) => {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].map((text) => {
    const { a, b } = text.getScreenCTM();
    const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
    return { words: text.textContent, size, level: Math.abs(b) < 1e-6, box: text.getBoundingClientRect() };
  });
  const outside = ({ box }) =>
    box.left < frame.left - 1 || box.right > frame.right + 1 ||
    box.top < frame.top - 1 || box.bottom > frame.bottom + 1;
  const level = texts.filter((text) => text.level);
  const meet = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  const covered = level.filter((text, index) => level.slice(0, index).some((other) => meet(text.box, other.box)));
  const misplaced = [...texts.filter(outside), ...covered];
  return [Math.min(...texts.map((text) => text.size)), misplaced.map((text) => text.words)];
});
"""


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    assert CHROMIUM and DRIVER, "install chromium and chromium-driver"
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for flag in FLAGS.split():
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root otherwise
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as chromium:
        yield chromium


@pytest.fixture
def show(browser, tmp_path):
    yield lambda model, **options: browser.get(write_report(model, tmp_path / "report.html", **options).as_uri())
    assert browser.get_log("browser") == []  # no script failed, and nothing was asked of the network


def assert_legible(browser, least=2):
    drawings = browser.execute_script(MEASURE)
    assert len(drawings) >= least
    for smallest, misplaced in drawings:
        assert smallest >= 9
        assert misplaced == []
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_three_dendrites_are_legible(browser, show, loans):
    show(loans)
    assert_legible(browser)


def test_500_dendrites_are_legible_and_can_be_filtered(browser, show):
    show(random_model(1, "vote", dendrites=500, classes=10, columns=30))
    assert_legible(browser)
    assert browser.execute_script("return document.body.scrollHeight") < 5000
    browser.find_element("id", "filter").send_keys("D499")
    [row] = browser.find_elements("css selector", ".rules tbody tr:not([hidden])")
    assert row.text.startswith("d499")


@pytest.mark.parametrize("shape", [{}, {"luts": 400, "columns": 60, "ballots": 200, "classes": 10, "lut_inputs": 6}])
def test_a_lut_network_is_legible(browser, show, shape):
    show(random_lut_model(1, **shape))
    assert_legible(browser, least=1)


def test_a_detector_and_a_regression_are_legible(browser, show, detector, gauge, tmp_path):
    (rows := tmp_path / "rows.csv").write_text("age,job,loan\n8,clerk,anomaly\n20,clerk,normal\n40,farmer,normal\n")
    show(detector, data=rows)
    assert_legible(browser, least=5)
    rows.write_text("age,job,loan\n8,clerk,1\n20,clerk,2.5\n40,farmer,4\n")
    show(gauge, data=rows)
    assert_legible(browser, least=3)


def test_names_stay_text(browser, show, hostile):
    show(hostile)
    assert browser.execute_script("return [window.ran, document.scripts.length]") == [None, 1]
    assert browser.find_elements("tag name", "b") == []
    assert browser.title.startswith("A circuit for </title><b>")
    assert "</svg><script>ran=1</script>" in browser.find_element("id", "rules").text


def test_the_buttons_save_a_figure(browser, show, loans, tmp_path):
    show(loans)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    for kind in ("svg", "png"):
        browser.find_element("css selector", f"#circuit [data-save={kind}]").click()
        patience = time.monotonic() + 60
        while not (tmp_path / f"circuit.{kind}").exists() and time.monotonic() < patience:
            time.sleep(0.1)
    assert "age >= 32" in ElementTree.parse(tmp_path / "circuit.svg").getroot().itertext()
    darkest, lightest = Image.open(tmp_path / "circuit.png").convert("L").getextrema()
    assert darkest < 100 < lightest
