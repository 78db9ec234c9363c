"""Compares the unit vectors within groups, as few and large matrix products."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.evidence.links.link import NONE

SMALL_GROUP = 128
VALUES_AT_ONCE = 2**21
TILE = 1024


@contextmanager
def one_thread() -> Iterator[None]:
    """On a busy machine, threads that share a small product spend far longer waiting for each other than working."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


def mixed_groups(keys: Ints, labels: Ints, dimensions: int) -> Iterator[Ints]:
    """The positions that share a key but not a label, a group to a line. A large group comes alone."""
    if not len(keys):
        return
    order = np.argsort(keys)
    starts = np.flatnonzero(np.concatenate([[True], np.diff(keys[order]) != 0]))
    sizes = np.diff(starts, append=len(keys))
    is_mixed = np.minimum.reduceat(labels[order], starts) < np.maximum.reduceat(labels[order], starts)
    starts, sizes = starts[is_mixed], sizes[is_mixed]
    for size in np.unique(sizes).tolist():
        groups = np.sort(order[starts[sizes == size, None] + np.arange(size)])
        step = VALUES_AT_ONCE // (size * max(size, dimensions)) + 1 if size <= SMALL_GROUP else 1
        yield from (groups[first : first + step] for first in range(0, len(groups), step))


def cosines_within(vectors: Floats, groups: Ints) -> Floats:
    members = vectors[groups]
    return np.asarray(members @ members.transpose(0, 2, 1))


def near_one_of(vectors: Floats, asked: Ints, known: Ints, threshold: float) -> Ints:
    """For each of `asked`, the nearest in the first tile of `known` that holds a near vector, or else NONE."""
    partners = np.full(len(asked), NONE)
    waiting, queries = np.arange(len(asked)), vectors[asked]
    for first in range(0, len(known), TILE):
        if not len(waiting):
            break
        tile = known[first : first + TILE]
        offered = vectors[tile].T
        for start in range(0, len(waiting), TILE):
            cosines = queries[start : start + TILE] @ offered
            is_near = cosines.max(axis=1) >= threshold
            partners[waiting[start : start + TILE][is_near]] = tile[cosines[is_near].argmax(axis=1)]
        if not (is_waiting := partners[waiting] == NONE).all():
            waiting, queries = waiting[is_waiting], queries[is_waiting]
    return partners
