"""What each column's cells are measured against: its spread, and how common its values are."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.equal_rows import compared_columns, equal_rows
from leakcheck.evidence.links.keyed import first_rows
from leakcheck.evidence.sample import sample
from leakcheck.evidence.sharing import shared
from leakcheck.randomness import spread_sample

Hashes = NDArray[np.uint64]
GAUGED_ROWS, CELLS_AT_ONCE = 4_000, 2**23
OUTLYING = 0.002  # a few wild values must not stretch the scale
FAR = 1e6  # from every standardised value
CODES_PER_DEVIATION = 32
SAME_COLUMN, MOST_CORRELATED, FEWEST_CORRELATED = 0.999999, 64, 30  # rank correlation; columns; rows
LONGEST_FOLDED = 100  # bytes


@dataclass(frozen=True, eq=False)
class Gauge:
    name: str
    centre: float
    deviation: float  # 0 where cells are only equal or not
    known: Hashes  # of the sampled values, ascending
    shares: Floats  # of the other rows that have each of these
    rarest: float
    information: float  # the column's entropy

    def places(self, frame: pl.DataFrame) -> Floats:
        """Numbers in standard deviations. Different categories, and blanks, lie at least one apart."""
        if not self.deviation:
            return (hashes(frame[self.name]) >> np.uint64(40)).astype(np.float64)
        places = (frame[self.name].to_numpy() - self.centre) / self.deviation
        return np.asarray(np.nan_to_num(places, nan=-FAR, posinf=2 * FAR, neginf=-2 * FAR).clip(-1e30, 1e30))

    def codes(self, frame: pl.DataFrame) -> NDArray[np.uint8]:
        """A byte for each cell, in which near values are near. They wrap around; blanks go where values are fewest."""
        if not self.deviation:
            return hashes(frame[self.name]).astype(np.uint8)
        steps = (frame[self.name] - self.centre) * (CODES_PER_DEVIATION / self.deviation) + 2**20
        return steps.cast(pl.Int32, strict=False).fill_null(128).to_numpy().astype(np.uint8)

    def share_of(self, cells: Hashes) -> Floats:
        found = np.minimum(np.searchsorted(self.known, cells), len(self.known) - 1)
        return np.where(self.known[found] == cells, self.shares[found], self.rarest)


@shared
def distinct_rows(data: Dataset) -> Ints:
    """One of each set of equal rows. Only these are searched, so exact copies neither slow nor mislead the search."""
    return first_rows(equal_rows(data).nodes).astype(np.int32)


@shared
def gauged_rows(data: Dataset) -> pl.DataFrame:
    rows = sample(data)[list(compared_columns(data))]
    return rows[spread_sample(len(rows), GAUGED_ROWS)].unique(maintain_order=True)


@shared
def gauges(data: Dataset) -> Sequence[Gauge]:
    """One for each compared column, the most telling first."""
    return sorted(map(_gauge, gauged_rows(data)), key=lambda gauge: (-round(gauge.information, 6), gauge.name))


@shared
def unrelated_gauges(data: Dataset) -> Sequence[Gauge]:
    """Without the columns that only repeat another in other units, which would count the same evidence twice."""
    rows = gauged_rows(data)[spread_sample(len(gauged_rows(data)), GAUGED_ROWS // 4)]
    numeric = [gauge.name for gauge in gauges(data) if gauge.deviation][:MOST_CORRELATED]
    ranks = rows[numeric].select(pl.all().rank().fill_null(0)).to_numpy()
    if len(numeric) < 2 or len(ranks) < FEWEST_CORRELATED:
        return gauges(data)
    with np.errstate(invalid="ignore", divide="ignore"):
        is_repeat = np.tril(np.abs(np.corrcoef(ranks.T)) > SAME_COLUMN, -1).any(axis=1)
    repeats = set(compress(numeric, is_repeat))
    return [gauge for gauge in gauges(data) if gauge.name not in repeats]


def similarity(data: Dataset, rows: Ints, partners: Ints) -> Floats:
    """One less the mean difference of the cells, in standard deviations and at most one each."""
    chosen, parts = gauges(data), []
    for batch in np.array_split(np.arange(len(rows)), len(rows) * len(chosen) // CELLS_AT_ONCE + 1):
        ours, theirs = (places_of(chosen, data.table.fetch(each[batch], names_of(chosen))) for each in (rows, partners))
        parts.append(1 - np.minimum(np.abs(ours - theirs), 1).mean(axis=0))
    return np.concatenate(parts)


def names_of(chosen: Sequence[Gauge]) -> list[str]:
    return [gauge.name for gauge in chosen]


def places_of(chosen: Sequence[Gauge], frame: pl.DataFrame) -> Floats:
    """A row of the result for each column."""
    places = np.empty((len(chosen), frame.height))
    for row, gauge in zip(places, chosen, strict=True):
        row[:] = gauge.places(frame)
    return places


def hashes(column: pl.Series) -> Hashes:
    """Case and spacing are ignored, except in long texts, which other rules compare."""
    if column.dtype != pl.String:
        return column.hash(seed=4).to_numpy()
    exact = column.hash(seed=4)
    short = column.filter(column.str.len_bytes() <= LONGEST_FOLDED).unique()
    folded = short.str.to_uppercase().str.replace_all(r"\s{2,}|[^\S ]", " ")
    return exact.replace(short.hash(seed=4), folded.hash(seed=4)).to_numpy()


def _gauge(column: pl.Series) -> Gauge:
    known, counts = np.unique(hashes(column), return_counts=True)
    rarest, shares = 0.5 / len(column), counts / len(column)
    others = np.maximum((counts - 1) / len(column), rarest)
    return Gauge(column.name, *_spread(column), known, others, rarest, float(-(shares * np.log(shares)).sum()))


def _spread(column: pl.Series) -> tuple[float, float]:
    values = np.sort(column.filter(column.is_finite()).to_numpy()) if column.dtype == pl.Float64 else np.empty(0)
    if not len(values) or values[0] == values[-1]:
        return 0.0, 0.0
    trimmed = int(len(values) * OUTLYING)
    values = values.clip(-1e150, 1e150)  # their squares must not overflow
    return float(values[len(values) // 2]), float(
        values.clip(values[trimmed], values[-1 - trimmed]).std() or values.std()
    )
