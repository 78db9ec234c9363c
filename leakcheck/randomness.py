"""Seeded choices that are the same on every machine and with every version of our libraries."""

import numpy as np
from numpy.typing import NDArray

from leakcheck.arrays import Floats, Ints, blocks

GOLDEN_GAMMA = 0x9E3779B97F4A7C15


def scramble(values: Ints, seed: int = 0) -> NDArray[np.uint64]:
    """The SplitMix64 output for each value."""
    mixed = values.astype(np.uint64) * np.uint64(GOLDEN_GAMMA) + np.uint64(
        (seed * 0xD1342543DE82EF95 + GOLDEN_GAMMA) % 2**64
    )
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def uniform(count: int, seed: int = 0) -> Floats:
    """Numbers from 0 up to 1."""
    numbers = np.empty(count)
    for block in blocks(count):
        numbers[block] = (scramble(np.arange(block.start, block.stop), seed) >> np.uint64(11)) / 2.0**53
    return numbers


def spread_sample(population: int, size: int, seed: int = 0) -> Ints:
    """Ascending positions: one at random from each of `size` equal stretches, or all if there are no more."""
    if population <= size:
        return np.arange(population)
    starts = np.arange(size + 1) * population // size
    return starts[:-1] + (uniform(size, seed) * np.diff(starts)).astype(np.int64)
