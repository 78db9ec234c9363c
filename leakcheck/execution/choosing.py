"""Picks the executor that suits the data and the memory."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from leakcheck.errors import missing_extra
from leakcheck.execution.executor import Executor
from leakcheck.execution.in_memory import InMemory
from leakcheck.execution.memory import free_bytes, parse_size
from leakcheck.execution.spilling import Spilling
from leakcheck.settings import Scale

SMALLEST_CHUNK, LARGEST_CHUNK = 2**18, 2**24
CHUNKS_IN_BUDGET = 64
WORKING_COPIES = 4  # peak memory, as a multiple of the table's size
ALWAYS_FITS = 2**28


@contextmanager
def cluster_executor(scale: Scale, has_dask_frames: bool) -> Iterator[Executor | None]:
    """For the scheduler that was given, or else for the client that Dask frames are computed with, if any."""
    scheduler = _default_client() if scale.scheduler is None and has_dask_frames else scale.scheduler
    if scheduler is None:
        yield None
        return
    try:
        from leakcheck.execution.cluster import connected
        from leakcheck.execution.on_dask import OnDask
    except ImportError:
        raise missing_extra("--scheduler", "dask") from None
    chunk_bytes = LARGEST_CHUNK if scale.memory is None else _chunk_bytes(parse_size(scale.memory))
    with connected(scheduler) as cluster:
        yield OnDask(chunk_bytes, cluster)


def choose_executor(scale: Scale, table_bytes: int) -> Executor:
    if scale.memory is not None:
        budget = parse_size(scale.memory)
    elif table_bytes <= ALWAYS_FITS:
        return InMemory(LARGEST_CHUNK)
    else:
        budget = free_bytes() // 2
    chunk_bytes = _chunk_bytes(budget)
    return InMemory(chunk_bytes) if table_bytes * WORKING_COPIES <= budget else Spilling(chunk_bytes)


def _default_client() -> Any:
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):  # there is none
            return distributed.default_client()
    return None


def _chunk_bytes(budget: int) -> int:
    return min(max(budget // CHUNKS_IN_BUDGET, SMALLEST_CHUNK), LARGEST_CHUNK)
