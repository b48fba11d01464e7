"""The first `make demo` of a newcomer, in fresh clones of an earlier commit and of HEAD.

    python benchmarks/first_start.py [COMMIT...]

Each clone gets this Python and empty caches, pip's too. Sizes are those of `du -m`. A clone's size includes its .venv
and its build. The caches lie outside it, and are mostly Yosys as machine code.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

ROOT = Path(__file__).parents[1]
RELEASE = "33be259"  # 0.1.0
CACHES = ("XDG_CACHE_HOME", "YOWASP_CACHE_DIR", "MPLCONFIGDIR")
OURS = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "NUMBA_CACHE_DIR", "VIRTUAL_ENV", "MAKEFLAGS")  # a newcomer has none


def megabytes(folder: Path) -> int:
    return int(subprocess.check_output(["du", "-sm", folder]).split()[0])


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def first_demo(commit: str, folder: Path, verbose: bool) -> tuple[float, float, float, int, int]:
    """Wall time, processor time and the longest silence in seconds, and the sizes of the clone and the caches."""
    clone, caches = folder / "clone", folder / "caches"
    subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
    subprocess.run(["git", "-C", clone, "checkout", "-q", commit], check=True)
    env = {name: value for name, value in os.environ.items() if name not in OURS}
    env |= {name: str(caches / name) for name in CACHES} | {"PIP_CACHE_DIR": str(folder / "downloads")}
    command = ["make", "demo", f"PYTHON={Path(sys.executable).resolve()}"]

    used, began = processor_seconds(), time.monotonic()
    spoke, silence, output = began, 0.0, b""
    with subprocess.Popen(command, cwd=clone, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as make:
        while chunk := make.stdout.read1():
            now = time.monotonic()
            spoke, silence, output = now, max(silence, now - spoke), output + chunk
            if verbose:
                click.echo(chunk.replace(b"\n", f"\n{now - began:5.1f}  ".encode()), nl=False, err=True)
    ended = time.monotonic()
    if make.returncode or not (clone / "build" / "report.html").exists():
        raise click.ClickException(f"the demo of {commit} failed:\n{output[-2000:].decode(errors='replace')}")
    return ended - began, processor_seconds() - used, max(silence, ended - spoke), megabytes(clone), megabytes(caches)


@click.command(help=__doc__)
@click.argument("commits", nargs=-1)
@click.option("--verbose", is_flag=True, help="Show each demo's output, with the seconds since its start.")
def main(commits: tuple[str, ...], verbose: bool) -> None:
    click.echo("| Commit | Time | Against the first | Processor time | Longest silence | Clone | Caches |")
    click.echo("|---" * 7 + "|")
    first = None
    for commit in commits or (RELEASE, "HEAD"):
        with tempfile.TemporaryDirectory() as folder:
            wall, used, silence, clone, caches = first_demo(commit, Path(folder), verbose)
        first = first or wall
        times = f"{wall:.0f} s | {wall / first:.2f} | {used:.0f} s | {silence:.1f} s"
        click.echo(f"| {commit} | {times} | {clone:,} MB | {caches:,} MB |")


if __name__ == "__main__":
    main()
