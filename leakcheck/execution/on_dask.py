"""The executor for a Dask cluster.

Every chunk and bucket is the result of a task, so the scheduler can compute again whatever a lost worker held.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import polars as pl

from leakcheck.execution.buckets import bucket_count, dealt
from leakcheck.execution.cluster import Cluster, Future
from leakcheck.execution.executor import ROW, Chunk, Executor, Item, Keep, Result, Shared, Task

CHUNKS_IN_PIECE = 4
CHUNKS_IN_BUCKET = 4  # a worker has more room than a budget assumes, and every bucket costs tasks


class OnDask(Executor):
    def __init__(self, chunk_bytes: int, cluster: Cluster) -> None:
        super().__init__(chunk_bytes)
        self.piece_bytes = CHUNKS_IN_PIECE * chunk_bytes
        self._cluster = cluster

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return self._cluster.results(self._cluster.submit(function, item) for item in items)

    def load(
        self, read: Callable[[Shared, Item, Keep], Result], shared: Shared, shares: Sequence[Item]
    ) -> tuple[list[Chunk], list[Result]]:
        cluster = self._cluster
        sent = cluster.submit(_same, shared)  # once, not with every share
        readings: list[Future] = []

        def start(share: Item) -> Future:
            readings.append(cluster.compute(_read, read, sent, share))
            return cluster.submit(_outline, readings[-1])

        chunks: list[Chunk] = []
        summaries = []
        for heights, summary in cluster.results(map(start, shares)):
            reading = readings.pop(0)
            for number, height in enumerate(heights):
                first = chunks[-1].end if chunks else 0
                chunks.append(Chunk(cluster.submit(_numbered, reading, number, first), first, first + height))
            summaries.append(summary)
        return chunks, summaries

    def run(self, tasks: Iterable[Task]) -> Iterator[Any]:
        return self._cluster.results(self._started(tasks))

    def exchange(self, tasks: Sequence[Task], resolve: Callable[[pl.DataFrame], Result]) -> Iterator[Result]:
        submit = self._cluster.submit
        keyed = list(self._started(tasks))
        key_bytes = sum(self._cluster.results(submit(_size, each) for each in keyed))
        buckets = bucket_count(key_bytes, CHUNKS_IN_BUCKET * self.chunk_bytes)
        # Neighbouring chunks are dealt together, or there would be a task for every chunk in every bucket.
        step = -(-len(keyed) // buckets)
        deals = [submit(_deal, buckets, *keyed[first : first + step]) for first in range(0, len(keyed), step)]
        hands = ([submit(_hand, deal, number) for deal in deals] for number in range(buckets))
        return self._cluster.results(submit(_resolve, resolve, *hand) for hand in hands)

    def clear(self) -> None:
        """Workers forget a chunk when the table lets go of its future."""

    def _started(self, tasks: Iterable[Task]) -> Iterator[Future]:
        for function, alike in groupby(tasks, attrgetter("function")):
            sent = self._cluster.submit(_same, function)  # once, since it may hold a large index
            for task in alike:
                yield self._cluster.submit(_apply, sent, task.chunk.handle, tuple(task.columns), task.argument)


def _same(shared: Shared) -> Shared:
    return shared


def _read(
    read: Callable[[Shared, Item, Keep], Result], shared: Shared, share: Item
) -> tuple[list[pl.DataFrame], Result]:
    frames: list[pl.DataFrame] = []
    return frames, read(shared, share, frames.append)


def _outline(reading: tuple[list[pl.DataFrame], Result]) -> tuple[list[int], Result]:
    frames, summary = reading
    return list(map(len, frames)), summary


def _numbered(reading: tuple[list[pl.DataFrame], Any], number: int, first_row: int) -> pl.DataFrame:
    return reading[0][number].with_row_index(ROW, first_row)


def _apply(function: Callable[..., Result], chunk: pl.DataFrame, columns: Sequence[str], argument: Any) -> Result:
    return function(chunk[list(columns)], argument)


def _size(keyed: pl.DataFrame) -> int:
    return int(keyed.estimated_size())


def _deal(buckets: int, *keyed: pl.DataFrame) -> list[pl.DataFrame]:
    return dealt(pl.concat(keyed), buckets)


def _hand(deal: Sequence[pl.DataFrame], bucket: int) -> pl.DataFrame:
    return deal[bucket]


def _resolve(resolve: Callable[[pl.DataFrame], Result], *hands: pl.DataFrame) -> Result:
    return resolve(pl.concat(hands))
