"""How far a split is from the one that was asked for, and which of two is the better."""

from collections.abc import Callable

import numpy as np

from leakcheck.arrays import Floats, Ints, blocks, tally

NOWHERE = -1  # the split of a row that is dropped
ONE_POINT = 0.01
TOLERANCE = 0.008  # searches aim inside the point that is promised
ROWS_PER_POINT = 5  # one point of size beyond the tolerance is worth dropping this many points of the rows
TIE_BREAK = 0.01
EMPTY_SPLIT = 100.0  # worse than any split that has rows everywhere


def sizes_of(split_of_row: Ints, splits: int) -> Ints:
    return tally(split_of_row, splits + 1)[:-1]


def size_miss(sizes: Ints | Floats, shares: Floats) -> float:
    """The largest difference between a split's share of the kept rows and the share that was asked for."""
    return float(np.abs(sizes / max(sizes.sum(), 1) - shares).max())


def class_miss(split_of_row: Ints, classes: Ints, splits: int) -> float:
    """The largest difference between a class's share of a split and its share of all kept rows."""
    counts = crossed(split_of_row, splits, classes, int(classes.max()) + 1)
    within = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return float(np.abs(within - counts.sum(axis=0) / max(counts.sum(), 1)).max())


def crossed(split_of_row: Ints, splits: int, values: Ints, width: int) -> Ints:
    """How many rows of each split have each value."""
    counts = np.zeros((splits + 1, width), np.int64)  # the last line takes NOWHERE
    for block in blocks(len(values)):
        np.add.at(counts.ravel(), split_of_row[block].astype(np.intp) * width + values[block], 1)
    return counts[:-1]


def cost(sizes: Ints | Floats, shares: Floats, rows: int) -> float:
    """The share of the rows that is dropped, plus a price for sizes that are off."""
    miss = size_miss(sizes, shares)
    price = ROWS_PER_POINT * max(miss - TOLERANCE, 0) + TIE_BREAK * miss
    return float(1 - sizes.sum() / rows + price + EMPTY_SPLIT * np.count_nonzero(sizes == 0))


def cost_of(split_of_row: Ints, shares: Floats) -> float:
    return cost(sizes_of(split_of_row, len(shares)), shares, len(split_of_row))


def is_on_target(split_of_row: Ints, shares: Floats) -> bool:
    sizes = sizes_of(split_of_row, len(shares))
    return bool(sizes.all()) and size_miss(sizes, shares) <= ONE_POINT


def tuned(attempt: Callable[[Floats], Ints], shares: Floats, tries: int) -> Ints:
    """Dropping rows shrinks the splits unevenly, so aim higher for those that came out too small."""
    aim, results = shares, []
    for _ in range(tries):
        results.append(attempt(aim))
        if is_on_target(results[-1], shares):
            break
        sizes = sizes_of(results[-1], len(shares))
        aim = aim * np.sqrt(np.clip(shares * max(sizes.sum(), 1) / np.maximum(sizes, 0.5), 1 / 4, 4))
        aim /= aim.sum()
    return min(results, key=lambda result: cost_of(result, shares))
