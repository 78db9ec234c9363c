"""What the executors for one machine share."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from leakcheck.execution.executor import ROW, Chunk, Executor, Item, Keep, Result, Shared
from leakcheck.execution.threads import in_threads

FEW_SHARDS, OPENING_THREADS = 16, 4


class Local(Executor):
    @staticmethod
    def map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Opening a shard is mostly waiting. This needs no instance, since the data's size is not yet known."""
        due = list(items)
        return in_threads(function, due, OPENING_THREADS) if len(due) > FEW_SHARDS else map(function, due)

    def load(
        self, read: Callable[[Shared, Item, Keep], Result], shared: Shared, shares: Sequence[Item]
    ) -> tuple[list[Chunk], list[Result]]:
        chunks: list[Chunk] = []

        def keep(frame: pl.DataFrame) -> None:
            start = chunks[-1].end if chunks else 0
            chunks.append(Chunk(self._store(frame.with_row_index(ROW, start)), start, start + frame.height))

        return chunks, [read(shared, share, keep) for share in shares]

    @abstractmethod
    def _store(self, frame: pl.DataFrame) -> Any:
        """Keep a chunk, and return its handle."""
