"""Turns pandas, Arrow, NumPy and plain Python tables into Polars frames, whatever their types."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from leakcheck.data.formats.limits import require_few_columns
from leakcheck.data.formats.source import column_names

REFUSALS = (TypeError, ValueError, OverflowError, RuntimeError, pl.exceptions.PolarsError, pl.exceptions.PanicException)
SPELLED_OUT_TYPES = ("period", "interval", "complex")


def as_polars(name: str, data: Any, library: str) -> pl.DataFrame | pl.LazyFrame:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data
    if library == "pandas":
        return _from_pandas(data if data.ndim == 2 else data.to_frame())
    if library == "pyarrow" and hasattr(data, "column_names"):
        return pl.DataFrame(list(map(_from_arrow_column, column_names(data.column_names), data.columns)))
    if isinstance(data, pl.Series) or hasattr(data, "__arrow_c_stream__"):
        return pl.DataFrame(data)
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        return from_records(data)
    if isinstance(data, list):
        return from_numpy(name, np.array(data, dtype=object))
    if library == "scipy":
        require_few_columns(name, data.shape[-1])
        return from_numpy(name, data.toarray())
    if hasattr(data, "__array__"):
        return from_numpy(name, data if isinstance(data, np.ma.MaskedArray) else np.asarray(data))
    raise TypeError("give a path, or a pandas, Polars, Arrow or NumPy table")


def from_numpy(name: str, array: Any) -> pl.DataFrame:
    if array.ndim == 0:
        raise ValueError("it holds a single value")
    if array.dtype.names:
        return pl.DataFrame([_series(field, array[field]) for field in array.dtype.names])
    width = int(np.prod(array.shape[1:]))
    require_few_columns(name, width)
    columns = enumerate(array.reshape(len(array), width).T, 1)
    return pl.DataFrame([_series(f"column_{position}", values) for position, values in columns])


def from_records(records: Sequence[Any]) -> pl.DataFrame:
    if not all(isinstance(record, Mapping) for record in records):
        raise ValueError("not every item of the list is a record")
    keys = dict.fromkeys(key for record in records for key in record)
    return from_columns({key: [record.get(key) for record in records] for key in keys})


def from_columns(columns: Mapping[Any, Iterable[Any]]) -> pl.DataFrame:
    return pl.DataFrame(list(map(_from_items, column_names(columns), columns.values())))


def without_objects(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([_from_items(each.name, each.to_list()) if each.dtype == pl.Object else each for each in frame])


def _from_pandas(frame: Any) -> pl.DataFrame:
    named_levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named_levels:
        frame = frame.reset_index(named_levels)
    columns = zip(column_names(frame.columns), (values for _, values in frame.items()), strict=True)
    return pl.DataFrame([_from_pandas_column(name, values) for name, values in columns])


def _from_pandas_column(name: str, values: Any) -> pl.Series:
    dtype = str(values.dtype)
    if dtype.startswith(SPELLED_OUT_TYPES):
        return pl.Series(name, values.astype("string"))
    if isinstance(values.dtype, np.dtype) and dtype != "object":
        return _series(name, values.to_numpy())
    if dtype == "category":
        codes = pl.Series(values.cat.codes.to_numpy())
        return _from_pandas_column(name, values.cat.categories.to_series()).gather(codes.set(codes < 0, None))
    if dtype != "object" and not dtype.startswith("Sparse"):
        with suppress(*REFUSALS):
            return _plain(pl.Series(name, values))
    return _from_items(name, values.astype(object).where(values.notna(), None).to_numpy())


def _from_arrow_column(name: str, values: Any) -> pl.Series:
    if not any(word in str(values.type) for word in ("decimal256", "interval", "union", "run_end", "list_view")):
        with suppress(*REFUSALS):
            return _plain(pl.Series(name, values))
    return _from_items(name, values.to_pylist())


def _plain(series: pl.Series) -> pl.Series:
    return series.ext.storage() if isinstance(series.dtype, pl.BaseExtension) else series


def _series(name: str, values: Any) -> pl.Series:
    kind = values.dtype.kind
    if isinstance(values, np.ma.MaskedArray):
        return _series(name, values.data).scatter(np.flatnonzero(np.ma.getmaskarray(values)), None)
    if kind == "S" and values.ndim == 1:
        return _from_items(name, (each.decode(errors="backslashreplace") for each in values.tolist()))
    if (
        kind == "U"
        and np.frombuffer(values.astype(values.dtype.newbyteorder("=")).tobytes(), np.uint32).max(initial=0)
        > sys.maxunicode
    ):
        raise ValueError(f"column {name!r} holds something other than text")
    if kind in "mM":
        return pl.Series(name, values.astype(f"{kind}8[us]"))
    if kind not in "biuf" or values.ndim > 1:
        return _from_items(name, values.tolist())
    native = np.float64 if values.dtype.itemsize > 8 else values.dtype.newbyteorder("=")
    return pl.Series(name, values.astype(native, copy=False))


def _from_items(name: str, values: Iterable[Any]) -> pl.Series:
    items = [item.tolist() if isinstance(item, np.ndarray | np.generic) else item for item in values]
    kinds = set(map(type, items)) - {type(None)}
    # Polars takes the type of nested values from the first, and drops what does not fit it.
    if len(kinds) <= 1 and not any(
        issubclass(kind, dict | list | tuple | set | frozenset | Decimal | datetime) for kind in kinds
    ):
        with suppress(*REFUSALS):
            series = pl.Series(name, items)
            if series.dtype != pl.Object:
                return series
    if kinds and kinds <= {list, tuple} and all(isinstance(each, int | float) for item in items for each in item or ()):
        with suppress(*REFUSALS):
            is_whole = all(isinstance(each, int) for item in items for each in item or ())
            return pl.Series(name, items, pl.List(pl.Int64 if is_whole else pl.Float64))
    # Mixed values are read as a CSV file's would be, which loses none.
    return pl.Series(name, [None if item is None else _spelled(item) for item in items], pl.String)


def _spelled(item: Any) -> str:
    if isinstance(item, dict | list | tuple):
        with suppress(TypeError):
            item = json.dumps(item, ensure_ascii=False, separators=(",", ":"), sort_keys=True, default=_jsonable)
    text = sorted(map(str, item)) if isinstance(item, set | frozenset) else item
    return str(text).encode(errors="backslashreplace").decode()


def _jsonable(item: Any) -> Any:
    return item.tolist() if isinstance(item, np.ndarray | np.generic) else str(item)
