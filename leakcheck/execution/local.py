"""What the executors for one machine share."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from leakcheck.execution.executor import ROW, Chunk, Executor, Item, Keep, Result, Shared


class Local(Executor):
    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(function, items)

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
