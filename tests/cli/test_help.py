import subprocess
import sys

from dnm2hw.cli import COMMANDS


def test_help_lists_every_command_and_loads_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "dnm2hw", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert set(COMMANDS) <= set(done.stdout.split())
    assert {"click", "numpy", "numba", "sklearn", "amaranth"} & set(done.stderr.split()) == {"click"}
