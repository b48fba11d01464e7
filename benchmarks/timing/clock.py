"""Wall time and peak memory, of a command or of a call. The memory figures are those of Linux."""

import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# A child's peak counts its parent's memory at the fork, so a small process stands between.
_STARTER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    kibibytes: float

    def __str__(self):
        time = f"{self.seconds * 1000:.0f} ms" if self.seconds < 0.9995 else f"{self.seconds:.1f} s"
        return f"{time}, {self.kibibytes * 1024 / 1e6:,.0f} MB"


def command(*arguments):
    """A whole run of dnm2hw. The memory is that of its largest process, tools included."""
    line = [sys.executable, "-S", "-c", _STARTER, Path(sys.executable).with_name("dnm2hw"), *arguments]
    done = subprocess.run([*map(str, line)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def call(function, *arguments, **options):
    """The memory is what the call adds to this process."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = _peak(), time.perf_counter()
    function(*arguments, **options)
    return Cost(time.perf_counter() - start, _peak() - before)


def best_of(runs, measure, *arguments):
    return min(measure(*arguments) for _ in range(runs))


def _peak():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
