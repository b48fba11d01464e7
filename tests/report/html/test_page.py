import re
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image

import dnm2hw
from dnm2hw.api.reporting import add_page
from dnm2hw.emission.build import VERIFICATION, read_build
from dnm2hw.emission.manifest import to_json
from dnm2hw.emission.results import Mismatch, Verification
from dnm2hw.report.record import record_of

FIGURES = ["circuit", "confusion", "convergence", "curve", "morphology"]


def shown(path="build/report.html"):
    """The words of a page, without its drawings."""
    html = re.sub(r"<(style|svg|script)\b.*?</\1>", "", Path(path).read_text("utf-8"), flags=re.DOTALL)
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def test_a_model_alone_shows_its_training_rows_as_such(run):
    assert run("report").stdout == "Wrote model.html\n"
    page = shown("model.html")
    assert "Training accuracy 83.33% on 6 training rows Baseline 50.00% always no" in page
    assert "d2 yes if age &gt;= 32 50.00% 66.67% d3 maybe if job is clerk 66.67% 100.00%" in page
    assert "Not verified" in page
    assert "age in u7 age, for values from 0 to 127" in page


def test_other_rows_are_scored_but_never_shown(run):
    run("report", "--data", "rows.csv", "-o", "my dir/page.html")
    page = shown("my dir/page.html")
    assert "Accuracy 66.67% (9.43% to 99.16%) on 3 given rows" in page
    assert "d2 yes if age &gt;= 32 66.67% 50.00% 50.00% 66.67%" in page  # it also fires on the row of class never
    assert not re.search(r"77\.125|41\.375|pilot", page)


def test_the_page_is_self_contained_and_repeatable(run, loans):
    first = dnm2hw.write_report(loans, "a.html").read_text("utf-8")
    assert first == dnm2hw.write_report("model.json").read_text("utf-8")
    assert all(link.startswith("#") for link in re.findall(r'(?:href="|src="|url\()([^")]*)', first))
    assert str(Path.cwd()) not in first


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG")])
def test_figures_are_saved(run, kind, start):
    run("report", "--figures", "out", "--format", kind)
    files = sorted(Path("out").iterdir())
    assert [file.name for file in files] == [f"{name}.{kind}" for name in FIGURES]
    assert all(file.read_bytes().startswith(start) for file in files)


@pytest.mark.parametrize("name", ["model.html", "out/circuit.svg", "out/circuit.png"])
def test_only_untouched_output_is_replaced(run, loans, name):
    dnm2hw.save(replace(loans, evidence=None, training=None, curve=()), "model.json")  # which has few figures to draw
    arguments = "report", "-o", "model.html", "--figures", "out", "--format", "png" if "png" in name else "svg"
    assert run(*arguments).exit_code == run(*arguments).exit_code == 0
    written = Path(name).read_bytes()
    if "png" in name:
        Image.open(name).verify()
    Path(name).write_bytes(edited := written[:200] + b"mine" + written[204:])
    assert "in the way" in run(*arguments).stderr
    assert Path(name).read_bytes() == edited


def test_a_builds_page_shows_the_curve_and_repeated_rows(loans, table, tmp_path):
    page = shown(
        add_page(dnm2hw.emit(loans, tmp_path).folder, record_of(loans, table.take([0, 1]), table), loans.curve)
    )
    assert "Accuracy versus LUTs" in page
    assert "on 4 rows; the other 2 repeat training rows" in page


def test_a_real_build_until_its_verilog_changes(run, votes, table):
    build = dnm2hw.emit(votes)
    assert run("verify", "--engine", "yosys").exit_code == 0
    luts = dnm2hw.synth(place=False).luts
    page = shown(add_page(build.folder, record_of(votes, None, table)))
    assert "on 6 test rows" in page
    assert f"LUTs {luts} on ice40 Verilog Proved" in page
    assert shown(dnm2hw.write_report(build)) == page

    Path("build/model.v").write_bytes(build.verilog + b"// edited\n")
    page = shown(dnm2hw.write_report("build", "elsewhere.html"))
    assert "Not verified" in page
    assert not re.search("[Pp]roved|LUTs|test rows", page)

    dnm2hw.emit(votes)
    assert not Path("build/report.html").exists()


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"proof": "not proved"}, "Simulated"),
        ({"proof": "skipped"}, "Simulated"),
        ({"passed": False, "gate_level": True}, "Failed"),
        ({"passed": False, "mismatch": Mismatch("data", {"age": "77.125"}, {"age": 77}, "no", "yes")}, "Failed"),
    ],
)
def test_only_a_passed_proof_is_shown_as_proved(run, votes, changes, verdict):
    dnm2hw.emit(votes)
    counts = {"vectors": 9, "sources": {"random": 9}, "mismatches": 0, "synapses": 4, "synapses_decisive": 4}
    proved = Verification(
        digest=read_build(Path("build")).digest, passed=True, engine="yosys", proof="proved", gate_level=False, **counts
    )
    Path("build", VERIFICATION).write_bytes(to_json(replace(proved, **changes)))
    run("report", "build")
    assert f"Verilog {verdict}" in shown()
    assert not re.search(r"Proved|77\.125", shown())


def test_the_default_is_the_build_unless_the_model_is_newer(run, votes):
    dnm2hw.save(votes, "model.json")
    dnm2hw.emit(votes)
    assert run("report").stdout == f"Wrote {Path('build/report.html')}\n"
    dnm2hw.save(replace(votes, label="other"), "model.json")
    assert run("report").stdout == "Wrote model.html\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "in the way"),
        (("-o", "model.html", "--figures", "out"), "in the way"),
        (("-o", "model.json"), "ends in .html"),
        ((".",), "no finished build"),
        (("absent.json",), "No such file"),
        (("--data", "unlabelled.csv", "-o", "a.html"), "label column"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(run, arguments, message):
    Path("model.html").write_text("the user's own")
    Path("unlabelled.csv").write_text("age,job\n3,clerk\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run("report", *arguments)
    assert result.exit_code == 1
    assert message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
