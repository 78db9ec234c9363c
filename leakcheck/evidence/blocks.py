"""Columns that recur as a block, as those that describe a district or an order do.

A district that only one row has looks all but impossible to draw again, if its columns are taken one by one. How often
the other districts recur shows that it is not.
"""

import numpy as np
from numpy.typing import NDArray

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.randomness import spread_sample

PROBES, ALWAYS = 48, 0.95
RAREST_SHARE, LEAST_HEAPING = 0.25, 0.1


def heaping(counts: Ints) -> float:
    """Good and Turing's estimate of how many more rows to expect with a value that occurs once."""
    return 2 * int(np.sum(counts == 2)) / max(int(np.sum(counts == 1)), 1)


def recurring_block(cells: NDArray[np.uint64]) -> tuple[Mask, float]:
    """The block's columns, and how many more rows to expect with its rarest values: 0 if there is no block.

    `cells` has a row of salted hashes for each column. It is of distinct rows, so that copies make no block.
    """
    cells = cells[:, np.argsort(cells.sum(axis=0))]
    surprises = np.array([_surprises(column) for column in cells], np.float32)
    columns = _shared_with_nearest(cells, surprises)
    rarity = surprises[columns].sum(axis=0)
    rarest = cells[columns].sum(axis=0)[rarity >= np.quantile(rarity, 1 - RAREST_SHARE)]
    recurrence = min(heaping(np.unique(rarest, return_counts=True)[1]), 1)
    return columns, recurrence if columns.sum() > 1 and recurrence >= LEAST_HEAPING else 0.0


def _surprises(column: NDArray[np.uint64]) -> Floats:
    _, values, counts = np.unique(column, return_inverse=True, return_counts=True)
    return np.asarray(-np.log(counts / len(column))[values])


def _shared_with_nearest(cells: NDArray[np.uint64], surprises: Floats) -> Mask:
    """The columns in which the rows that have a close neighbour nearly always agree with it."""
    agreements, weights = [], []
    for row in spread_sample(cells.shape[1], PROBES):
        agrees = cells == cells[:, [row]]
        agrees[:, row] = False
        shared = surprises[:, row] @ agrees
        agreements.append(agrees[:, shared.argmax()])
        weights.append(shared.max())
    closest = np.array(agreements)[np.array(weights) >= np.median(weights)]
    return np.asarray(closest.mean(axis=0) >= ALWAYS)
