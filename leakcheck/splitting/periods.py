"""Chooses the times at which one split ends and the next begins."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, pairwise
from math import comb

import numpy as np

from leakcheck.arrays import Floats, Ints, mask_of, tally
from leakcheck.evidence.links.link import NONE
from leakcheck.randomness import spread_sample
from leakcheck.splitting.constraints import Timeline
from leakcheck.splitting.contests import contested, winners
from leakcheck.splitting.sizes import NOWHERE, TOLERANCE, cost

Cuts = tuple[int, ...]  # for each split but the first, the number of its first distinct time
FEW_CHOICES, MOST_TRIALS = 100, 400
SAMPLED_GROUPS = 1_500
FIRST_STEP, LAST_STEP = 1 / 8, 1 / 1000


class Periods:
    """The rows in time order. `groups` numbers each row's group from 0, or is NONE."""

    def __init__(self, timeline: Timeline, groups: Ints, seed: int) -> None:
        self._order = np.argsort(timeline.times, kind="stable").astype(np.int32)
        self._timeline, self._groups, self._seed = timeline.among(self._order), groups[self._order] + 1, seed
        self._bins = int(self._groups.max()) + 1
        self._starts = np.flatnonzero(np.append(True, self._timeline.times[1:] != self._timeline.times[:-1]))

    def homes(self, shares: Floats) -> Ints:
        """Each row's period, or NOWHERE if it is too close to the next."""
        homes = np.full(len(self._order), NOWHERE, np.int32)
        for period, rows in enumerate(self._members(self._best_cuts(shares), self._order)):
            homes[rows] = period
        return homes

    def _members(self, cuts: Cuts, values: Ints) -> Iterator[Ints]:
        """The values of the rows that each period keeps."""
        bounds = [0, *self._starts[list(cuts)]]
        has_margin = self._timeline.gap > 0 or self._timeline.label_ends is not None
        for start, end in pairwise(bounds):
            kept = values[start:end]
            if has_margin:
                kept = kept[self._timeline.among(slice(start, end)).is_clear_of(self._timeline.times[end])]
            yield kept
        yield values[bounds[-1] :]

    def _cost(self, cuts: Cuts, shares: Floats) -> float:
        counts = np.array([tally(each, self._bins) for each in self._members(cuts, self._groups)])
        disputed = counts[:, contested(counts[:, 1:]) + 1]
        settled = counts.sum(axis=1) - disputed.sum(axis=1)
        sampled = disputed[:, spread_sample(disputed.shape[1], SAMPLED_GROUPS)]
        scale = disputed.sum(axis=1) / np.maximum(sampled.sum(axis=1), 1)
        return cost(winners(sampled * scale[:, None], settled, shares, self._seed)[1], shares, len(self._order))

    def _best_cuts(self, shares: Floats) -> Cuts:
        """Try every choice if there are few. Otherwise move the cuts in ever smaller steps while that helps."""
        judged = cache(lambda cuts: self._cost(cuts, shares))
        if comb(len(self._starts) - 1, len(shares) - 1) <= FEW_CHOICES:
            return min(combinations(range(1, len(self._starts)), len(shares) - 1), key=judged)
        plain = self._at_shares(shares)
        # Where every group spans all times, periods in proportion to the roots of the shares keep most rows.
        best = min(plain, self._quietest(plain), self._at_shares(np.sqrt(shares)), key=judged)
        step = FIRST_STEP
        while step >= LAST_STEP and judged.cache_info().currsize < MOST_TRIALS:
            before = best
            for move in _moves(len(best)):
                best = min(best, self._moved(best, move, step), key=judged)
            if best == before:
                step /= 2
        return min(best, self._quietest(best), key=judged)

    def _at_shares(self, weights: Floats) -> Cuts:
        return self._in_order(self._nearest(np.cumsum(weights)[:-1] / weights.sum() * len(self._order)))

    def _moved(self, cuts: Cuts, move: Ints, step: float) -> Cuts:
        nearest = self._nearest(self._starts[list(cuts)] + move.astype(float) * step * len(self._order))
        return self._in_order(np.where(nearest == cuts, nearest + move, nearest))

    def _quietest(self, cuts: Cuts) -> Cuts:
        """Nearby cuts that run through the fewest groups."""
        rows = np.arange(len(self._order), dtype=np.int32)
        first, last = np.zeros((2, self._bins), np.int32)
        first[self._groups[::-1]], last[self._groups] = rows[::-1], rows
        opened, closed = (np.searchsorted(np.sort(each[1:]), self._starts) for each in (first, last))
        open_groups = opened - closed
        quietest = []
        for cut in cuts:
            distance = np.abs(self._starts - self._starts[cut]) / len(rows)
            quietest.append(np.where(distance <= TOLERANCE / 2, open_groups + distance, np.inf).argmin())
        return self._in_order(np.array(quietest))

    def _nearest(self, positions: Floats) -> Ints:
        after = np.clip(np.searchsorted(self._starts, np.ceil(positions).astype(np.int64)), 1, len(self._starts) - 1)
        return np.asarray(after - (positions - self._starts[after - 1] < self._starts[after] - positions))

    def _in_order(self, cuts: Ints) -> Cuts:
        """The cuts, pushed apart until each period has a time of its own."""
        least = np.arange(1, len(cuts) + 1)
        slack = np.clip(np.maximum.accumulate(cuts - least), 0, len(self._starts) - 1 - len(cuts))
        return tuple((slack + least).tolist())


def _moves(cuts: int) -> Iterator[Ints]:
    """One cut alone, or with all that follow it, either way."""
    positions = np.arange(cuts)
    for cut in positions:
        is_last = cut == cuts - 1  # then the two moves are the same
        for moved in [positions == cut] if is_last else [positions >= cut, positions == cut]:
            yield moved.astype(np.int64)
            yield -moved.astype(np.int64)


def group_numbers(nodes: Ints) -> Ints:
    """Nodes numbered from 0 without holes, and NONE as it is."""
    numbers = np.cumsum(mask_of(nodes, int(nodes.max()) + 2), dtype=np.int32) - 1
    numbers[NONE] = NONE
    return numbers[nodes]
