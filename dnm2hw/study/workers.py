"""Where a study's runs take place: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import TYPE_CHECKING

from joblib import Parallel, delayed

from dnm2hw.errors import UserError
from dnm2hw.study.dataset import Dataset
from dnm2hw.study.run import Result, Run

if TYPE_CHECKING:
    from distributed import Client

Job = tuple[Dataset, Run]
Outcomes = Iterator[tuple[int, Result | str]]  # by place among the jobs, in the order in which they end

_TIMEOUT = 5  # seconds, for the scheduler to answer and then for its first worker


@contextmanager
def workers(jobs: int | None, scheduler: str | None) -> Iterator[Callable[[Sequence[Job]], Outcomes]]:
    """Give a function that runs jobs in `jobs` processes, or on the cluster of a Dask `scheduler`.

    A cluster that cannot run them is refused at once.
    """
    if scheduler is None:
        yield partial(_locally, jobs or -1)
        return
    if not find_spec("distributed"):
        raise UserError("a scheduler needs Dask: pip install distributed")
    from distributed import Client, Security
    from distributed.comm import get_address_host_port

    try:
        # A client that fails on its own address hangs when it is closed, so look at that first.
        get_address_host_port(scheduler)
        if scheduler.startswith(("tls:", "wss:")) and not Security().get_connection_args("client")["ssl_context"]:
            raise ValueError("Dask's configuration names no TLS certificate")
        client = Client(scheduler, timeout=_TIMEOUT, set_as_default=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise UserError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_TIMEOUT)
        except TimeoutError as error:
            raise UserError(f"the scheduler at {scheduler} has no workers; start one with `dask worker`") from error
        for worker, installed in client.run(version, "dnm2hw", on_error="return").items():
            if installed != version("dnm2hw"):
                raise UserError(f"the worker at {worker} needs dnm2hw {version('dnm2hw')} installed")
        yield partial(_on_cluster, client)


def _locally(cores: int, jobs: Sequence[Job]) -> Outcomes:
    """A process that dies takes the pool with it. The next job then runs alone, to see whether it is the cause."""
    pending = dict(enumerate(jobs))
    alone = False
    while pending:
        batch = [min(pending)] if alone else list(pending)
        parallel = Parallel(cores, return_as="generator_unordered", batch_size=1)
        try:
            for place, outcome in parallel(delayed(_numbered)(index, *jobs[index]) for index in batch):
                del pending[place]
                yield place, outcome
        except BrokenExecutor as error:
            if alone:
                del pending[batch[0]]
                yield batch[0], f"its process died: {str(error).splitlines()[0]}"
            alone = not alone
        else:
            alone = False


def _numbered(place: int, dataset: Dataset, run: Run) -> tuple[int, Result | str]:
    return place, run.perform(dataset)


def _on_cluster(client: Client, jobs: Sequence[Job]) -> Outcomes:
    from distributed import as_completed

    # A table goes out as a task, which the scheduler can repeat. Scattered data would die with its worker.
    datasets = {dataset.name: dataset for dataset, _ in jobs}
    sent = {name: client.submit(lambda bound=dataset: bound, pure=False) for name, dataset in datasets.items()}
    places = {
        client.submit(run.perform, sent[dataset.name], pure=False): index for index, (dataset, run) in enumerate(jobs)
    }
    for future in as_completed(places, loop=client.loop):
        try:
            outcome = future.result()
        except Exception as error:  # its workers kept dying, or the scheduler went
            outcome = f"{type(error).__name__}: {error}"
        yield places[future], outcome
