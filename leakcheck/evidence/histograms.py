"""How the values of a column are distributed in each part of the split, over all rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset, shown
from leakcheck.data.values import positions_in
from leakcheck.evidence.sample import sample
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.spellings import respellings

QUANTILES = np.linspace(0, 1, 21)[1:-1]
MOST_LEVELS = 250
PART = "__part__"


@dataclass(frozen=True, eq=False)
class Bins:
    """Cuts for numbers, or the commonest levels. After these bins come one for all else and one for blanks."""

    name: str
    cuts: Floats | None = None  # a bin holds the values up to and including its cut
    levels: pl.Series | None = None
    spellings: Mapping[str, str] = field(default_factory=dict)  # other ways of writing the levels

    def __len__(self) -> int:
        return len(self.cuts if self.cuts is not None else self.levels if self.levels is not None else ()) + 2

    def label(self, position: int) -> str:
        if position == len(self) - 1:
            return "(blank)"
        if self.cuts is not None and len(self.cuts):
            return f"≤ {self.cuts[position]:.4g}" if position < len(self.cuts) else f"> {self.cuts[-1]:.4g}"
        return shown(self.levels[position]) if self.levels is not None and position < len(self.levels) else "(other)"

    def count(self, chunk: pl.DataFrame) -> Ints:
        """The rows in each bin. For numbers, that takes half the time of assigning them."""
        if self.cuts is None:
            return np.bincount(self.assign(chunk), minlength=len(self))
        values = chunk.get_column(self.name)
        numbers = values.to_physical().to_numpy()
        below = [np.count_nonzero(numbers <= cut) for cut in self.cuts]
        return np.diff([0, *below, values.count(), len(values)])

    def assign(self, chunk: pl.DataFrame) -> Ints:
        values = chunk.get_column(self.name)
        if self.cuts is not None:
            # Several times as fast as a binary search.
            bins = (values.to_physical().to_numpy() > self.cuts[:, None]).sum(axis=0, dtype=np.uint8)
        elif self.levels is not None and len(self.levels):
            values = values.replace(dict(self.spellings)) if self.spellings else values
            bins = positions_in(self.levels, values).fill_null(len(self.levels)).cast(pl.UInt8).to_numpy(writable=True)
        else:
            bins = np.zeros(len(values), np.uint8)
        if values.null_count():
            bins[values.is_null().to_numpy()] = len(self) - 1
        return np.asarray(bins)


@dataclass(frozen=True, eq=False)
class Histogram:
    bins: Bins
    counts: Ints  # parts by bins

    def without_blanks(self) -> "Histogram":
        return Histogram(self.bins, self.counts * (np.arange(len(self.bins)) < len(self.bins) - 1))


@shared
def histograms(data: Dataset, names: tuple[str, ...], as_levels: bool = False) -> Mapping[str, Histogram]:
    """The bins come from the sample, and the counts from every row."""
    bins = [bins_of(sample(data).get_column(name), as_levels, respellings(data, name)) for name in names]
    parts = len(data.assignment.part_sizes)
    totals = [np.zeros((parts, len(each)), np.int64) for each in bins]
    for counts in data.table.summarise(names, partial(_count, bins, parts), {PART: data.assignment.part_of_row}):
        for total, count in zip(totals, counts, strict=True):
            total += count
    return {each.name: Histogram(each, total) for each, total in zip(bins, totals, strict=True)}


def bins_of(sampled: pl.Series, as_levels: bool, spellings: Mapping[str, str]) -> Bins:
    if sampled.dtype.is_nested() or not sampled.count():
        return Bins(sampled.name)
    if as_levels or sampled.dtype == pl.String:
        counts = (sampled.replace(dict(spellings)) if spellings else sampled).drop_nulls().alias("level").value_counts()
        common = counts.filter(pl.col("count") > 1).sort("count", "level", descending=True)
        return Bins(sampled.name, levels=common["level"].head(MOST_LEVELS), spellings=spellings)
    ordered = np.sort(sampled.to_physical().to_numpy())[: sampled.count()]  # blanks are NaN, which comes last
    # No cut lies at the maximum, so that a common one gets a bin of its own.
    below_top = int(ordered.searchsorted(ordered[-1]))
    positions = np.minimum((QUANTILES * len(ordered)).astype(int), below_top - 1)
    return Bins(sampled.name, cuts=np.unique(ordered[positions]) if below_top else ordered[:0])


def _count(bins: Sequence[Bins], parts: int, chunk: pl.DataFrame) -> list[Ints]:
    part = chunk[PART].to_numpy()
    if (part != part[0]).any():
        wide = part.astype(np.intp)
        return [
            np.bincount(wide * len(each) + each.assign(chunk), minlength=parts * len(each)).reshape(parts, -1)
            for each in bins
        ]
    is_own_part = np.arange(parts) == part[0]
    return [np.outer(is_own_part, each.count(chunk)) for each in bins]
