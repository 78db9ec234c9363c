"""A table in chunks, and the three steps from which all evidence is staged.

The functions passed to these steps must be pure, and their merged result must not depend on where chunks end.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from leakcheck.arrays import Ints
from leakcheck.execution.executor import Executor, Result, Task

ROW = "__row__"  # every chunk has this column: the row's position in the whole table
Aligned = Mapping[str, NDArray[Any]]


@dataclass
class Table:
    executor: Executor
    chunks: list[Any] = field(default_factory=list)
    bounds: list[int] = field(default_factory=lambda: [0])

    def __len__(self) -> int:
        return self.bounds[-1]

    def append(self, chunk: pl.DataFrame) -> None:
        self.chunks.append(self.executor.keep(chunk.with_row_index(ROW, len(self))))
        self.bounds.append(len(self) + chunk.height)

    def summarise(
        self, columns: Iterable[str], summary: Callable[[pl.DataFrame], Result], aligned: Aligned | None = None
    ) -> Iterator[Result]:
        """One summary for each chunk, to be merged. `aligned` adds columns from arrays with a value for each row."""
        return self.executor.run(self._tasks(columns, summary, aligned or {}))

    def meet(
        self,
        columns: Iterable[str],
        keys: Callable[[pl.DataFrame], pl.DataFrame],
        resolve: Callable[[pl.DataFrame], Result],
        aligned: Aligned | None = None,
    ) -> Iterator[Result]:
        """Each chunk yields entries with a KEY column. Entries that share a key are resolved together, in row order."""
        return self.executor.exchange(self._tasks(columns, keys, aligned or {}), resolve)

    def fetch(self, rows: Ints, columns: Iterable[str]) -> pl.DataFrame:
        """These rows, in the order asked for."""
        names = _with_row(columns)
        order = np.argsort(rows, kind="stable")
        by_chunk = np.split(rows[order], np.searchsorted(rows[order], self.bounds[1:-1]))
        tasks = [
            Task(chunk, names, partial(_take, wanted - start))
            for number, (chunk, start, wanted) in enumerate(zip(self.chunks, self.bounds, by_chunk, strict=False))
            if len(wanted) or not number
        ]
        found: pl.DataFrame = pl.concat(self.executor.run(tasks), rechunk=True)
        return found if np.array_equal(rows, rows[order]) else found[np.argsort(order)]

    def gather(self, columns: Iterable[str], value: pl.Expr) -> pl.Series:
        """An expression's value for every row. Keep it narrow: the result is held whole."""
        return pl.concat(self.summarise(columns, lambda chunk: chunk.select(value).to_series()), rechunk=True)

    def _tasks(self, columns: Iterable[str], function: Callable[[pl.DataFrame], Any], aligned: Aligned) -> list[Task]:
        names = _with_row(columns)
        return [
            Task(chunk, names, partial(_beside, function, {name: array[start:end] for name, array in aligned.items()}))
            for chunk, start, end in zip(self.chunks, self.bounds, self.bounds[1:], strict=False)
        ]


def _with_row(columns: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*columns, ROW]))


def _take(positions: Ints, chunk: pl.DataFrame) -> pl.DataFrame:
    # Gathered text would still point into the chunk, and keep all of it in memory.
    return chunk[positions].with_columns(pl.col(pl.String) + "")


def _beside(function: Callable[[pl.DataFrame], Result], arrays: Aligned, chunk: pl.DataFrame) -> Result:
    return function(chunk.hstack([pl.Series(name, array) for name, array in arrays.items()]))
