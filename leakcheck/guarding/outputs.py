"""Recognises a transformer's output after code that is not watched has sliced it, or mixed in other columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.bags import Bag
from leakcheck.guarding.lineage import Rows
from leakcheck.row_hashes import MISSING, Table, spread

KEPT_COLUMNS = 8
GLANCE = 16  # rows that are looked up before all of them are
CHECKED_ROWS = 10_000
MANY_VALUES = 10
MOSTLY_TWINS = 0.5


@dataclass(eq=False)
class Output:
    rows: Rows
    width: int
    is_sparse: bool
    columns: list[Bag]  # a few of those that the transformer wrote
    unordered: Bag | None = None  # for columns that may be picked by hand, in any order

    @classmethod
    def of(cls, rows: Rows, made: Table, raw: Table | None) -> "Output":
        """`raw` is the input, if no fit had shaped it. Columns that pass through from it prove nothing."""
        if made.is_sparse or (raw is not None and raw.is_sparse and raw.width == made.width):
            return cls(rows, made.width, True, [])
        passed_on = set() if raw is None or raw.is_sparse else set(_checksums(raw))
        written = [column for column, total in enumerate(_checksums(made)) if total not in passed_on]
        kept = written[: KEPT_COLUMNS // 2] + written[KEPT_COLUMNS // 2 :][-KEPT_COLUMNS // 2 :]
        return cls(rows, made.width, False, [Bag(column) for column in made.cells(columns=kept).T])

    @cached_property
    def telling_columns(self) -> list[Bag]:
        """Those whose values would not turn up in another column by chance, as 0 and 1 do."""
        return [column for column in self.columns if _is_telling(column.ascending)]

    def find_rows(self, table: Table, from_end: bool) -> Rows | None:
        """The table's history, if it is made of this output's rows."""
        if self.unordered is not None:
            return self._history(self.unordered, Bag(table.unordered_keys), from_end)
        return self._history(self.rows.bag, Bag(table.keys), from_end)

    def find_block(self, table: Table, start: int, from_end: bool) -> Rows | None:
        """The same, for a table that holds the output's columns from `start` on."""
        block = table.only(slice(start, start + self.width))
        return self.find_rows(block, from_end) if block.keys.any() else None

    def find_columns(self, table: Table, taken: set[int], from_end: bool) -> Rows | None:
        """The same, for a table that holds some of the output's columns anywhere. They are added to `taken`."""
        pairs = [(ours, theirs) for ours, theirs in self._pairs(table) if theirs not in taken]
        if not pairs:
            return None
        ours = Table(np.column_stack([column.keys for column, _ in pairs]))
        theirs = Table(table.cells(columns=[column for _, column in pairs]))
        found = self._history(Bag(ours.keys), Bag(theirs.keys), from_end)
        if found is None:
            return None
        taken.update(column for _, column in pairs)
        glance = table.glance(GLANCE)
        lags = sum(_is_telling(np.sort(column)) for column in glance.T[pairs[0][0].has(glance).all(axis=0)])
        if lags < 2 or found is self.rows:
            return found
        return replace(found, traces={fit: replace(trace, lags=lags) for fit, trace in found.traces.items()})

    def _pairs(self, table: Table) -> Iterator[tuple[Bag, int]]:
        """Each kept column, with the column of the table that holds its values."""
        glance = table.glance(GLANCE)
        if len(table) == len(self.rows):
            pairs = [
                (column, int(theirs))
                for column in self.columns
                for theirs in np.flatnonzero((glance == column.keys[spread(len(table), GLANCE), None]).all(0))
                if np.array_equal(table.cells(columns=theirs), column.keys) and np.ptp(column.keys)
            ]
            if pairs:
                yield from pairs
                return
        for column in self.telling_columns:
            for theirs in np.flatnonzero(column.has(glance).all(axis=0)):
                values = Bag(table.cells(columns=theirs))
                if _is_telling(values.ascending) and _contains(column, values):
                    yield column, int(theirs)
                    break

    def _history(self, ours: Bag, theirs: Bag, from_end: bool) -> Rows | None:
        if len(ours) == len(theirs) and np.array_equal(ours.keys, theirs.keys):
            return self.rows
        if not ours.has(theirs.keys[:GLANCE]).all() or not _contains(ours, theirs):
            return None
        # Fits draw equal rows from one end and scores from the other, so that two parts of a batch never share one.
        first = ours.positions(theirs)
        dealt = ours.positions(theirs, from_end=True) if from_end and ours.twin_share else first
        traces = {
            fit: replace(trace.take(dealt, ours.twin_share), altered=trace.altered[first])
            for fit, trace in self.rows.traces.items()
        }
        return replace(Rows.new(theirs.keys), traces=traces)


def _checksums(table: Table) -> list[int]:
    return list(table.glance(CHECKED_ROWS).sum(axis=0).tolist())


def _contains(ours: Bag, theirs: Bag) -> bool:
    """Rows may be drawn more than once, as in a bootstrap, only where equal values mean the same row."""
    return bool((ours.has(theirs.ascending) if ours.twin_share < MOSTLY_TWINS else ours.holds(theirs)).all())


def _is_telling(ascending: Ints) -> bool:
    numbers = ascending[ascending != MISSING].view(np.float32)
    with np.errstate(all="ignore"):
        has_fractions = (numbers * 4 != np.rint(numbers * 4)).any()
    return bool(has_fractions or np.count_nonzero(ascending[1:] != ascending[:-1]) >= MANY_VALUES)
