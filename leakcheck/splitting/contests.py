"""Decides which period keeps a group that has rows in several.

Keeping each group where it has most rows would starve the short periods. So each period bids a price for a row, a
group goes to the highest total bid, and the prices move until the sizes are right.
"""

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.randomness import uniform
from leakcheck.splitting.sizes import TOLERANCE, cost, size_miss

ROUNDS = 10
JITTER = 0.02  # tells equal groups apart, and lets the seed choose among them


def contested(counts: Ints) -> Ints:
    """The groups with rows in more than one period. `counts` has a row for each period and a column for each group."""
    return np.flatnonzero((counts > 0).sum(axis=0) > 1)


def winners(counts: Ints | Floats, settled: Ints | Floats, shares: Floats, seed: int) -> tuple[Ints, Floats]:
    """The period of each contested group, and the sizes that result. `settled` holds the rows of no such group."""
    if not counts.size:
        return np.zeros(0, np.int64), settled.astype(np.float64)
    bids = counts.astype(np.float64) * (1 + JITTER * uniform(counts.size, seed).reshape(counts.shape))
    rows = int(counts.sum() + settled.sum())
    results: list[tuple[float, int, Ints, Floats]] = []
    for _ in range(ROUNDS):
        chosen = bids.argmax(axis=0)
        _fill_empty_periods(chosen, counts, settled)
        sizes = _sizes(chosen, counts, settled)
        results.append((cost(sizes, shares, rows), len(results), chosen, sizes))
        if sizes.all() and size_miss(sizes, shares) <= TOLERANCE:
            break
        for period in range(len(shares)):
            bids[period] *= _fair_price(period, bids, counts, settled, shares[period])
    return min(results)[2:]


def _sizes(chosen: Ints, counts: Ints | Floats, settled: Ints | Floats) -> Floats:
    return np.asarray(settled + np.bincount(chosen, counts[chosen, np.arange(len(chosen))], len(settled)))


def _fair_price(period: int, bids: Floats, counts: Ints | Floats, settled: Ints | Floats, share: float) -> float:
    """The factor on one period's bids that brings it closest to its share."""
    rivals = bids.copy()
    rivals[period] = 0
    rival, groups = rivals.argmax(axis=0), np.arange(bids.shape[1])
    rival_bids, rival_rows = rivals[rival, groups], counts[rival, groups]
    if not len(wanted := np.flatnonzero(counts[period])):
        return 1.0
    thresholds = rival_bids[wanted] / bids[period, wanted]
    order = np.argsort(thresholds, kind="stable")
    own = settled[period] + np.append(0, np.cumsum(counts[period, wanted[order]]))
    others = settled.sum() - settled[period] + rival_rows.sum() - np.append(0, np.cumsum(rival_rows[wanted[order]]))
    won = int(np.where((own > 0) & (others > 0), np.abs(own / (own + others) - share), 1).argmin())
    steps = np.concatenate([thresholds[order[:1]] / 2, thresholds[order], thresholds[order[-1:]] * 2])
    return float(np.clip(1.0, *_middle(steps[won], steps[won + 1])))


def _middle(low: float, high: float) -> tuple[float, float]:
    """Prices that are safely between two thresholds."""
    margin = min((high - low) / 2, low * JITTER)
    return low + margin, high - margin


def _fill_empty_periods(chosen: Ints, counts: Ints | Floats, settled: Ints | Floats) -> None:
    groups = np.arange(len(chosen))
    for period in np.flatnonzero(_sizes(chosen, counts, settled) == 0):
        kept = counts[chosen, groups]
        spare = np.flatnonzero((counts[period] > 0) & (_sizes(chosen, counts, settled)[chosen] > kept))
        if len(spare):
            chosen[spare[(kept - counts[period])[spare].argmin()]] = period
