"""How the values of a column are distributed in each part of the split, over all rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset, shown
from leakcheck.evidence.sample import sample
from leakcheck.evidence.sharing import shared

QUANTILES = np.linspace(0, 1, 21)[1:-1]
MOST_LEVELS = 250
PART = "__part__"


@dataclass(frozen=True, eq=False)
class Bins:
    """Cuts for numbers, or the commonest levels. After these bins come one for all else and one for blanks."""

    name: str
    cuts: Floats | None = None  # a bin holds the values up to and including its cut
    levels: pl.Series | None = None

    def __len__(self) -> int:
        return len(self.cuts if self.cuts is not None else self.levels if self.levels is not None else ()) + 2

    def label(self, position: int) -> str:
        if position == len(self) - 1:
            return "(blank)"
        if self.cuts is not None and len(self.cuts):
            return f"≤ {self.cuts[position]:.4g}" if position < len(self.cuts) else f"> {self.cuts[-1]:.4g}"
        return shown(self.levels[position]) if self.levels is not None and position < len(self.levels) else "(other)"

    def assign(self, chunk: pl.DataFrame) -> Ints:
        values = chunk[self.name]
        if self.cuts is not None:
            numbers = values.to_physical().cast(pl.Float64).to_numpy()
            bins = np.zeros(len(values), np.uint8)
            for cut in self.cuts:  # several times as fast as a binary search
                bins += (numbers > cut).view(np.uint8)
        elif self.levels is not None and len(self.levels):
            positions = pl.Series(range(len(self.levels)), dtype=pl.UInt8)
            bins = values.replace_strict(self.levels, positions, default=len(self.levels)).to_numpy(writable=True)
        else:
            bins = np.zeros(len(values), np.uint8)
        if values.null_count():
            bins[values.is_null().to_numpy()] = len(self) - 1
        return bins


@dataclass(frozen=True, eq=False)
class Histogram:
    bins: Bins
    counts: Ints  # parts by bins

    def without_blanks(self) -> "Histogram":
        return Histogram(self.bins, self.counts * (np.arange(len(self.bins)) < len(self.bins) - 1))


@shared
def histograms(data: Dataset, names: tuple[str, ...], as_levels: bool = False) -> Mapping[str, Histogram]:
    """The bins come from the sample, and the counts from every row."""
    bins = [_bins(sample(data)[name], as_levels) for name in names]
    parts = len(data.assignment.part_sizes)
    totals = [np.zeros((parts, len(each)), np.int64) for each in bins]
    for counts in data.table.summarise(names, partial(_count, bins, parts), {PART: data.assignment.part_of_row}):
        for total, count in zip(totals, counts, strict=True):
            total += count
    return {each.name: Histogram(each, total) for each, total in zip(bins, totals, strict=True)}


def _bins(sampled: pl.Series, as_levels: bool) -> Bins:
    values = sampled.drop_nulls()
    if values.dtype.is_nested():
        return Bins(sampled.name)
    if as_levels or values.dtype == pl.String:
        common = (
            values.alias("level").value_counts().filter(pl.col("count") > 1).sort("count", "level", descending=True)
        )
        return Bins(sampled.name, levels=common["level"].head(MOST_LEVELS))
    ordered = np.sort(values.to_physical().cast(pl.Float64).to_numpy())
    if not len(ordered):
        return Bins(sampled.name)
    cuts = np.unique(ordered[(QUANTILES * len(ordered)).astype(int)])
    below_top = ordered[ordered < ordered[-1]][-1:]  # a common maximum gets a bin of its own
    return Bins(sampled.name, cuts=np.union1d(cuts[cuts < ordered[-1]], below_top if cuts[-1] == ordered[-1] else []))


def _count(bins: Sequence[Bins], parts: int, chunk: pl.DataFrame) -> list[Ints]:
    part = chunk[PART].to_numpy().astype(np.intp)
    return [
        np.bincount(part * len(each) + each.assign(chunk), minlength=parts * len(each)).reshape(parts, -1)
        for each in bins
    ]
