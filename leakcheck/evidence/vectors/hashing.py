"""SimHash: near vectors tend to lie on the same side of a random plane, and so to share a bucket."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask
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


@dataclass(frozen=True, eq=False)
class _Plan:
    centre: Floats  # the planes pass through it
    bits: int  # more give smaller buckets, but need more tables; with none, every pair is compared
    tables: int
    cost: float


def bucketings(vectors: Floats, threshold: float) -> Iterator[Ints]:
    """Several keys for each unit vector. All but MISS_RATE of the pairs at the threshold share one."""
    blocks = np.array_split(vectors, len(vectors) // ROWS_AT_ONCE + 1)
    plan = min(_plans(vectors, threshold), key=lambda plan: plan.cost)
    step = PLANES_AT_ONCE // max(plan.bits, 1)
    for first in range(0, plan.tables, step):
        count = min(step, plan.tables - first)
        planes = random_directions(vectors.shape[1], count * plan.bits, first)
        yield from np.concatenate([_keys(block @ planes > plan.centre @ planes, count) for block in blocks]).T


def _keys(sides: Mask, tables: int) -> Ints:
    bits = sides.shape[1] // tables
    padded = np.zeros((len(sides), tables, 64), bool)
    padded[:, :, :bits] = sides.reshape(len(sides), tables, bits)
    return np.packbits(padded).view(np.int64).reshape(len(sides), tables)


def _plans(vectors: Floats, threshold: float) -> Iterator[_Plan]:
    """Many models put all vectors in a narrow cone, which planes through their mean divide better."""
    count, dimensions = vectors.shape
    origin = np.zeros(dimensions, np.float32)
    if count <= SAMPLE:
        yield _Plan(origin, 0, 1, 0)
        return
    some = vectors[spread_sample(count, SAMPLE)]
    are_strangers = np.triu(some @ some.T < threshold, 1)  # near pairs merge, and then cost nothing
    for centre in (origin, some.mean(axis=0)):
        least_square = 1 - 2 * float((vectors @ centre).max()) + float(centre @ centre)
        if 2 * least_square <= 1 - threshold:
            continue
        widest_angle = math.acos(1 - (1 - threshold) / least_square)  # of a near pair, seen from the centre
        seen = (some - centre) / np.linalg.norm(some - centre, axis=1, keepdims=True)
        same_side = 1 - np.arccos((seen @ seen.T)[are_strangers].clip(-1, 1)) / np.pi
        for bits in range(MOST_BITS + 1):
            tables = math.ceil(math.log(MISS_RATE) / math.log1p(-((1 - widest_angle / math.pi) ** bits))) if bits else 1
            strangers = count * float(np.sum(same_side**bits)) / math.comb(SAMPLE, 2)  # in a row's bucket
            hashing = SORTING_A_ROW + dimensions * (bits + COPYING_A_VALUE * min(strangers, 1))
            yield _Plan(centre, bits, tables, tables * (hashing + strangers * (dimensions + TESTING_A_PAIR) / 2))
