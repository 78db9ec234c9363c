"""Shares whole units out among the splits, so that sizes and class shares come out as asked.

Units are dealt at random, like cards that are sorted by class and size, and then exchanged while that helps. Placing
the largest first would balance as well, but would fill the small splits with small units.
"""

from collections.abc import Sequence

import numpy as np

from leakcheck.arrays import Floats, Ints, blocks, stable_order, tally
from leakcheck.randomness import scramble, spread_sample, uniform
from leakcheck.splitting.sizes import NOWHERE, ONE_POINT, crossed, sizes_of

MOST_CLASSES = 128  # more are still dealt evenly, but share their tallies in exchanges
POOL, OFFERS = 4_000, 48
MOST_EXCHANGES = 600
RESTARTS, FEW_UNITS = 12, 300
SIZE_WEIGHT = 4
NEGLIGIBLE = 1e-9


def balanced(units: Ints, strata: Sequence[Ints], shares: Floats, seed: int, placed: Ints | None = None) -> Ints:
    """Each row's split. Rows whose unit is NOWHERE stay where `placed` has them, and count there."""
    is_free = units != NOWHERE
    fixed = np.full(len(units), NOWHERE, np.int32) if placed is None else np.where(is_free, NOWHERE, placed)
    if not is_free.any():
        return fixed
    tallies = _Tallies(units, strata)
    results = []
    for attempt in range(RESTARTS if len(tallies.sizes) <= FEW_UNITS else 1):
        own_seed = seed * RESTARTS + attempt
        split_of_unit = _dealt(tallies, _still_wanted(shares, fixed, int(is_free.sum())), own_seed)
        _fill_empty_splits(split_of_unit, tallies.sizes, np.setdiff1d(np.arange(len(shares)), fixed[~is_free]))
        held = tallies.by_split(np.where(is_free, split_of_unit[units], fixed), len(shares))
        exchanger = _Exchanger(tallies, split_of_unit, held, shares)
        exchanger.settle(own_seed)
        results.append((exchanger.miss(), attempt, split_of_unit))
        if exchanger.miss() <= ONE_POINT:
            break
    return np.where(is_free, min(results)[-1][units], fixed)


class _Tallies:
    """Counts of rows: first of all rows, and then of each class of each stratification."""

    def __init__(self, units: Ints, strata: Sequence[Ints]) -> None:
        self._columns = [np.zeros(len(units), np.int8), *((each % MOST_CLASSES).astype(np.uint8) for each in strata)]
        self.sizes = tally(units, int(units.max()) + 2)[:-1].astype(np.int32)
        self.class_sums = np.zeros(len(self.sizes) + 1, np.int64)
        for block in blocks(len(units)) if strata else ():
            np.add.at(self.class_sums, units[block].astype(np.intp), strata[0][block].astype(np.int64))
        self.pool = spread_sample(len(self.sizes), POOL)
        if len(self.sizes) > POOL:
            largest = np.flatnonzero(self.sizes > np.sort(self.sizes)[-POOL // 4])
            self.pool = np.union1d(largest, self.pool)
        place = np.full(len(self.sizes) + 1, NOWHERE, np.int32)
        place[self.pool] = np.arange(len(self.pool))
        self.of_pool = self.by_split(place[units], len(self.pool))

    def by_split(self, split_of_row: Ints, splits: int) -> Ints:
        return np.hstack([crossed(split_of_row, splits, each, int(each.max()) + 1) for each in self._columns])


def _still_wanted(shares: Floats, fixed: Ints, free_rows: int) -> Floats:
    taken = sizes_of(fixed, len(shares))
    wanted = np.maximum(shares * (taken.sum() + free_rows) - taken, NEGLIGIBLE)
    return np.asarray(wanted / wanted.sum())


def _dealt(tallies: _Tallies, shares: Floats, seed: int) -> Ints:
    """Any run of the sorted units goes to the splits in proportion, give or take one."""
    split_of_turn = _turns(len(tallies.sizes), shares, seed)
    # One integer sorts the units by class, then by size, then at random.
    keys = np.empty(len(tallies.sizes), np.uint64)
    for block in blocks(len(keys)):
        sizes = tallies.sizes[block]
        keys[block] = (tallies.class_sums[block] / sizes * 16).astype(np.uint64) << np.uint64(40)
        keys[block] |= np.minimum(sizes, 2**12 - 1).astype(np.uint64) << np.uint64(28)
        keys[block] |= scramble(np.arange(block.start, block.stop), seed) >> np.uint64(36)
    order = stable_order(keys)
    split_of_unit = np.empty_like(split_of_turn)
    split_of_unit[order] = split_of_turn
    return split_of_unit


def _turns(count: int, shares: Floats, seed: int) -> Ints:
    """Whose turn it is. Each split's turns fall due at even intervals, and a little at random."""
    turns = (shares * count).astype(np.int64) + 1
    due = uniform(int(turns.sum()), ~seed)
    for own, share in zip(np.split(due, turns.cumsum()[:-1]), shares, strict=True):
        own += np.arange(len(own), dtype=np.int32)
        own /= share
    order = stable_order(due.view(np.uint64))[:count]  # positive floats sort as their bits do
    return np.repeat(np.arange(len(shares), dtype=np.int32), turns)[order]


def _fill_empty_splits(split_of_unit: Ints, sizes: Ints, needy: Ints) -> None:
    for split in needy[tally(split_of_unit, max(needy.max(initial=0), split_of_unit.max()) + 1)[needy] == 0]:
        members = np.bincount(split_of_unit)[split_of_unit]
        if len(spare := np.flatnonzero((members > 1) | ~np.isin(split_of_unit, needy))):
            split_of_unit[spare[sizes[spare].argmin()]] = split


class _Exchanger:
    """Moves and swaps units, in place, to lower the weighted squares by which the splits' tallies are off."""

    def __init__(self, tallies: _Tallies, split_of_unit: Ints, held: Ints, shares: Floats) -> None:
        self._pool, self._split_of_unit, self._held, self._shares = tallies.pool, split_of_unit, held, shares
        self._totals = held.sum(axis=0)
        # Whole weights keep the matrix products exact, and so the same on every machine.
        self._weights = np.sqrt(16 * self._totals[0] / np.maximum(self._totals, 1)).astype(np.int64)
        self._weights[0] *= SIZE_WEIGHT
        self._unit_tallies = np.vstack([tallies.of_pool, np.zeros_like(self._totals)])  # the last stands for no unit

    def miss(self) -> float:
        """How far off the split is. Right sizes with any classes rank above wrong sizes."""
        sizes = self._held[:, :1]
        size_miss = np.abs(sizes[:, 0] / self._totals[0] - self._shares).max()
        class_miss = np.abs(self._held / np.maximum(sizes, 1) - self._totals / self._totals[0]).max()
        return float(size_miss if size_miss > ONE_POINT else min(class_miss, ONE_POINT + class_miss / 1000))

    def settle(self, seed: int) -> None:
        splits, idle = len(self._shares), 0
        patience = splits if len(self._pool) <= OFFERS else 2 * splits
        for turn in range(MOST_EXCHANGES + splits):
            idle = 0 if self._exchange(turn % splits, seed + turn) else idle + 1
            if idle >= patience:
                return

    def _exchange(self, split: int, seed: int) -> bool:
        """Make the best trade between this split and any other, if it helps."""
        owners = self._split_of_unit[self._pool]
        own, foreign = (_some(np.flatnonzero(side), seed) for side in (owners == split, owners != split))
        others = np.delete(np.arange(len(self._shares)), split)
        given, taken = np.append(own, NOWHERE), np.append(foreign, np.full(len(others), NOWHERE))
        partners = np.append(owners[foreign], others)
        change = self._change(split, self._unit_tallies[given], self._unit_tallies[taken], partners)
        first, second = np.unravel_index(change.argmin(), change.shape)
        if change[first, second] > -NEGLIGIBLE * self._totals[0]:
            return False
        for unit, source, target in ((given[first], split, partners[second]), (taken[second], partners[second], split)):
            if unit != NOWHERE:
                self._split_of_unit[self._pool[unit]] = target
                self._held[source] -= self._unit_tallies[unit]
                self._held[target] += self._unit_tallies[unit]
        return True

    def _change(self, split: int, given: Ints, taken: Ints, partners: Ints) -> Floats:
        """How the cost would change with each trade: of a row of `given` for a row of `taken`."""
        weighted = given * self._weights
        squares = (weighted * given).sum(axis=1)[:, None] + (taken * taken) @ self._weights - 2 * weighted @ taken.T
        fill_given = (weighted @ self._held.T) / self._shares
        fill_taken = ((taken * self._weights) @ self._held.T) / self._shares
        pull = fill_given[:, partners] - fill_given[:, [split]]
        pull -= fill_taken[np.arange(len(taken)), partners] - fill_taken[:, split]
        moved = given[:, :1] - taken[:, 0]
        empties = (moved == self._held[split, 0]) | (-moved == self._held[partners, 0])
        return np.where(empties, np.inf, 2 * pull + squares * (1 / self._shares[split] + 1 / self._shares[partners]))


def _some(units: Ints, seed: int) -> Ints:
    return units[spread_sample(len(units), OFFERS, seed)]
