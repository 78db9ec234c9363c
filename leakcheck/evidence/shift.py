"""Whether a column is distributed differently on the two sides of a comparison.

Each *contrast* gives the bins a score, and compares the sides' mean scores. Its variance allows for rows that hang
together, which costs a second pass, so only contrasts that look large and significant without that get one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison, Side
from leakcheck.evidence.histograms import Bins, Histogram
from leakcheck.evidence.significance import chi_square_tail
from leakcheck.evidence.units import design_effect, units_in

ASPECTS = 3  # a column is tested as a whole, bin by bin, and for blanks
COMMON_LEVEL_ROWS = 5


@dataclass(frozen=True, eq=False)
class Contrast:
    measure: str  # "Kolmogorov-Smirnov distance", "total variation distance" or "missing rate"
    size: float
    scores: Floats  # for each bin; NaN leaves its rows out
    statistic: float  # chi-square, for independent rows
    freedom: int = 1
    tries: int = 1

    def p_value(self, effect: float = 1.0) -> float:
        return min(chi_square_tail(self.statistic / effect, self.freedom) * self.tries * ASPECTS, 1.0)


@dataclass(frozen=True, eq=False)
class Shift:
    measure: str
    size: float
    p_value: float
    shares: tuple[Floats, Floats]  # of each bin, on each side


def find_shift(
    data: Dataset, histogram: Histogram, comparison: Comparison, least: float, alpha: float, ratio: float = np.inf
) -> Shift | None:
    """The shift, if it is at least `least`, or multiplies a level's share by `ratio`, and is significant at `alpha`."""
    sides = (comparison.train, comparison.held_out)
    counts = np.array([histogram.counts[side.parts].sum(axis=0) for side in sides])
    contrasts = _contrasts(counts, histogram.bins.cuts is not None, least, ratio)
    suspects = [contrast for contrast in contrasts if contrast.p_value() < alpha]
    if not suspects:
        return None
    effect_of = _design_effects(data, histogram.bins, comparison)
    for contrast in sorted(suspects, key=lambda each: -each.size):
        if (p_value := contrast.p_value(effect_of(contrast))) < alpha:
            before, after = counts / counts.sum(axis=1, keepdims=True)
            return Shift(contrast.measure, contrast.size, p_value, (before, after))
    return None


def _design_effects(data: Dataset, bins: Bins, comparison: Comparison) -> Callable[[Contrast], float]:
    """For each contrast, the worst among the ways in which rows hang together."""
    if not (units := units_in(data, comparison)):
        return lambda _: 1.0
    bin_of_row = data.table.array([bins.name], bins.assign)

    def scored(contrast: Contrast, side: Side, unit_of_row: Ints) -> Iterator[tuple[Floats, Ints]]:
        for rows in side.in_blocks():
            scores = contrast.scores.take(bin_of_row.take(rows))
            counts = ~np.isnan(scores)
            yield scores[counts], unit_of_row.take(rows[counts]).astype(np.intp)

    def worst(contrast: Contrast) -> float:
        sides = (comparison.train, comparison.held_out)
        return max(
            design_effect([scored(contrast, side, unit) for side in sides], int(unit.max()) + 1) for unit in units
        )

    return worst


def differing(histograms: Sequence[Histogram], comparison: Comparison, alpha: float) -> list[Histogram]:
    """Those in which any contrast could be significant, since none exceeds the chi-square of the whole histogram."""
    sides = np.array([comparison.train.parts, comparison.held_out.parts], np.int64)
    counts = sides @ np.hstack([each.counts for each in histograms])
    starts = np.cumsum([0, *(each.counts.shape[1] for each in histograms[:-1])])
    totals = np.array([comparison.train.size, comparison.held_out.size])
    expected = np.maximum(np.outer(totals / totals.sum(), counts.sum(axis=0)), 1e-9)
    pearson, likelihood = (counts - expected) ** 2 / expected, 2 * counts * np.log(np.maximum(counts, 1) / expected)
    bounds = np.maximum(*(np.add.reduceat(terms.sum(axis=0), starts) for terms in (pearson, likelihood)))
    return [each for each, bound in zip(histograms, bounds.tolist(), strict=True) if chi_square_tail(bound, 1) < alpha]


def _contrasts(counts: Ints, is_ordered: bool, least: float, ratio: float) -> Iterator[Contrast]:
    filled, totals = counts[:, :-1], counts.sum(axis=1)
    blank_rates = counts[:, -1] / totals
    if (gap := abs(blank_rates[1] - blank_rates[0])) >= least:
        is_blank = np.arange(counts.shape[1]) == counts.shape[1] - 1
        yield Contrast("missing rate", gap, is_blank * 1.0, float(_g_statistics(counts[:, -1:], totals)[0]))
    if filled.sum(axis=1).all():
        yield from _of_numbers(filled, least) if is_ordered else _of_levels(filled, least, ratio)


def _of_numbers(counts: Ints, least: float) -> Iterator[Contrast]:
    totals, below = counts.sum(axis=1), counts.cumsum(axis=1)
    size = float(np.abs(below[1] / totals[1] - below[0] / totals[0]).max())
    if size < least:
        return
    measure, pooled = "Kolmogorov-Smirnov distance", counts.sum(axis=0) / totals.sum()
    ranks = pooled.cumsum() - pooled / 2
    difference = (counts[1] / totals[1] - counts[0] / totals[0]) @ ranks
    yield Contrast(
        measure, size, np.append(ranks, np.nan), difference**2 / (pooled @ (ranks - 0.5) ** 2 * (1 / totals).sum())
    )
    statistics = _g_statistics(below, totals)
    is_below = np.arange(len(pooled)) <= statistics.argmax()
    yield Contrast(measure, size, np.append(is_below, np.nan), statistics.max(), tries=len(pooled) - 1)


def _of_levels(counts: Ints, least: float, ratio: float) -> Iterator[Contrast]:
    totals = counts.sum(axis=1)
    shares, pooled = counts / totals[:, None], counts.sum(axis=0) / totals.sum()
    gaps, variances = shares[1] - shares[0], pooled * (1 / totals).sum()
    # Many small levels differ by noise alone, which is taken off.
    size, noise = float(np.abs(gaps).sum() / 2), float(np.sqrt(2 / np.pi * variances * (1 - pooled)).sum() / 2)
    is_large = size**2 - noise**2 >= least**2
    measure = "total variation distance"
    is_multiplied = shares.min(axis=0) < shares.max(axis=0) / ratio
    statistics = _g_statistics(counts, totals) * (is_large | is_multiplied)
    if statistics.any():
        is_level = np.arange(len(pooled)) == statistics.argmax()
        yield Contrast(
            measure, size, np.append(is_level, np.nan), statistics.max(), tries=int(np.count_nonzero(pooled))
        )
    is_common = pooled * totals.min() >= COMMON_LEVEL_ROWS
    if is_large and is_common.sum() > 2:
        statistic = float((gaps[is_common] ** 2 / variances[is_common]).sum())
        yield Contrast(measure, size, np.append(gaps > 0, np.nan), statistic, freedom=int(is_common.sum()))


def _g_statistics(hits: Ints, totals: Ints) -> Floats:
    """The likelihood-ratio statistic of each column of hits, which holds up better than Pearson's in small counts."""
    observed = np.array([hits, totals[:, None] - hits], float)
    expected = observed.sum(axis=1, keepdims=True) * (totals / totals.sum())[:, None]
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return np.asarray(2 * (observed * np.log(ratios)).sum(axis=(0, 1)))
