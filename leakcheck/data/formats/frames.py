"""Tables that Polars holds or scans: users' objects, Parquet, Arrow and JSON."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from leakcheck.data.formats.source import HEAD_ROWS, Source, column_names
from leakcheck.errors import InputError


class FrameSource(Source):
    def __init__(self, name: str, frame: pl.DataFrame | pl.LazyFrame, path: Path | None = None) -> None:
        self.name = name
        self.paths = [path] if path else []
        written = frame.collect_schema().names()
        self._frame = frame.rename(dict(zip(written, column_names(written), strict=True)))
        self.head = self._frame.lazy().head(HEAD_ROWS).collect()
        rows = self._frame.lazy().select(pl.len()).collect().item()
        self.estimated_bytes = rows * max(
            int(self.head.estimated_size()) // max(self.head.height, 1), 8 * self.head.width
        )

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        if isinstance(self._frame, pl.DataFrame):
            return self._frame.iter_slices(rows)
        return iter(self._frame.collect_batches(chunk_size=rows))


def object_source(name: str, data: Any) -> FrameSource:
    """A pandas, Polars, Arrow or NumPy object, or a list of records. The object is never changed."""
    library = "pandas" if hasattr(data, "iloc") else type(data).__module__.partition(".")[0]
    try:
        source = FrameSource(name, _as_polars(data, library))
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(f"cannot read {name} (a {type(data).__name__}) as a table: {error}") from error
    source.library = library
    return source


def _as_polars(data: Any, library: str) -> pl.DataFrame | pl.LazyFrame:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data
    if library == "pandas":
        return _from_pandas(data if data.ndim == 2 else data.to_frame())
    if isinstance(data, pl.Series) or hasattr(data, "__arrow_c_stream__"):
        return pl.DataFrame(data)
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        return pl.DataFrame(data, infer_schema_length=None, strict=False)
    if isinstance(data, list):
        return from_numpy(np.array(data, dtype=object))
    if library == "scipy" or hasattr(data, "__array__"):
        return from_numpy(data.toarray() if library == "scipy" else np.asarray(data))
    raise TypeError("give a path, or a pandas, Polars, Arrow or NumPy table")


def from_numpy(array: Any) -> pl.DataFrame:
    if array.dtype.names:
        return pl.DataFrame([_series(name, array[name]) for name in array.dtype.names])
    flat = array.reshape(len(array), int(np.prod(array.shape[1:])))
    return pl.DataFrame([_series(f"column_{position}", values) for position, values in enumerate(flat.T, 1)])


def _from_pandas(frame: Any) -> pl.DataFrame:
    named_levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named_levels:
        frame = frame.reset_index(named_levels)
    columns = zip(column_names(frame.columns), (values for _, values in frame.items()), strict=True)
    return pl.DataFrame([_from_pandas_column(name, values) for name, values in columns])


def _from_pandas_column(name: str, values: Any) -> pl.Series:
    dtype = str(values.dtype)
    if dtype.startswith(("period", "interval", "complex")):
        values, dtype = values.astype("string"), "string"
    if dtype in ("object", "category") or dtype.startswith("Sparse"):
        return _series(name, values.astype(object).where(values.notna(), None).to_numpy())
    return pl.Series(name, values)


def _series(name: str, values: Any) -> pl.Series:
    if values.dtype.kind == "M":
        values = values.astype("datetime64[us]")
    if values.dtype != object:
        return pl.Series(name, values)
    items = [item.tolist() if isinstance(item, np.ndarray | np.generic) else item for item in values]
    kinds = set(map(type, items)) - {type(None)}
    series = pl.Series(name, items, strict=False) if len(kinds) <= 1 else None
    if series is not None and series.dtype != pl.Object and series.null_count() == items.count(None):
        return series
    # Mixed values are read as a CSV file's would be, which loses none.
    return pl.Series(name, [None if item is None else str(item) for item in items], pl.String)
