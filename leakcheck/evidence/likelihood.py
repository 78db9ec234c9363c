"""How often a row would recur by chance, judged from the rows that nearly equal it.

If m rows agree with a row on all columns but a set S, and a share p of all rows has its values in S, then about
m * p / (1 - p) rows should agree on S too. The neighbours themselves propose the sets, so columns that move together,
such as one-hot or derived ones, count as one. The largest estimate stands, because dependence only lowers them.
"""

from collections.abc import Collection
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np
import polars as pl
from numpy.typing import NDArray

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.evidence.blocks import LEAST_HEAPING, heaping, recurring_block
from leakcheck.randomness import scramble

MOST_PATTERNS = 8
CAUTION = 0.85  # the further away the neighbours are, the more dependence an estimate misses
LUCK = 8.0  # for each untied column beyond two
KEY_COLUMNS, KEY_PAIRS, KEY_SHORTFALL = 10, 30, 10
MOST_TIED, TELLING_PAIRS = 3, 5
RAREST_PROSE = 1e-9
FORGIVEN_COPIES = 2  # a row that recurs more often than this makes its own values common


def cell_hashes(rows: pl.DataFrame) -> NDArray[np.uint64]:
    """A row of the result for each column."""
    return np.array([column.hash(seed=3).to_numpy() for column in rows])


class Neighbourhood:
    def __init__(self, background: pl.DataFrame, total_rows: int, prose: Collection[str]) -> None:
        self._cells = cell_hashes(background)
        self._rows = background.height
        self._scale = total_rows / background.height
        self._is_prose = np.array([name in prose for name in background.columns])
        self._salts = scramble(np.arange(background.width)) | np.uint64(1)
        self._agreements = np.array([_equal_pairs(column) for column in self._cells]) / max(comb(self._rows, 2), 1)
        self._is_designed = self._designed_columns()
        free = [
            name for name, is_designed in zip(background.columns, self._is_designed, strict=True) if not is_designed
        ]
        distinct = background.unique(free, keep="first", maintain_order=True)
        self._unseen = np.array([_unseen_count(column) for column in distinct])
        self._distinct_cells = cell_hashes(distinct) * self._salts[:, None]
        self._are_tied: dict[bytes, bool] = {}

    def surprise(self, cells: NDArray[np.uint64]) -> Floats:
        """How rare each row would be if the columns were independent: good enough to rank by."""
        total = np.zeros(cells.shape[1])
        for known, asked in zip(np.sort(self._cells, axis=1), cells, strict=True):
            total -= np.log((np.searchsorted(known, asked, "right") - np.searchsorted(known, asked) + 0.5) / self._rows)
        return total

    def expected_twins(self, row: NDArray[np.uint64], occurrences: int) -> float:
        """How many other rows chance would make equal to this one."""
        differs = self._cells != row[:, None]
        is_neighbour = differs[~self._is_designed].any(axis=0)
        is_twin = ~is_neighbour
        shares = self._shares(differs, is_twin, occurrences)
        if not is_neighbour.any():
            return float(np.prod(shares) * self._rows * self._scale)
        costs = -np.log(shares).astype(np.float32) @ differs
        near = np.flatnonzero(is_neighbour & (costs <= costs[is_neighbour].min() + np.log(self._rows)))
        pattern_of = (self._salts % np.uint64(2**30)).astype(np.float64) @ differs[:, near]
        _, firsts, counts = np.unique(pattern_of, return_index=True, return_counts=True)
        best = np.argsort(costs[near[firsts]] - np.log(counts), kind="stable")[:MOST_PATTERNS]
        estimates = (
            counts[each] * self._odds(differs, differs[:, near[firsts[each]]], shares, is_twin) for each in best
        )
        return max(float((max(estimates) * self._scale) ** CAUTION), self._twins_by_block(differs, is_twin, shares))

    def has_key(self) -> bool:
        """Whether two columns, such as a patient and a visit, name the rows, so that none recurs by chance."""
        if self._scale > 1:  # a sample spread over sorted rows would seem to have one
            return False
        finest = np.argsort(self._agreements, kind="stable")[:KEY_COLUMNS]
        for one, other in combinations(finest, 2):
            expected = self._agreements[one] * self._agreements[other] * comb(self._rows, 2)
            together = self._cells[one] * self._salts[one] + self._cells[other]
            if expected >= KEY_PAIRS and KEY_SHORTFALL * _equal_pairs(together) <= expected:
                return True
        return False

    def _shares(self, differs: Mask, is_twin: Mask, occurrences: int) -> Floats:
        """How common each of the row's values is, leaving out the copies that are in question."""
        others = np.count_nonzero(~(differs | is_twin), axis=1)
        own = np.where(self._is_prose, 0, max(occurrences - FORGIVEN_COPIES, 0) / self._scale)
        unseen = np.where(self._is_prose, RAREST_PROSE, self._unseen)
        return np.asarray(np.minimum((others + own + unseen) / self._rows, 1))

    def _odds(self, differs: Mask, columns: Mask, shares: Floats, is_twin: Mask) -> float:
        together = np.count_nonzero(~differs[columns].any(axis=0) & ~is_twin)
        share = max(float(np.prod(shares[columns])), (together - 1) / self._rows)
        if self._move_together(columns):
            share = max(share, float(shares[columns].min()))
        # Several columns that are not tied together are one of many such sets, and this one had a neighbour by luck.
        untied = np.log(share) / min(np.log(shares[columns].min()), -1e-9)
        return float(share / max(1 - share, 1 / self._rows) / LUCK ** np.clip(untied - 2, 0, 3))

    def _move_together(self, columns: Mask) -> bool:
        """Whether each column settles the others once the rest is fixed, as a start and an end do for one duration."""
        if not 2 <= np.count_nonzero(columns) <= MOST_TIED:
            return False
        if (pattern := columns.tobytes()) not in self._are_tied:
            rest = self._distinct_cells[~columns].sum(axis=0)
            expected = self._agreements[columns] * _equal_pairs(rest)
            self._are_tied[pattern] = all(
                pairs >= TELLING_PAIRS and KEY_SHORTFALL * _equal_pairs(rest + column) <= pairs
                for column, pairs in zip(self._distinct_cells[columns], expected, strict=True)
            )
        return self._are_tied[pattern]

    @cached_property
    def _block(self) -> tuple[Mask, float]:
        return recurring_block(self._distinct_cells)

    def _twins_by_block(self, differs: Mask, is_twin: Mask, shares: Floats) -> float:
        if shares.min() * self._rows < LEAST_HEAPING:  # a fine measurement is in no block, and no other row has it
            return 0.0
        columns, recurrence = self._block
        if not recurrence:
            return 0.0
        alike_otherwise = np.count_nonzero(~differs[~columns].any(axis=0) & ~is_twin) * self._scale
        return float(alike_otherwise * min(recurrence / self._rows, shares[columns].min()))

    def _designed_columns(self) -> Mask:
        """Columns that were varied on purpose, as when a recipe is tested at several ages.

        Rows that agree on everything else repeat such a column far less often than chance would have them do, so
        those neighbours say nothing about chance.
        """
        salted = self._cells * self._salts[:, None]
        whole = salted.sum(axis=0)
        equal = _equal_pairs(whole)
        is_designed = np.zeros(len(salted), bool)
        for position, column in enumerate(salted if len(salted) > 1 else ()):
            if near := _equal_pairs(whole - column) - equal:
                expected = (near + equal) * self._agreements[position]
                is_designed[position] = equal < expected / 2 and expected - equal > 4 * np.sqrt(expected)
        return is_designed if is_designed.sum() == 1 else np.zeros_like(is_designed)


def _equal_pairs(hashes: NDArray[np.uint64]) -> int:
    counts: Ints = np.unique(hashes, return_counts=True)[1]
    return int((counts * (counts - 1)).sum() // 2)


def _unseen_count(column: pl.Series) -> float:
    """How many rows to expect with a value that no other row has. `column` is of distinct rows."""
    if column.dtype != pl.Float64:
        return 1.0
    values, counts = np.unique(column.to_numpy(), return_counts=True)
    gaps = np.diff(values[np.isfinite(values)])
    if not len(gaps):
        return 1.0
    # The smallest gap shows the measurement's resolution, and the usual gap how many such steps go unused.
    by_resolution = gaps.min() / np.median(gaps)
    # Long decimals can heap too, as a wage divided by hours does.
    return float(np.clip(max(by_resolution, heaping(counts)), 1e-12, 1))
