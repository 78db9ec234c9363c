"""SimHash: near vectors tend to lie on the same side of a random plane, and so to share a bucket."""

import math
from collections.abc import Iterator

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.randomness import spread_sample, uniform

MISS_RATE = 0.005  # for a pair at the threshold; nearer pairs are missed less often
MOST_BITS = 48
SAMPLE = 400
PLANES_AT_ONCE, ROWS_AT_ONCE = 256, 2**13
# Rough costs, in multiplications within a matrix product.
SORTING_A_ROW, COPYING_A_VALUE, TESTING_A_PAIR = 5000, 50, 50


def random_directions(dimensions: int, count: int, seed: int) -> Floats:
    """Normal deviates, by the Box-Muller transform."""
    radius, turn = uniform(2 * dimensions * count, seed).reshape(2, dimensions, count)
    return np.asarray(np.sqrt(-2 * np.log1p(-radius)) * np.cos(2 * np.pi * turn), np.float32)


def bucketings(vectors: Floats, threshold: float) -> Iterator[Ints]:
    """Several keys for each unit vector. All but MISS_RATE of the pairs at the threshold share one."""
    bits = _cheapest_bits(vectors, threshold)
    tables, step = _tables(bits, threshold), PLANES_AT_ONCE // max(bits, 1)
    for first in range(0, tables, step):
        count = min(step, tables - first)
        planes = random_directions(vectors.shape[1], count * bits, first)
        blocks = np.array_split(vectors, len(vectors) // ROWS_AT_ONCE + 1)
        yield from np.concatenate([_keys(block, planes, count) for block in blocks]).T


def _keys(block: Floats, planes: Floats, tables: int) -> Ints:
    bits = planes.shape[1] // tables
    sides = np.zeros((len(block), tables, 64), bool)
    sides[:, :, :bits] = (block @ planes > 0).reshape(len(block), tables, bits)
    return np.packbits(sides).view(np.int64).reshape(len(block), tables)


def _tables(bits: int, threshold: float) -> int:
    meeting = (1 - math.acos(threshold) / math.pi) ** bits
    return 1 if meeting == 1 else math.ceil(math.log(MISS_RATE) / math.log1p(-meeting))


def _cheapest_bits(vectors: Floats, threshold: float) -> int:
    """More bits give smaller buckets, but need more tables. With none, every pair is compared."""
    some = vectors[spread_sample(len(vectors), SAMPLE)]
    cosines = (some @ some.T)[np.triu_indices(len(some), 1)]
    same_side = 1 - np.arccos(cosines[cosines < threshold].clip(-1)) / np.pi  # near pairs merge, and then cost nothing
    dimensions = vectors.shape[1]

    def cost(bits: int) -> float:
        strangers = len(vectors) * float(np.sum(same_side**bits)) / max(len(cosines), 1)
        hashing = SORTING_A_ROW + dimensions * (bits + COPYING_A_VALUE * min(strangers, 1))
        return float(_tables(bits, threshold) * (hashing + strangers * (dimensions + TESTING_A_PAIR) / 2))

    return min(range(MOST_BITS + 1), key=cost)
