"""Runs a function over partitions of the data, here or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol, TypeVar

from pipeline.errors import UserError

Context = TypeVar("Context")
Result = TypeVar("Result")
PARTITION_SIZE = 2048
PARTITIONS_PER_WORKER = 3
WAIT_SECONDS = 30


class Runner(Protocol):
    def map(
        self, function: Callable[[Any, Any], Result], shared: object, jobs: Iterable[tuple[Context, object]]
    ) -> Iterator[tuple[Context, Result]]:
        """`function(shared, data)` for each `(context, data)`, in order and lazily. The context stays here."""


class LocalRunner:
    def map(
        self, function: Callable[[Any, Any], Result], shared: object, jobs: Iterable[tuple[Context, object]]
    ) -> Iterator[tuple[Context, Result]]:
        """Works a job ahead, so that the cores are not idle while the caller reads and writes rows."""
        with ThreadPoolExecutor(1) as thread:
            submitted = ((context, thread.submit(function, shared, data)) for context, data in jobs)
            yield from _in_order(submitted, 1)


LOCAL = LocalRunner()


class DaskRunner:
    def __init__(self, client: Any) -> None:
        self._client = client

    def map(
        self, function: Callable[[Any, Any], Result], shared: object, jobs: Iterable[tuple[Context, object]]
    ) -> Iterator[tuple[Context, Result]]:
        # As a task, not scattered: the scheduler can then make it again when the worker that held it dies.
        held = self._client.submit(_open, _Sealed(shared), pure=False)
        window = PARTITIONS_PER_WORKER * max(len(self._client.nthreads()), 1)
        submit = partial(self._client.submit, _call, function, held, pure=False)
        return _in_order(((context, submit(_Sealed(data))) for context, data in jobs), window)


@contextmanager
def runner_for(scheduler: str | None) -> Iterator[Runner]:
    if scheduler is None:
        yield LOCAL
        return
    try:
        import dask
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise UserError("--scheduler needs Dask. Install protolabel with its `dask` extra.") from None
    try:
        client = Client(scheduler, timeout=WAIT_SECONDS / 3)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}. Start one, or leave out --scheduler.") from error
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"}):
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError as error:
            raise UserError(f"The Dask scheduler at {scheduler} has no workers. Start some.") from error
        try:
            yield DaskRunner(client)
        except (KilledWorker, CancelledError, CommClosedError) as error:
            raise UserError(
                f"The Dask cluster at {scheduler} lost the work. See its logs and run this again; "
                "what was encoded is kept."
            ) from error


class _Sealed:
    """Keeps Dask from searching users' texts for the names of its own tasks."""

    def __init__(self, value: object) -> None:
        self.value = value


def _open(sealed: _Sealed) -> object:
    return sealed.value


def _call(function: Callable[[Any, Any], Result], shared: object, data: _Sealed) -> Result:
    return function(shared, data.value)


def _in_order(futures: Iterable[tuple[Context, Any]], ahead: int) -> Iterator[tuple[Context, Any]]:
    """The results, with so many more jobs under way."""
    running = deque[tuple[Context, Any]]()
    for each in futures:
        running.append(each)
        if len(running) > ahead:
            context, future = running.popleft()
            yield context, future.result()
    while running:
        context, future = running.popleft()
        yield context, future.result()
