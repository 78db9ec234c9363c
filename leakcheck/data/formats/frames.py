"""Tables that Polars holds or scans."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from leakcheck.data.formats.limits import require_few_columns, require_shallow
from leakcheck.data.formats.objects import as_polars, without_objects
from leakcheck.data.formats.source import HEAD_ROWS, Source, column_names
from leakcheck.errors import InputError

Frame: TypeAlias = pl.DataFrame | pl.LazyFrame


class FrameSource(Source):
    def __init__(self, name: str, frame: Frame, path: Path | None = None) -> None:
        self.name = name
        self.paths = [path] if path else []
        schema = frame.collect_schema()
        require_few_columns(name, len(schema))
        require_shallow(name, max(map(_depth, schema.values()), default=0))
        if pl.Object in schema.values():
            frame = without_objects(frame.lazy().collect())
        self._frame = with_usable_names(frame)
        lazy = self._frame.lazy()
        self.head = lazy.head(HEAD_ROWS).collect()
        self.rows: int = self.head.height if self.head.height < HEAD_ROWS else lazy.select(pl.len()).collect().item()
        self.estimated_bytes = self.rows * self.row_bytes

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        if self.head.height < HEAD_ROWS:
            return self.head.iter_slices(rows)
        if isinstance(self._frame, pl.DataFrame):
            return self._frame.iter_slices(rows)
        return iter(self._frame.collect_batches(chunk_size=rows))

    def pieces(self, size: int) -> Sequence[Source]:
        if isinstance(self._frame, pl.LazyFrame) or self.estimated_bytes <= size:
            return [self]  # a query may give its rows in another order each time
        return [FrameSource(self.name, each) for each in self._frame.iter_slices(size // self.row_bytes + 1)]


def with_usable_names(frame: Frame) -> Frame:
    written = frame.collect_schema().names()
    names = column_names(written)
    return frame if names == written else frame.select(pl.nth(at).alias(each) for at, each in enumerate(names))


def object_source(name: str, data: Any) -> FrameSource:
    """A pandas, Polars, Arrow or NumPy object, or a list of records. The object is never changed."""
    library = "pandas" if hasattr(data, "iloc") else type(data).__module__.partition(".")[0]
    try:
        source = FrameSource(name, as_polars(name, data, library))
    except InputError:
        raise
    except (TypeError, ValueError, RecursionError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"cannot read {name} (a {type(data).__name__}) as a table: {error}") from error
    source.library = library
    return source


def _depth(dtype: Any) -> int:
    if isinstance(dtype, pl.Struct):
        return 1 + max((_depth(field.dtype) for field in dtype.fields), default=0)
    return 1 + _depth(dtype.inner) if isinstance(dtype, pl.List | pl.Array) else 0
