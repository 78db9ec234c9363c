"""Copies in which one cell was changed or blanked, or the text was recased.

A row's hash is the sum of its cells' hashes, so leaving a column out is a subtraction. How many rows chance would have
differ in one cell only is estimated from the rows that differ in that cell and one more.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, lowest, mask_of, positions_of
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.keyed import are_repeated
from leakcheck.evidence.near_rows.cells import Cells, summed_hashes
from leakcheck.evidence.near_rows.gauges import Gauge, Hashes, distinct_rows, gauged_rows, names_of, unrelated_gauges
from leakcheck.evidence.near_rows.pairs import CERTAIN, DOUBTFUL, Pairs
from leakcheck.evidence.near_rows.tallies import Edit, in_excess, tallies
from leakcheck.execution.executor import KEY
from leakcheck.execution.table import ROW

HOW = "recased or edited in one cell"
JUDGED_CELLS, FEWEST_JUDGED, JUDGED_COLUMNS = 2_000_000, 2_000, 24
ALONE = np.uint64(2**64 - 1)
CHOSEN = "__chosen__"


def edited_copies(data: Dataset) -> Iterator[Pairs]:
    chosen, distinct = unrelated_gauges(data), len(distinct_rows(data))
    if len(chosen) < 2 or distinct < 2:
        return
    most_rows = max(JUDGED_CELLS // (len(chosen) * min(len(chosen), JUDGED_COLUMNS)), FEWEST_JUDGED)
    every, judged = _suspects(data, most_rows)
    if not len(every):
        return
    cells = Cells(chosen, distinct, data.table.fetch(judged, names_of(chosen)))
    # Of the pairs that differ in two cells, a sample of whole groups holds half as large a part.
    undercount = 1 if len(judged) == len(every) else 2
    most_columns = max(JUDGED_CELLS // (len(judged) * len(chosen)), JUDGED_COLUMNS)
    counted = list(tallies(cells, Cells(chosen, distinct, gauged_rows(data)), most_columns, undercount))
    for chance in (CERTAIN, DOUBTFUL):
        if wanted := in_excess(counted, chance):
            yield _pairs(data, every, wanted, chance == CERTAIN)
            return
    if len(judged) < len(every):
        data.assume(
            f"Of the {len(every):,} rows that share many cells with another, "
            f"the {len(judged):,} rarest were tested as edited copies."
        )


def _suspects(data: Dataset, most: int) -> tuple[Ints, Ints]:
    """The rows that agree with another on a third of the columns, as all that differ in two cells do.

    Also at most `most` of them: the smallest groups of agreeing rows, whole.
    """
    chosen, is_distinct = unrelated_gauges(data), mask_of(distinct_rows(data), len(data))
    priority = np.full(len(data), ALONE)
    for third in filter(None, (chosen[0::3], chosen[1::3], chosen[2::3])):
        keys = partial(_keys_of_third, third)
        for rows, own in data.table.meet(names_of(third), keys, _priorities, {CHOSEN: is_distinct}):
            priority[rows] = np.minimum(priority[rows], own)
    every = positions_of(priority != ALONE)
    if len(every) <= most:
        return every, every
    return every, np.sort(lowest(priority, most))


def _keys_of_third(third: Sequence[Gauge], chunk: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({ROW: chunk[ROW], KEY: summed_hashes(third, chunk)}).filter(chunk[CHOSEN])


def _priorities(keyed: pl.DataFrame) -> tuple[Ints, Ints]:
    """The rows that are not alone, each with a number that orders the groups by size."""
    grouped = keyed.filter(are_repeated(keyed[KEY]))
    sizes = grouped.select(pl.len().over(KEY)).to_series().to_numpy().astype(np.uint64)
    return grouped[ROW].to_numpy(), sizes << np.uint64(32) | grouped[KEY].to_numpy() >> np.uint64(32)


def _pairs(data: Dataset, rows: Ints, wanted: Mapping[Edit, float], is_certain: bool) -> Pairs:
    keys = partial(_keys, unrelated_gauges(data), len(distinct_rows(data)), wanted)
    parts = data.table.meet(names_of(unrelated_gauges(data)), keys, _within_groups, {CHOSEN: mask_of(rows, len(data))})
    left, right = map(np.concatenate, zip(*parts, strict=True))
    return Pairs(HOW, left, right, is_certain)


def _keys(chosen: Sequence[Gauge], distinct: int, wanted: Mapping[Edit, float], chunk: pl.DataFrame) -> pl.DataFrame:
    chunk = chunk.filter(CHOSEN)
    cells = Cells(chosen, distinct, chunk)
    entries = []
    for (column, is_blanking), rarity in wanted.items():
        key: Hashes = cells.without(column) + np.uint64(2 * (column + 1) + is_blanking)
        is_edit = cells.is_blank(column) if is_blanking else np.ones(len(cells), bool)
        entries.append(
            pl.DataFrame({ROW: chunk[ROW], KEY: key, "is_edit": is_edit}).filter(cells.rarity(column) >= rarity)
        )
    return pl.concat(entries)


def _within_groups(entries: pl.DataFrame) -> tuple[Ints, Ints]:
    """Each row with its group's first, last and previous row, since a large group has too many pairs."""
    row = pl.col(ROW).cast(pl.Int32)
    ends = {"first": row.first().over(KEY), "last": row.last().over(KEY), "previous": row.shift().over(KEY)}
    grouped = entries.filter(pl.col(KEY).is_duplicated()).filter(pl.col("is_edit").any().over(KEY))
    pairs = grouped.select(row, **ends).unpivot(index=ROW).filter(pl.col("value") != pl.col(ROW))
    return pairs[ROW].to_numpy(), pairs["value"].to_numpy()
