"""The folds of a scikit-learn splitter."""

from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Ints
from leakcheck.data.splits.assignment import Assignment, of_folds
from leakcheck.data.splits.finding import split_columns
from leakcheck.data.splits.loaded import Loaded
from leakcheck.errors import InputError

MOST_FOLDS = 1_000


def from_splitter(splitter: Any, data: Any, loaded: Loaded) -> Assignment:
    rows = len(loaded.table)
    try:
        folds = list(islice(_folds(splitter, data, loaded), MOST_FOLDS + 1))
        positions = [(_positions(train, rows), _positions(held_out, rows)) for train, held_out in folds]
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"cannot take folds from the {type(splitter).__name__}: {error}") from error
    if not 0 < len(folds) <= MOST_FOLDS:
        raise InputError(f"the splitter must give from 1 to {MOST_FOLDS:,} folds")
    assignment = of_folds(rows, positions)
    assignment.columns = split_columns(loaded)
    return assignment


def _folds(splitter: Any, data: Any, loaded: Loaded) -> Any:
    if not hasattr(splitter, "split"):
        return iter(splitter)
    table, columns = loaded.table, loaded.columns
    y = table.gather([columns.target], pl.col(columns.target)).to_numpy() if columns.target else None
    groups = None
    if columns.group and _takes_groups(splitter):
        key = columns.group[0]
        keys = pl.concat(table.summarise(key.columns, key.values)).fill_null("")
        # Splitters sort their groups, so whole numbers must sort as the user's own would.
        numbers = keys.cast(pl.Int64, strict=False)
        groups = (numbers if numbers.cast(pl.String).equals(keys) else keys).to_numpy()
    features = data if hasattr(data, "shape") else table.fetch(np.arange(len(table)), loaded.kinds)[list(loaded.kinds)]
    return splitter.split(features, y, groups)


def _takes_groups(splitter: Any) -> bool:
    """scikit-learn's own splitters warn about groups that they ignore."""
    is_built_in = type(splitter).__module__.startswith("sklearn.")
    return not is_built_in or "groups" in splitter.get_metadata_routing().split.requests


def _positions(given: Any, rows: int) -> Ints:
    array = np.asarray(given)
    return np.arange(rows)[
        array if array.dtype == bool else array.astype(np.intp, casting="same_kind" if array.size else "unsafe")
    ]
