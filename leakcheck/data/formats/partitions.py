"""Dask DataFrames, which are read a partition at a time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from leakcheck.data.formats.frames import object_source
from leakcheck.data.formats.source import HEAD_ROWS, Source


def is_dask_frame(data: Any) -> bool:
    return hasattr(data, "npartitions") and hasattr(data, "to_delayed")


@dataclass(eq=False)
class PartitionedSource(Source):
    """A dataclass, because Dask looks into those, and computes the partitions before a worker reads them."""

    name: str
    head: pl.DataFrame
    estimated_bytes: int
    partitions: list[Any]
    library = "pandas"

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        import dask

        for partition in self.partitions:
            (frame,) = dask.compute(partition)
            yield from object_source(self.name, frame).batches(rows)

    def pieces(self, size: int) -> Sequence[Source]:
        each_bytes = self.estimated_bytes // len(self.partitions)
        return [replace(self, estimated_bytes=each_bytes, partitions=[each]) for each in self.partitions]


def partitioned_source(name: str, frame: Any) -> PartitionedSource:
    """Only the first rows are brought here."""
    import dask
    import pandas as pd

    partitions = frame.to_delayed()
    heads, most_rows = [], 0
    for partition in partitions:
        head, rows = dask.compute(partition.head(HEAD_ROWS), partition.shape[0])
        heads.append(head)
        most_rows = max(most_rows, rows)
        if sum(map(len, heads)) >= HEAD_ROWS:
            break
    first = object_source(name, pd.concat(heads))
    return PartitionedSource(name, first.head, len(partitions) * most_rows * first.row_bytes, partitions)
