"""Hashes rows, so that a row is recognised in whatever container or number type it comes back."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Real
from typing import Any

import numpy as np

from leakcheck.arrays import Ints

NUMERIC = "biuf"
MISSING = int(np.float32("nan").view(np.uint32))
MISSING_TYPES = ("NoneType", "NAType", "NaTType")
SPARSE_EDGE = 64  # dense columns are stacked before or after a sparse block


@dataclass(eq=False)
class Table:
    """32 bits for each cell, dense or sparse. A number's bits are those of its single-precision value."""

    cells: Any

    @property
    def width(self) -> int:
        return int(self.cells.shape[1])

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.cells, np.ndarray)

    @cached_property
    def keys(self) -> Ints:
        """A hash of each row. It is linear, so zeros add nothing and sparse rows equal their dense form."""
        if self.is_sparse:
            terms = _mixed(self.cells.indices) * self.cells.data
            totals = np.concatenate([np.zeros(1, np.uint64), terms.cumsum()])
            keys: Ints = np.diff(totals[self.cells.indptr])
        else:
            keys = np.einsum("ij,j->i", self.cells, _weights(self.width))
        return keys

    @cached_property
    def unordered_keys(self) -> Ints:
        """A hash of each row that does not depend on the order of the columns."""
        return Table(np.sort(self.dense_part, axis=1)).keys

    def only(self, columns: Any) -> "Table":
        return Table(self.cells[:, columns])

    @cached_property
    def dense_part(self) -> Any:
        if not self.is_sparse:
            return self.cells
        columns = np.arange(self.width)
        return self.cells[:, np.union1d(columns[:SPARSE_EDGE], columns[-SPARSE_EDGE:])].toarray()


def table_of(data: Any) -> Table | None:
    """A private copy of the data's cells. None for anything that reading might use up or compute."""
    if isinstance(data, np.ndarray):
        cells = _array(np.asarray(data))
    elif hasattr(data, "tocsr"):
        rows = data.tocsr()
        cells = type(rows)((_numbers(rows.data), rows.indices.copy(), rows.indptr.copy()), shape=rows.shape)
    elif isinstance(data, list | tuple):
        cells = _sequence(data)
    elif libraries := {kind.__module__.partition(".")[0] for kind in type(data).__mro__} & {"pandas", "polars"}:
        cells = _frame(data, "pandas" in libraries) if hasattr(data, "shape") else None
    elif type(data).__module__.startswith("pyarrow") and hasattr(data, "columns"):
        cells = np.column_stack([_array(np.asarray(column)) for column in data.columns])
    else:
        return None
    return Table(cells) if cells is not None and all(cells.shape) else None


def _frame(frame: Any, is_pandas: bool) -> Any:
    if len(frame.shape) == 1:
        return _array(frame.to_numpy())
    if is_pandas and all(isinstance(kind, np.dtype) and kind.kind in NUMERIC for kind in set(frame.dtypes)):
        return _array(frame.to_numpy())
    columns = (column for _, column in frame.items()) if is_pandas else frame.get_columns()
    return np.column_stack([_array(column.to_numpy()) for column in columns])


def _sequence(rows: Any) -> Any:
    if rows and isinstance(rows[0], list | tuple | np.ndarray) and len(set(map(len, rows))) == 1:
        return _array(np.array(rows, dtype=None if isinstance(rows[0], np.ndarray) else object))
    return _objects(list(rows))[:, None]


def _array(array: Any) -> Any:
    if not array.ndim or not array.size:
        return np.empty((0, 1), np.uint32)
    array = array.reshape(len(array), -1)
    if array.dtype.kind in NUMERIC:
        return _numbers(array)
    if array.dtype.kind in "mM":
        return _numbers(array.astype(array.dtype.kind + "8[us]").astype(np.int64))
    return np.column_stack([_objects(column.tolist()) for column in array.T])


def _numbers(values: Any) -> Any:
    with np.errstate(all="ignore"):
        # Adding zero turns -0.0 into 0.0.
        return np.add(values, np.float32(0), dtype=np.float32).view(np.uint32)


def _objects(values: list[Any]) -> Any:
    kinds = set(map(type, values))
    if kinds <= {float, bool}:
        return _numbers(np.array(values, np.float64))
    if kinds == {str}:
        return np.fromiter(map(hash, values), np.int64, len(values)).astype(np.uint32)
    is_number = {kind: issubclass(kind, Real | np.bool_) for kind in kinds}
    numbers = _numbers(np.array([value if is_number[type(value)] else 0 for value in values], np.float64))
    others = np.array([0 if is_number[type(value)] else _hash(value) for value in values], np.int64)
    return numbers + others.astype(np.uint32)


def _hash(value: Any) -> int:
    if type(value).__name__ in MISSING_TYPES:
        return MISSING
    return hash(value if isinstance(value, str) else repr(value))


@lru_cache(maxsize=32)
def _weights(width: int) -> Any:
    return _mixed(np.arange(width))


def _mixed(columns: Any) -> Any:
    """An odd, random-looking weight for each column number."""
    mixed = columns.astype(np.uint64) + np.uint64(1)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed *= np.uint64(factor)
        mixed ^= mixed >> np.uint64(29)
    return mixed | np.uint64(1)
