"""Counts the rows that agree on all their cells but one or two."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.evidence.near_rows.gauges import Gauge, Hashes, hashes
from leakcheck.randomness import scramble

WHOLE = -1  # in place of a column: none is left out
COARSE_SHARE = 0.1
LOWEST_ODDS, HIGHEST_ODDS = 0.07, 3  # rows that agree on so much agree on a further cell more often than others do


def summed_hashes(chosen: Sequence[Gauge], frame: pl.DataFrame) -> Hashes:
    return sum(_salted(chosen, [hashes(frame[gauge.name]) for gauge in chosen]), np.zeros(frame.height, np.uint64))


class Cells:
    """Some of a table's distinct rows. Columns are numbered as the gauges are."""

    def __init__(self, chosen: Sequence[Gauge], table_rows: int, frame: pl.DataFrame) -> None:
        self.width, self.table_rows = len(chosen), table_rows
        self._columns = [frame[gauge.name] for gauge in chosen]
        plain = list(map(hashes, self._columns))
        self._shares = np.array([*map(Gauge.share_of, chosen, plain), np.ones(frame.height)], np.float32)
        self._hashes = np.array([*_salted(chosen, plain), np.zeros(frame.height, np.uint64)])
        self._surprise = -np.log(self._shares).sum(axis=0, dtype=np.float64)
        self._counts: dict[tuple[int, ...], Ints] = {}
        self._whole = self._hashes.sum(axis=0)

    def __len__(self) -> int:
        return len(self._whole)

    def without(self, column: int) -> Hashes:
        return np.asarray(self._whole - self._hashes[column])

    def is_blank(self, column: int) -> Mask:
        return self._columns[column].is_null().to_numpy()

    def is_coarse(self, column: int) -> bool:
        return column != WHOLE and bool(self._shares[column].mean() > COARSE_SHARE)

    def rarity(self, column: int) -> Floats:
        """Minus the log of how many rows would agree with each on the other columns, if those were independent."""
        return np.asarray(self._surprise + np.log(self._shares[column]) - np.log(self.table_rows))

    def partners(self, column: int) -> Ints:
        """How many rows differ from each in this column only. For WHOLE, in case and spacing only."""
        return self._agreeing(column) - (1 if column == WHOLE else self._agreeing(WHOLE))

    def expected_partners(self, column: int) -> Floats:
        """Of the rows that differ in one further column, how many more would agree on it by chance."""
        expected = np.zeros(len(self))
        for other, share in enumerate(self._shares[:-1]):
            if other == column:
                continue
            further = self.partners(other)
            lowest = np.full(len(self), LOWEST_ODDS)
            if column != WHOLE:
                # Two edited copies of one row differ from each other in two cells, which is no sign of chance.
                lowest[(further > 0) | (self.partners(column) > 0)] = 0
                further = self._agreeing(column, other) - self._agreeing(column) - further
            expected += further * (share / (1 - share)).clip(lowest, HIGHEST_ODDS)
        return expected

    def _agreeing(self, *left_out: int) -> Ints:
        key = tuple(sorted(left_out))
        if key not in self._counts:
            _, group, sizes = np.unique(self._whole - self._hashes[list(key)].sum(axis=0), False, True, True)
            self._counts[key] = sizes[group].astype(np.int32)
        return self._counts[key]


def _salted(chosen: Sequence[Gauge], plain: Sequence[Hashes]) -> list[Hashes]:
    """So that two cells cannot trade places."""
    return [each * salt for each, salt in zip(plain, scramble(np.arange(len(chosen))) | np.uint64(1), strict=True)]
