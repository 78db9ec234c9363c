"""A graph of grid cells, which stands for all the pairs of near places however dense they are."""

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.evidence.places.nearest import is_first_of_equals, tree_of

CELL_SPACING = 4.0  # on an axis of its own; more than any chord, so a search stays in the cell that it names
PAIRS_AT_ONCE = 2**18


def cell_graph(points: Floats, chord: float) -> tuple[Ints, Ints]:
    """The first point of each point's cell, and the pairs of those whose cells hold two points within the chord.

    A cell is so small that all its points are within the chord of each other.
    """
    corners = pl.DataFrame(np.floor(points / (chord / np.sqrt(3))).astype(np.int64), schema=list("xyz"), orient="row")
    firsts = corners.with_row_index().select(pl.col("index").min().over(*"xyz")).to_series().to_numpy()
    numbers, cell_of = np.unique(firsts, return_inverse=True)
    is_distinct = is_first_of_equals(points)
    return firsts, numbers[_Cells(points[is_distinct], cell_of[is_distinct], chord).neighbours()]


class _Cells:
    def __init__(self, points: Floats, cell_of: Ints, chord: float) -> None:
        order = np.argsort(cell_of, kind="stable")
        self._points, self._chord = points[order], chord
        self._sizes = np.bincount(cell_of)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._low = np.minimum.reduceat(self._points, self._starts)
        self._high = np.maximum.reduceat(self._points, self._starts)
        self._tree = tree_of(np.column_stack([self._points, cell_of[order] * CELL_SPACING]))

    def neighbours(self) -> Ints:
        reach = self._chord + np.linalg.norm(self._high - self._low, axis=1).max()
        pairs = tree_of((self._low + self._high) / 2).query_pairs(reach, output_type="ndarray")
        batches = np.array_split(pairs, len(pairs) // PAIRS_AT_ONCE + 1)
        return np.concatenate([batch[self._touch(*batch.T)] for batch in batches])

    def _touch(self, left: Ints, right: Ints) -> Mask:
        """Most pairs are settled by their first points, or by their bounding boxes."""
        touch = self._is_short(self._points[self._starts[left]] - self._points[self._starts[right]])
        gaps = np.maximum(self._low[left] - self._high[right], self._low[right] - self._high[left]).clip(0)
        unsettled = np.flatnonzero(~touch & self._is_short(gaps))
        touch[unsettled] = self._touch_anywhere(left[unsettled], right[unsettled])
        return touch

    def _touch_anywhere(self, left: Ints, right: Ints) -> Mask:
        """Look up the points of the smaller cell in the larger, in growing batches until one is near."""
        smaller, larger = np.where(self._sizes[left] <= self._sizes[right], [left, right], [right, left])
        touch = np.zeros(len(left), bool)
        done = 0
        while len(waiting := np.flatnonzero(~touch & (self._sizes[smaller] > done))):
            pairs, steps = np.repeat(waiting, done + 1), np.tile(np.arange(done, 2 * done + 1), len(waiting))
            is_inside = steps < self._sizes[smaller[pairs]]
            pairs, steps = pairs[is_inside], steps[is_inside]
            asked = np.column_stack([self._points[self._starts[smaller[pairs]] + steps], larger[pairs] * CELL_SPACING])
            touch[pairs[np.isfinite(self._tree.query(asked, distance_upper_bound=self._chord)[0])]] = True
            done = 2 * done + 1
        return touch

    def _is_short(self, offsets: Floats) -> Mask:
        return np.asarray(np.einsum("ij,ij->i", offsets, offsets) <= self._chord**2)
