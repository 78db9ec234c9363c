"""Gives labelled rows back as the kind of table that the user gave."""

from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl

from leakcheck.data.formats.partitions import is_dask_frame
from leakcheck.data.origins import RowOrigins
from leakcheck.splitting.labelled import LabelledRows


def like_given(data: Any, rows: LabelledRows, origins: RowOrigins) -> Any:
    """The user's own tables are copied where they can be, so that indexes, names and types stay as they are."""
    tables = list(data.values()) if isinstance(data, Mapping) else data if isinstance(data, list) else [data]
    if all(map(is_dask_frame, tables)):
        return _partitioned(tables, rows)
    if origins.library == "pandas" and all(hasattr(each, "iloc") and each.ndim == 2 for each in tables):
        import pandas as pd

        frame = pd.concat(tables) if len(tables) > 1 else tables[0]
        return _labelled(frame, _old(frame.columns, rows), rows.labels())
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.drop(_old(data.collect_schema(), rows)).with_columns(rows.labels())
    if hasattr(data, "append_column"):
        labels = rows.labels().to_arrow(compat_level=pl.CompatLevel.oldest())
        return data.drop_columns(_old(data.column_names, rows)).append_column(rows.column, labels)
    stacked = pl.concat(rows.batches())
    if isinstance(data, np.ndarray) and not data.dtype.names:
        return np.column_stack([column.to_numpy().astype(object) for column in stacked])
    return origins.like_input(stacked)


def _labelled(frame: Any, old: list[Any], labels: pl.Series) -> Any:
    return frame.drop(columns=old).assign(**{labels.name: labels.to_numpy()})


def _partitioned(tables: list[Any], rows: LabelledRows) -> Any:
    import dask
    import dask.dataframe as dd

    frame = dd.concat(tables)
    old, partitions = _old(frame.columns, rows), frame.to_delayed()
    bounds = pairwise(accumulate(dask.compute(*(each.shape[0] for each in partitions)), initial=0))
    labelled = dask.delayed(_labelled)
    return dd.from_delayed(
        [labelled(each, old, rows.labels(*ends)) for each, ends in zip(partitions, bounds, strict=True)],
        divisions=frame.divisions if frame.known_divisions else None,
    )


def _old(names: Any, rows: LabelledRows) -> list[Any]:
    return [name for name in names if str(name).strip() in rows.left_out]
