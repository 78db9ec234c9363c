"""Rows whose features are equal."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import mask_of
from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.chance import Repeats, judge_repeats
from leakcheck.evidence.features import features
from leakcheck.evidence.identifiers import possible_ids
from leakcheck.evidence.links.keyed import fingerprints, nodes_by_key
from leakcheck.evidence.links.link import NONE, LinkKind, Links
from leakcheck.evidence.sample import sample
from leakcheck.evidence.sharing import shared
from leakcheck.execution.table import ROW
from leakcheck.wording import listed

MISSING_CODES = [-1.0, -9.0, -99.0, -999.0, -9999.0, -99999.0, 99.0, 999.0, 9999.0, 99999.0]
MISSING_WORDS = ["?", "-", ".", "None", "none", "unknown", "Unknown", "missing", "Missing"]
WITHHELD_ROWS = 20


@shared
def compared_columns(data: Dataset) -> Sequence[str]:
    """The features, less those that would hide every copy: a possible ID, and those that one split leaves blank."""
    rows = sample(data)
    gappy = [name for name in features(data) if rows[name].null_count() >= WITHHELD_ROWS]
    withheld: set[str] = set()
    for parts in data.assignment.splits.values() if gappy else ():
        inside = parts[data.assignment.part_of_row[rows[ROW].to_numpy()]]
        own, others = rows[gappy].filter(inside).null_count().row(0), rows[gappy].filter(~inside).null_count().row(0)
        if inside.sum() >= WITHHELD_ROWS:
            withheld |= {
                name
                for name, here, there in zip(gappy, own, others, strict=True)
                if here == inside.sum() and 2 * there < (~inside).sum()
            }
    if withheld:
        data.assume(
            f"Blank throughout one split, and so not compared when looking for copies: {listed(sorted(withheld))}."
        )
    if not (names := [name for name in features(data) if name not in withheld]):
        raise NotChecked("the splits share no feature column")
    doubtful = possible_ids(data, names)
    return [name for name in names if name not in doubtful]


@shared
def equal_rows(data: Dataset) -> Links:
    names = tuple(compared_columns(data))
    columns = _identity(data)
    return Links(names, nodes_by_key(data, columns, partial(_keys, names, columns)), is_certain=False)


@shared
def repeats(data: Dataset) -> Repeats:
    return judge_repeats(data, _identity(data), equal_rows(data).nodes)


@shared
def copies(data: Dataset) -> Links:
    """The equal rows that chance does not explain."""
    equal = equal_rows(data)
    is_copy = mask_of(repeats(data).copied, len(data) + 1)
    return Links(equal.columns, np.where(is_copy[equal.nodes], equal.nodes, NONE))


def parting_times(data: Dataset) -> Sequence[str]:
    """In a series or a log of edges, rows at different times are never copies."""
    return data.columns.time if data.columns.series or data.columns.link else ()


def _identity(data: Dataset) -> list[str]:
    return [*compared_columns(data), *parting_times(data)]


def _keys(names: Sequence[str], columns: Sequence[str], chunk: pl.DataFrame) -> pl.DataFrame:
    keys = fingerprints(chunk[list(columns)], chunk[ROW])
    empty = _empty_rows(chunk, names)
    return keys.filter(~pl.col(ROW).is_in(empty.implode())) if len(empty) else keys


def _empty_rows(chunk: pl.DataFrame, names: Sequence[str]) -> pl.Series:
    """The rows that are missing throughout, or hold one missing-value code throughout."""
    codes: dict[pl.DataType, Sequence[object]] = {
        pl.Float64(): MISSING_CODES if len(names) > 1 else [],
        pl.String(): MISSING_WORDS,
    }
    for name in names:
        column = chunk[name]
        chunk = chunk.filter(
            column.is_in(codes[column.dtype]).fill_null(True) if codes.get(column.dtype) else column.is_null()
        )
        if chunk.is_empty():
            return chunk[ROW]
    numbers = [name for name in names if chunk[name].dtype == pl.Float64]
    is_one_code = (
        (pl.min_horizontal(numbers) == pl.max_horizontal(numbers)).fill_null(True) if numbers else pl.lit(True)
    )
    return chunk.filter(is_one_code)[ROW]


def _find(data: Dataset) -> Iterator[Links]:
    yield copies(data)
    yield equal_rows(data)


EQUAL_ROWS = LinkKind("duplicate-rows", _find)
