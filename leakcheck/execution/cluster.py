"""The connection to a Dask cluster: sends calls, brings back their results, and explains what goes wrong."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from typing import Any
from uuid import uuid4

import dask
import polars as pl
from dask.sizeof import sizeof
from distributed import Client, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from leakcheck.errors import InputError
from leakcheck.execution.threads import started_early
from leakcheck.version import __version__

Future = Any  # Dask's own annotations are incomplete
CONNECT_SECONDS = 4
WORKER_SECONDS = 20  # long enough for a worker that died to be restarted
CALLS_PER_THREAD = 4

sizeof.register(pl.DataFrame, pl.DataFrame.estimated_size)  # so that workers know when to spill


@contextmanager
def connected(scheduler: Any) -> Iterator["Cluster"]:
    """`scheduler` is an address, a cluster object, or a client, which is left open."""
    with ExitStack() as stack:
        client: Any = scheduler
        if not isinstance(scheduler, Client):
            stack.enter_context(_dask_silenced())
            client = stack.enter_context(closing(_new_client(scheduler)))
        stack.enter_context(client.as_current())  # for the first rows of Dask frames
        yield Cluster(client)


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        with _failures():
            self._await_a_worker()
            self.threads = max(sum(client.nthreads().values()), 1)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """An argument may be a future, which stands for its result."""
        with _failures():
            return self._client.submit(_guarded, _build(), function, *arguments, pure=False, key=_key(function))

    def compute(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """As `submit`, and the arguments may hold partitions of Dask collections too."""
        with _failures():
            return self._client.compute(dask.delayed(_guarded)(_build(), function, *arguments))

    def results(self, futures: Iterable[Future]) -> Iterator[Any]:
        return map(self.result, started_early(futures, CALLS_PER_THREAD * self.threads))

    def result(self, future: Future) -> Any:
        with _failures():
            while not _ends_soon(future):
                self._await_a_worker()
            return future.result()

    def _await_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError("the Dask scheduler has no workers. Start some with `dask worker ADDRESS`.") from None


class _PromptClient(Client):  # type: ignore[misc]
    def start(self, **options: Any) -> None:
        """Dask's own timeout does not cover a server that accepts the connection and then says nothing."""
        super().start(callback_timeout=CONNECT_SECONDS + 1, **options)


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs a traceback for each failure that is reported here anyway."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _new_client(address: Any) -> Any:
    try:
        return _PromptClient(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address}: {error}. Give the address that `dask scheduler` printed."
        ) from error


def _ends_soon(future: Future) -> bool:
    try:
        future.exception(timeout=CONNECT_SECONDS)
    except TimeoutError:
        return False
    return True


def _key(function: Callable[..., Any]) -> str:
    return f"leakcheck{getattr(function, '__name__', '')}-{uuid4().hex}"


@contextmanager
def _failures() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a frame that the user holds has to be sent
            yield
    except KilledWorker as error:
        raise InputError("one task took down every worker that ran it. Give the workers more memory.") from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise InputError("the connection to the Dask scheduler was lost") from error


@cache
def _build() -> str:
    """Workers compare rows by Polars' hashes, which differ between its versions and builds."""
    probe = pl.DataFrame({"text": ["leakcheck"], "number": [0.5]}).hash_rows(seed=1).item()
    return f"leakcheck {__version__} and Polars {pl.__version__} (build {probe % 2**16:04x})"


def _guarded(build: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """On the worker. Each call checks, because workers may join at any time."""
    if build != _build():
        raise InputError(f"a Dask worker has {_build()}. Every worker needs {build}, or copies would be missed.")
    try:
        return function(*arguments)
    except InputError as error:
        if isinstance(error.__cause__, FileNotFoundError):
            raise InputError(f"{error}. Every Dask worker must see the data at that path.") from error
        raise
