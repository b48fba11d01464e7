"""What the tests of the hardware share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from dnm2hw import tools
from dnm2hw.cli import main
from dnm2hw.model import Format, Model, NumberInput
from dnm2hw.verification.simulate import missing_icarus

# Eight clocks to a bit, so that a simulated frame is short.
QUICK_BOARD = """
name = "quick"
target = "ice40"
device = "hx1k"
package = "tq144"
clock_mhz = 8
clock_pin = 21
rx_pin = 9
tx_pin = 8
baud = 1_000_000
"""


def needs(tool):
    """A program or a package. In CI a missing one is a failure."""
    missing = missing_icarus() if tool == "iverilog" else not tools.find(tool) and f"{tool} is not installed"
    return pytest.mark.skipif(bool(missing) and os.environ.get("CI") != "true", reason=str(missing))


@pytest.fixture(autouse=True, scope="module")
def short_benches():
    """For a folder's conftest.py. Small models need only a fraction of the vectors; the examples run with all."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dnm2hw.verification.verifier.Verifier.random_rows", 200)
        patch.setattr("dnm2hw.verification.vectors._BENCH_SAMPLES", 1024)
        patch.setattr("dnm2hw.verification.bus._ACCESSES", 300)
        yield


def dnm2hw(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def succeeds(*arguments):
    result = dnm2hw(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def fails(*arguments):
    """Everything that it printed."""
    result = dnm2hw(*arguments)
    assert result.exit_code != 0, result.output
    return result.output


def model_of(soma, classes=("a", "b"), **inputs):
    """Each input is a format such as "u4", or an Input."""
    ports = tuple(
        NumberInput(c, Format.parse(input_), 0.0) if isinstance(input_, str) else input_ for c, input_ in inputs.items()
    )
    return Model(
        label="class", classes=classes, features=tuple(input_.column for input_ in ports), inputs=ports, soma=soma
    )


def start_bench(module, test, build, top):
    """Run one test of tests/benches in Icarus, in a process of its own. It exits with 0 if the test passed."""
    runner = Path(__file__).with_name("benches") / "runner.py"
    command = [sys.executable, runner, module, test, top, build.folder / build.manifest.verilog]
    env = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    log = (build.folder / f"{test}.log").open("w")
    with log:
        return subprocess.Popen(command, cwd=build.folder, env=env, stdout=log, stderr=subprocess.STDOUT)


def passes_bench(module, test, build, top):
    assert start_bench(module, test, build, top).wait() == 0, (build.folder / f"{test}.log").read_text()
