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
SPARSE_EDGE = 32  # dense columns are stacked before or after a sparse block
BLOCK_CELLS = 1 << 15  # converted at a time, to stay in the processor's cache
MANY_ROWS = 2000


@dataclass(eq=False)
class Table:
    """Rows of cells, each read as 32 bits. A number's bits are those of its single-precision value."""

    values: Any  # sparse or dense bits, or a view of the caller's numbers, which are converted piecemeal
    is_bits: bool = True

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @cached_property
    def keys(self) -> Ints:
        """A hash of each row. It is linear, so zeros add nothing and sparse rows equal their dense form."""
        if self.is_sparse:
            sums: Ints = self.values @ _weights(self.width)
            return sums
        keys, step = np.empty(len(self), np.uint64), max(1, BLOCK_CELLS // self.width)
        for start in range(0, len(self), step):
            block = slice(start, start + step)
            np.einsum("ij,j->i", self.cells(block), _weights(self.width), out=keys[block])
        return keys

    @cached_property
    def unordered_keys(self) -> Ints:
        """A hash of each row that does not depend on the order of the columns."""
        return Table(np.sort(self.cells(), axis=1)).keys

    def only(self, columns: Any) -> "Table":
        return Table(self.values[:, columns], self.is_bits)

    def cells(self, rows: Any = slice(None), columns: Any = slice(None)) -> Any:
        """Dense bits. Of a wide sparse table, only the columns at its two edges count."""
        chosen = self._dense[rows][:, columns]
        return chosen if self.is_bits else _numbers(chosen)

    def glance(self, rows: int) -> Any:
        """The cells of about this many rows, evenly spread."""
        return self.cells(spread(len(self), rows))

    @cached_property
    def _dense(self) -> Any:
        if not self.is_sparse:
            return self.values
        edges = [*range(min(SPARSE_EDGE, self.width)), *range(max(SPARSE_EDGE, self.width - SPARSE_EDGE), self.width)]
        return self.values[:, edges].toarray()


def spread(length: int, count: int) -> slice:
    return slice(None, None, max(1, length // count))


def table_of(data: Any) -> Table | None:
    """None for anything that reading might use up or compute."""
    if (numbers := _plain_numbers(data)) is not None:
        return Table(numbers.reshape(len(numbers), -1), is_bits=False)
    if isinstance(data, np.ndarray):
        cells = _array(np.asarray(data))
    elif hasattr(data, "tocsr"):
        rows = data.tocsr()
        cells = type(rows)((_numbers(rows.data), rows.indices.copy(), rows.indptr.copy()), shape=rows.shape)
    elif isinstance(data, list | tuple):
        cells = _sequence(data)
    elif _is_frame(data):
        cells = _frame(data)
    elif type(data).__module__.startswith("pyarrow") and hasattr(data, "columns"):
        cells = _side_by_side([_array(np.asarray(column)) for column in data.columns])
    else:
        return None
    return Table(cells) if cells is not None and all(cells.shape) else None


def _is_frame(data: Any) -> bool:
    is_known = any(kind.__module__.startswith(("pandas", "polars")) for kind in type(data).__mro__)
    return is_known and hasattr(data, "to_numpy") and hasattr(data, "shape")


def _plain_numbers(data: Any) -> Any:
    if isinstance(data, np.ndarray):
        return np.asarray(data) if data.dtype.kind in NUMERIC and data.ndim and data.size else None
    if not _is_frame(data) or len(data.shape) != 2 or not all(data.shape):
        return None
    is_numeric = all(isinstance(kind, np.dtype) and kind.kind in NUMERIC for kind in set(data.dtypes))
    # pandas turns a mix of flags and numbers into objects unless it is given a type.
    return data.to_numpy(np.float64 if len(set(data.dtypes)) > 1 else None) if is_numeric else None


def _frame(frame: Any) -> Any:
    if len(frame.shape) == 1:
        return _column(frame)
    columns = frame.get_columns() if hasattr(frame, "get_columns") else (column for _, column in frame.items())
    return _side_by_side([_column(column) for column in columns])


def _column(column: Any) -> Any:
    if hasattr(column, "factorize") and not isinstance(column.dtype, np.dtype) and len(column) > MANY_ROWS:
        codes, distinct = column.factorize(use_na_sentinel=False)
        return _array(distinct.to_numpy())[codes]
    return _array(column.to_numpy())


def _side_by_side(columns: list[Any]) -> Any:
    return np.concatenate([column.T for column in columns]).T if columns else None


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


@lru_cache(maxsize=8)
def _weights(width: int) -> Any:
    """An odd, random-looking weight for each column."""
    mixed = np.arange(1, width + 1, dtype=np.uint64)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed *= np.uint64(factor)
        mixed ^= mixed >> np.uint64(29)
    return mixed | np.uint64(1)
