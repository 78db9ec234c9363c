"""Makes one dataset of what scikit-learn hands to a splitter."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.formats.frames import object_source
from leakcheck.data.opening import open_dataset
from leakcheck.errors import InputError
from leakcheck.row_hashes import table_of
from leakcheck.settings import DataSettings
from leakcheck.splitting.old_split import unsplit
from leakcheck.wording import counted

WIDEST_ARRAY = 2_000


def open_arguments(features: Any, roles: Mapping[str, Any], **arrays: Any) -> AbstractContextManager[Dataset]:
    """Each of `arrays` is a role: None, a column's name, or values for the rows. Groups may have several columns."""
    frame, options = _table(features), dict(roles)
    for role, given in arrays.items():
        if given is None:
            continue
        names = [given]
        if not isinstance(given, str):
            columns = _columns(role, given, frame.height)
            frame, names = frame.hstack(columns), columns.columns
        if role == "group":
            options[role] = (*DataSettings.of({role: options.get(role)}).group, *names)
        elif len(names) == 1:
            options[role] = names[0]
        elif role == "target":  # several outputs are no classes to stratify by
            frame = frame.drop(names)
        else:
            raise InputError(f"{role} must hold one value for each row, not {len(names)}")
    return open_dataset(frame, DataSettings.of(options), unsplit)


def _table(features: Any) -> pl.DataFrame:
    """Sparse matrices and stacks of images are compared by a fingerprint, which finds exact copies only."""
    if isinstance(features, tuple | range):
        features = list(features)
    is_wide = isinstance(features, np.ndarray) and features[:1].size > WIDEST_ARRAY
    if (is_wide or hasattr(features, "tocsr")) and (table := table_of(features)):
        return pl.DataFrame({"fingerprint": table.keys}).select("row " + pl.first().cast(pl.String))
    return object_source("X", features).whole()


def _columns(role: str, given: Any, rows: int) -> pl.DataFrame:
    if hasattr(given, "iloc"):
        given = given.reset_index(drop=True)
    elif hasattr(given, "to_series") and not isinstance(given, pl.DataFrame):  # a pandas index
        given = given.to_series().reset_index(drop=True)
    columns = object_source(role, list(given) if isinstance(given, tuple | range) else given).whole()
    if columns.height != rows:
        raise InputError(
            f"{role} has {counted(columns.height, 'value')} for {counted(rows, 'row')}. "
            "In nested cross-validation, name a column of X, or pass the values as metadata."
        )
    numbers = [""] if columns.width == 1 else [f" {number}" for number in range(1, columns.width + 1)]
    return columns.rename({name: f"({role}{number})" for name, number in zip(columns.columns, numbers, strict=True)})
