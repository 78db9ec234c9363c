"""Names for the NumPy arrays that pass between layers, and the plainest operations on them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
BLOCK = 2**17


def mask_of(positions: Ints, length: int) -> Mask:
    mask = np.zeros(length, bool)
    mask[positions] = True
    return mask


def sorted_positions(values: Ints | Floats) -> Ints:
    """Where each value would stand if they were sorted. Equal values keep their order."""
    return np.argsort(np.argsort(values, kind="stable"))


def blocks(length: int) -> Iterator[slice]:
    """Work on a value for every row goes through these, so that its temporary arrays stay small and in the cache."""
    return (slice(start, min(start + BLOCK, length)) for start in range(0, length, BLOCK))


def positions_of(mask: Mask) -> Ints:
    """As `np.flatnonzero`, in half the memory. Widen them before multiplying."""
    parts = (np.flatnonzero(mask[block]).astype(np.int32) + block.start for block in blocks(len(mask)))
    return np.concatenate([np.empty(0, np.int32), *parts])


def tally(values: Ints, length: int) -> Ints:
    """As `np.bincount`, without widening every value to 8 bytes. Negative values count from the end."""
    counts = np.zeros(length, np.int64)
    for block in blocks(len(values)):
        np.add.at(counts, values[block].astype(np.intp), 1)
    return counts


def lowest(values: Ints | Floats, count: int) -> Ints:
    """Where the lowest values are, in rising order. Of equal values the first are taken. There must be more."""
    near = np.flatnonzero(values <= np.partition(values, count)[count])
    return near[np.argsort(values[near], kind="stable")[:count]]


def stable_order(keys: NDArray[np.uint64]) -> Ints:
    """As a stable `np.argsort`, several times as fast: a key's last bits give way to its position, but for ties."""
    spare = np.uint64(2 ** len(keys).bit_length() - 1)
    packed, order = keys & ~spare, np.empty(len(keys), np.int32)
    for block in blocks(len(keys)):
        packed[block] |= np.arange(block.start, block.stop, dtype=np.uint64)
    packed.sort()
    for start, end in pairwise([*np.searchsorted(packed, packed[::BLOCK] & ~spare), len(keys)]):
        part, own = packed[start:end], order[start:end]
        own[:] = part & spare
        is_as_next = (part[1:] ^ part[:-1]) <= spare
        tied = np.flatnonzero(np.append(is_as_next, False) | np.append(False, is_as_next))
        own[tied] = own[tied][np.argsort(keys[own[tied]], kind="stable")]
    return order
