"""Processor time and peak memory, of a command or of a call. The memory figures are those of Linux."""

import os
import resource
import subprocess
import sys
import time
from typing import NamedTuple

# A child's peak counts its parent's memory at the fork, so a small process stands between.
_STARTER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"


def duration(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def command(*arguments, package=None):
    """A whole run of dnm2hw, or of the copy in the folder `package`. The memory is that of its largest process."""
    line = [sys.executable, "-S", "-c", _STARTER, sys.executable, "-m", "dnm2hw", *arguments]
    env = os.environ | ({"PYTHONPATH": str(package)} if package else {})
    done = subprocess.run([*map(str, line)], capture_output=True, text=True, env=env)
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def processor_time():
    """Of all threads, and of the tools that have ended."""
    tools = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + tools.ru_utime + tools.ru_stime


def call(function, *arguments, clock=processor_time):
    """The seconds that it takes."""
    start = clock()
    function(*arguments)
    return clock() - start


def best_of(runs, measure, *arguments, **options):
    return min(measure(*arguments, **options) for _ in range(runs))
