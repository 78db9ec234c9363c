"""A table in chunks, and the three steps from which all evidence is staged.

The functions passed to these steps must be pure, and their merged result must not depend on where chunks end.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np
import polars as pl
from numpy.typing import NDArray

from leakcheck.arrays import Floats, Ints
from leakcheck.execution.executor import ROW, Chunk, Executor, Result, Task

__all__ = ["ROW", "Aligned", "Table"]
Aligned = Mapping[str, NDArray[Any]]


@dataclass
class Table:
    executor: Executor
    chunks: Sequence[Chunk]

    def __len__(self) -> int:
        return self.chunks[-1].end if self.chunks else 0

    def __reduce__(self) -> NoReturn:
        raise TypeError("a function that runs on chunks must not hold the whole dataset")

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
        by_chunk = np.split(rows[order], np.searchsorted(rows[order], [chunk.start for chunk in self.chunks[1:]]))
        tasks = [
            Task(chunk, names, _take, wanted - chunk.start)
            for chunk, wanted in zip(self.chunks, by_chunk, strict=True)
            if len(wanted) or chunk is self.chunks[0]
        ]
        found: pl.DataFrame = pl.concat(self.executor.run(tasks), rechunk=True)
        return found if np.array_equal(rows, rows[order]) else found[np.argsort(order)]

    def gather(self, columns: Iterable[str], value: pl.Expr) -> pl.Series:
        """An expression's value for every row. Keep it narrow: the result is held whole."""
        return pl.concat(self.summarise(columns, partial(_value_of, value)), rechunk=True)

    def array(self, columns: Iterable[str], values: Callable[[pl.DataFrame], NDArray[Any]]) -> NDArray[Any]:
        """As `gather`, for a function of each chunk. The result is never held twice."""
        whole = np.empty(0)
        for chunk, part in zip(self.chunks, self.summarise(columns, values), strict=True):
            if not chunk.start:
                whole = np.empty((len(self), *part.shape[1:]), part.dtype)
            whole[chunk.start : chunk.end] = part
        return whole

    def numbers(self, columns: Iterable[str], value: pl.Expr) -> Floats:
        """An expression's value for every row, with NaN for a blank."""
        return self.array(columns, lambda chunk: _value_of(value.cast(pl.Float64), chunk).to_numpy())

    def _tasks(self, columns: Iterable[str], function: Callable[[pl.DataFrame], Any], aligned: Aligned) -> list[Task]:
        names, joined = _with_row(columns), partial(_beside, function)
        return [
            Task(chunk, names, joined, {name: each[chunk.start : chunk.end] for name, each in aligned.items()})
            for chunk in self.chunks
        ]


def _with_row(columns: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*columns, ROW]))


def _value_of(value: pl.Expr, chunk: pl.DataFrame) -> pl.Series:
    return chunk.select(value).to_series()


def _take(chunk: pl.DataFrame, positions: Ints) -> pl.DataFrame:
    # Gathered text would still point into the chunk, and keep all of it in memory.
    return chunk[positions].with_columns(pl.col(pl.String) + "")


def _beside(function: Callable[[pl.DataFrame], Result], chunk: pl.DataFrame, arrays: Aligned) -> Result:
    return function(chunk.hstack([pl.Series(name, array) for name, array in arrays.items()]))
