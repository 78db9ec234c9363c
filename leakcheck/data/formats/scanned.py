"""Parquet and Arrow files, which Polars scans."""

from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy

import polars as pl

from leakcheck.data.formats.frames import FrameSource, with_usable_names
from leakcheck.data.formats.source import Source
from leakcheck.data.formats.stored import Stored


class ScannedSource(Source):
    """It holds no open file, so that there can be thousands, and each can be sent to a worker."""

    def __init__(self, stored: Stored, scan: Callable[..., pl.LazyFrame]) -> None:
        self._stored, self._scan = stored, scan
        first = FrameSource(stored.name, self._scanned())
        self.name, self.paths = stored.name, [stored.path]
        self.head, self.estimated_bytes, self._rows = first.head, first.estimated_bytes, range(first.rows)

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        if self._rows == range(self.head.height):
            return self.head.iter_slices(rows)
        frame = with_usable_names(self._scanned()).lazy().slice(self._rows.start, len(self._rows))
        return (
            frame.collect().iter_slices(rows)
            if len(self._rows) <= rows
            else iter(frame.collect_batches(chunk_size=rows))
        )

    def pieces(self, size: int) -> Sequence[Source]:
        if not self._stored.is_seekable:
            return [self]
        step = size // self.row_bytes + 1
        return [self._piece(self._rows[start : start + step]) for start in range(0, len(self._rows), step)]

    def _piece(self, rows: range) -> "ScannedSource":
        piece = copy(self)
        piece._rows, piece.estimated_bytes = rows, len(rows) * self.row_bytes
        return piece

    def _scanned(self) -> pl.LazyFrame:
        return self._scan(self._stored.seekable(), glob=False, hive_partitioning=False)
