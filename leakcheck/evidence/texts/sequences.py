"""The hashes of many texts in one array, and the blocks in which texts are worked on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from leakcheck.arrays import Ints, Mask, mask_of

Hashes = NDArray[np.uint64]

BLOCK_BYTES, BLOCK_TEXTS = 2**20, 2**13  # the arrays of one block stay in the processor's cache
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Sequences:
    """The hashes of several texts, end to end. Text `i` has those from `bounds[i]` up to `bounds[i + 1]`."""

    hashes: Hashes
    bounds: Ints

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def owners(self) -> Ints:
        """The text of each hash."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def where(self, is_kept: Mask) -> "Sequences":
        kept = np.flatnonzero(is_kept)
        return Sequences(self.hashes[kept], np.searchsorted(kept, self.bounds))

    def only(self, texts: Ints) -> "Sequences":
        """The same texts, all but these emptied."""
        is_kept = mask_of(texts, len(self))
        return Sequences(self.hashes[np.repeat(is_kept, self.sizes)], bounds_of(self.sizes * is_kept))

    def reduced(self, operation: np.ufunc, values: Hashes) -> Hashes:
        """For each text, an operation over `values`, which has one value for each hash. An empty text gives 0."""
        totals = np.zeros(len(self), np.uint64)
        is_filled = self.sizes > 0
        totals[is_filled] = operation.reduceat(values, self.bounds[:-1][is_filled])
        return totals


def bounds_of(sizes: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def expanded(counts: Ints) -> tuple[Ints, Ints]:
    """Every pair of a position and a step below its count."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - bounds_of(counts)[owners]


def batches(sizes: Ints, limit: int) -> Iterator[slice]:
    """Consecutive stretches whose sizes add up to about `limit`."""
    starts = np.flatnonzero(np.diff(bounds_of(sizes)[:-1] // limit, prepend=-1))
    return (slice(start, end) for start, end in pairwise([*starts.tolist(), len(sizes)]))


def text_blocks(lengths: Ints) -> Iterator[slice]:
    """Stretches of texts, of these lengths in bytes, to work on at once. None has more than BLOCK_TEXTS."""
    # Once glibc has freed an array this large, it reuses the memory of smaller ones. Otherwise each block pays for
    # fresh pages, which takes a quarter of the time.
    np.empty(30 * BLOCK_BYTES, np.uint8)
    return batches(np.maximum(lengths, BLOCK_BYTES // BLOCK_TEXTS), BLOCK_BYTES)


def mix(values: Hashes) -> Hashes:
    """Scramble in place, one to one."""
    values *= MULTIPLIER
    values ^= values >> np.uint64(32)
    return values
