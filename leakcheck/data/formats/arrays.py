"""Files of arrays that are mapped or streamed, not held: NumPy's .npy, and Arrow streams."""

from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.lib import format as npy
from numpy.typing import NDArray

from leakcheck.data.formats.frames import FrameSource
from leakcheck.data.formats.limits import MEGABYTE
from leakcheck.data.formats.objects import as_polars, from_numpy
from leakcheck.data.formats.source import HEAD_ROWS, Source
from leakcheck.data.formats.stored import Stored
from leakcheck.errors import InputError

PART_BYTES = 16 * MEGABYTE


class NpySource(Source):
    def __init__(self, stored: Stored) -> None:
        self.name, self.paths, self.estimated_bytes = stored.name, [stored.path], 2 * stored.size
        self._stored = stored
        array = self._mapped()
        self.head = from_numpy(self.name, np.array(array[:HEAD_ROWS] if array.shape else array))

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        array = self._mapped()
        for start in range(0, len(array), rows):
            yield from_numpy(self.name, np.array(array[start : start + rows]))

    def _mapped(self) -> NDArray[Any]:
        file = self._stored.seekable()
        with file.open("rb") if isinstance(file, Path) else file as opened:
            is_first_version = npy.read_magic(opened) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            shape, is_fortran, dtype = read_header(opened)
            if dtype.hasobject:
                raise InputError(f"{self.name} holds pickled objects, which can run code. Save it as Parquet or CSV.")
            return np.memmap(opened, dtype, "r", opened.tell(), shape, "F" if is_fortran else "C")


class ArrowStreamSource(Source):
    """As Hugging Face's datasets are saved."""

    def __init__(self, stored: Stored) -> None:
        self.name, self.paths, self.estimated_bytes = stored.name, [stored.path], stored.size
        self._stored = stored
        with closing(self._parts()) as parts:
            self.head = next(parts).head

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        for part in self._parts():
            yield from part.batches(rows)

    def _parts(self) -> Generator[FrameSource, None, None]:
        import pyarrow

        with self._stored.open() as file, pyarrow.ipc.open_stream(file) as reader:
            waiting, size = [], 0
            for batch in reader:
                batch.validate(full=True)  # Polars trusts Arrow's offsets, and would crash on damaged ones
                waiting.append(batch)
                size += batch.nbytes
                if size > PART_BYTES:
                    yield self._part(pyarrow.Table.from_batches(waiting))
                    waiting, size = [], 0
            yield self._part(pyarrow.Table.from_batches(waiting, reader.schema))

    def _part(self, table: object) -> FrameSource:
        return FrameSource(self.name, as_polars(self.name, table, "pyarrow"))
