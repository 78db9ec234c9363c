"""Rows that are equal in every fine measurement, and differ only in what describes them, such as a source or a date.

Records of one entity with fixed attributes look the same, so these pairs are never certain.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.evidence.links.equal_rows import compared_columns
from leakcheck.evidence.links.keyed import fingerprints, nodes_by_key
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.near_rows.gauges import distinct_rows
from leakcheck.evidence.near_rows.pairs import Pairs
from leakcheck.evidence.sample import sample
from leakcheck.execution.table import ROW

HOW = "equal in every measurement"
FEWEST_MEASUREMENTS, FEWEST_OTHERS, DISTINCT_SHARE = 5, 2, 0.3


def redescribed_rows(data: Dataset) -> Iterator[Pairs]:
    names = compared_columns(data)
    measured = [name for name in names if data.kinds[name] is Kind.NUMBER and _is_fine(sample(data)[name])]
    if len(measured) < max(FEWEST_MEASUREMENTS, len(names) / 2) or len(names) - len(measured) < FEWEST_OTHERS:
        return
    target = [name for name in data.columns.named_by("target") if not sample(data)[name].has_nulls()]
    nodes = nodes_by_key(data, [*measured, *target], partial(_keys, measured))
    rows = distinct_rows(data)
    rows = rows[(nodes[rows] != NONE) & (nodes[rows] != rows)]
    if len(rows):
        yield Pairs(HOW, rows.astype(np.int32), nodes[rows], is_certain=False)


def _is_fine(values: pl.Series) -> bool:
    distinct = np.unique(values.to_numpy())
    return len(distinct) >= DISTINCT_SHARE * len(values) and bool((np.floor(distinct) < distinct).any())


def _keys(measured: Sequence[str], chunk: pl.DataFrame) -> pl.DataFrame:
    """A row with blanks, or with one number throughout, was not measured."""
    rows = chunk.drop_nulls(measured).filter(pl.min_horizontal(measured) < pl.max_horizontal(measured))
    return fingerprints(rows.drop(ROW), rows[ROW])
