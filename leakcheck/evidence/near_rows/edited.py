"""Copies in which one cell was changed or blanked, or the text was recased.

A row's hash is the sum of its cells' hashes, so leaving a column out is a subtraction. How many rows chance would have
differ in one cell only is estimated from the rows that differ in that cell and one more.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.near_rows.cells import WHOLE, Cells, summed_hashes
from leakcheck.evidence.near_rows.gauges import Gauge, Hashes, distinct_rows, gauged_rows, gauges, names_of
from leakcheck.evidence.near_rows.pairs import CERTAIN, DOUBTFUL, Pairs, chance_of
from leakcheck.execution.executor import KEY
from leakcheck.execution.table import ROW

HOW = "recased or edited in one cell"
RARITIES = np.array([32, 16, 8, 4, 2, 0])  # minus the log of how many rows independent columns would make agree
EXCESS, ALLOWANCE = 3.5, 0.3
DESIGNED = 0.4  # if this share of the rows differs from another in one column only, that column was varied on purpose
JUDGED_CELLS, FEWEST_JUDGED, JUDGED_COLUMNS = 2_000_000, 2_000, 24
CHOSEN = "__chosen__"


@dataclass(frozen=True, eq=False)
class _Tally:
    """For one column, and each of the RARITIES: the pairs that differ in that column only."""

    column: int
    only_blanks: bool
    found: Floats
    expected: Floats


def edited_copies(data: Dataset) -> Iterator[Pairs]:
    chosen, distinct = gauges(data), len(distinct_rows(data))
    if len(chosen) < 2 or distinct < 2:
        return
    suspects = _suspects(data)
    if not len(suspects):
        return
    judged = suspects[: max(JUDGED_CELLS // (len(chosen) * min(len(chosen), JUDGED_COLUMNS)), FEWEST_JUDGED)]
    judged, every = np.unique(judged), np.unique(suspects)
    cells = Cells(chosen, distinct, data.table.fetch(judged, names_of(chosen)))
    # Of the pairs that differ in two cells, a sample of whole groups holds half as large a part.
    tallies = list(_tallies(cells, Cells(chosen, distinct, gauged_rows(data)), 1 if len(judged) == len(every) else 2))
    for chance in (CERTAIN, DOUBTFUL):
        if wanted := _in_excess(tallies, chance):
            yield _pairs(data, every, wanted, chance == CERTAIN)
            return
    if len(judged) < len(every):
        data.assume(
            f"Of the {len(every):,} rows that share many cells with another, "
            f"the {len(judged):,} rarest were tested as edited copies."
        )


def _suspects(data: Dataset) -> Ints:
    """Rows that differ in two cells agree on a third of the columns. Those that do come in groups, "
    "the smallest first."""
    chosen, rows = gauges(data), distinct_rows(data)
    groups = []
    for third in (chosen[0::3], chosen[1::3], chosen[2::3]):
        keys = np.concatenate(list(data.table.summarise(names_of(third), partial(summed_hashes, third))))[rows]
        ordered = np.sort(keys)
        repeated = pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).unique()
        grouped = pl.DataFrame({ROW: rows, KEY: keys}).filter(pl.col(KEY).is_in(repeated.implode()))
        groups.append(grouped.with_columns(size=pl.len().over(KEY)))
    return pl.concat(groups).sort("size", KEY, maintain_order=True)[ROW].unique(maintain_order=True).to_numpy()


def _tallies(cells: Cells, typical: Cells, undercount: float) -> Iterator[_Tally]:
    has_partner = {column: cells.partners(column) > 0 for column in [WHOLE, *range(cells.width)]}
    busiest = sorted(
        (column for column, each in has_partner.items() if each.any()), key=lambda c: -has_partner[c].sum()
    )
    for column in busiest[: max(JUDGED_CELLS // (len(cells) * cells.width), JUDGED_COLUMNS)]:
        is_rare = cells.rarity(column) >= RARITIES[:, None]
        if not (found := is_rare & has_partner[column]).any():
            continue
        by_dependence = undercount * -np.expm1(-cells.expected_partners(column))
        rarity = typical.rarity(column)
        by_independence = (rarity >= RARITIES[:, None]) * np.exp(-rarity.clip(0)) * (cells.table_rows / len(typical))
        if (
            column == WHOLE
            or has_partner[column].sum() <= DESIGNED * cells.table_rows
            or _vary_widely(has_partner, column)
        ):
            yield _Tally(
                column, False, found.sum(axis=1) / 2, (is_rare @ by_dependence + by_independence.sum(axis=1)) / 2
            )
        if column != WHOLE and (is_blank := cells.is_blank(column)).any():
            expected = is_rare @ (by_dependence * is_blank) + by_independence @ typical.is_blank(column)
            yield _Tally(column, True, (found & is_blank).sum(axis=1), expected)


def _vary_widely(has_partner: Mapping[int, Mask], column: int) -> bool:
    """Whether other columns were edited about as often, as in a table full of edited copies."""
    return sum(2 * each.sum() >= has_partner[column].sum() for each in has_partner.values()) > 2


def _in_excess(tallies: Sequence[_Tally], limit: float) -> dict[tuple[int, bool], float]:
    """For each kind of edit that outnumbers chance, the lowest rarity at which it does."""
    wanted: dict[tuple[int, bool], float] = {}
    for level, rarity in enumerate(RARITIES):
        allowance = min(float(np.exp(-rarity / 4)) * 2, ALLOWANCE)
        for only_blanks in (True, False):
            kinds = [each for each in tallies if each.only_blanks == only_blanks]
            for each in _proven(sorted(kinds, key=lambda each: each.expected[level]), level, allowance, limit):
                wanted[each.column, only_blanks] = rarity
    return wanted


def _proven(tallies: Sequence[_Tally], level: int, allowance: float, limit: float) -> list[_Tally]:
    """Edits may be spread over the columns, or all be in one. The tallies come with the least expected first."""
    found, expected = np.array([[each.found[level] for each in tallies], [each.expected[level] for each in tallies]])
    pooled = [
        chance_of(*sums, EXCESS, allowance) < limit for sums in zip(found.cumsum(), expected.cumsum(), strict=True)
    ]
    return [
        each
        for place, each in enumerate(tallies)
        if (any(pooled[place:]) and found[place] >= 2 * expected[place] and found[place])
        or chance_of(found[place], expected[place], EXCESS, allowance) < limit / len(tallies)
    ]


def _pairs(data: Dataset, rows: Ints, wanted: Mapping[tuple[int, bool], float], is_certain: bool) -> Pairs:
    is_chosen = np.zeros(len(data), bool)
    is_chosen[rows] = True
    keys = partial(_keys, gauges(data), len(distinct_rows(data)), wanted)
    parts = data.table.meet(names_of(gauges(data)), keys, _within_groups, {CHOSEN: is_chosen})
    return Pairs.joined(HOW, list(parts), is_certain)


def _keys(
    chosen: Sequence[Gauge], distinct: int, wanted: Mapping[tuple[int, bool], float], chunk: pl.DataFrame
) -> pl.DataFrame:
    chunk = chunk.filter(CHOSEN)
    cells = Cells(chosen, distinct, chunk)
    entries = []
    for (column, only_blanks), rarity in wanted.items():
        key: Hashes = cells.without(column) + np.uint64(2 * (column + 1) + only_blanks)
        is_edit = cells.is_blank(column) if only_blanks else np.ones(len(cells), bool)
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
