"""The clusters that chains of near vectors form, found without listing the pairs in a dense one."""

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.components import components_of
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.vectors.batches import SMALL_GROUP, cosines_within, mixed_groups, near_one_of, one_thread
from leakcheck.evidence.vectors.hashing import bucketings
from leakcheck.results.finding import Matches

FIRST_BLOCK, LARGEST_BLOCK = 4, 256
COSINES_AT_ONCE = 2**24


def merged(labels: Ints, left: Ints, right: Ints) -> Ints:
    """Labels in which these pairs of positions agree. A label is the first position that bears it."""
    if not len(left):
        return labels
    components = components_of(len(labels), labels[left], labels[right])
    firsts: Ints = np.unique(components, return_index=True)[1]
    return np.asarray(firsts[components[labels]])


@one_thread()
def clusters(vectors: Floats, threshold: float) -> Ints:
    """For each unit vector, the first of its cluster. NONE for a zero vector."""
    rows = np.flatnonzero(vectors.any(axis=1))
    nodes = np.full(len(vectors), NONE, np.int32)
    if len(rows) < len(vectors):
        vectors = vectors[rows]
    labels: Ints = np.arange(len(rows))
    for keys in bucketings(vectors, threshold):
        found = [
            _join_small(vectors, groups, labels, threshold)
            if groups.shape[1] <= SMALL_GROUP
            else _join_large(vectors, groups[0], labels, threshold)
            for groups in mixed_groups(keys, labels, vectors.shape[1])
        ]
        if found:
            labels = merged(labels, *np.concatenate(found, axis=1))
    nodes[rows] = rows[labels]
    return nodes


@one_thread()
def near_training(vectors: Floats, nodes: Ints, threshold: float, comparison: Comparison) -> Matches:
    """The held-out rows with a near training vector, which can only be in their own cluster."""
    is_train = comparison.train.mask
    rows = np.flatnonzero((is_train | comparison.held_out.mask) & (nodes != NONE))
    partners = np.full(len(nodes), NONE)
    for positions in mixed_groups(nodes[rows], is_train[rows].view(np.int8), vectors.shape[1]):
        groups = rows[positions]
        if groups.shape[1] <= SMALL_GROUP:
            cosines = np.where(is_train[groups][:, None, :], cosines_within(vectors, groups), -1)
            nearest = np.take_along_axis(groups, cosines.argmax(axis=2), axis=1)
            partners[groups] = np.where(cosines.max(axis=2) >= threshold, nearest, NONE)
        else:
            asked, known = groups[~is_train[groups]], groups[is_train[groups]]
            partners[asked] = near_one_of(vectors, asked, known, threshold)
    found = np.flatnonzero((partners != NONE) & ~is_train)
    similarity = np.einsum("ij,ij->i", vectors[found], vectors[partners[found]]).clip(max=1)
    return Matches(comparison.held_out.name, found, comparison.train.name, partners[found], similarity)


def _join_small(vectors: Floats, groups: Ints, labels: Ints, threshold: float) -> Ints:
    own = labels[groups]
    is_new = (cosines_within(vectors, groups) >= threshold) & (own[:, :, None] < own[:, None, :])
    group, left, right = np.nonzero(is_new)
    return np.stack([groups[group, left], groups[group, right]])


def _join_large(vectors: Floats, members: Ints, labels: Ints, threshold: float) -> Ints:
    """Compare some members with all that wait, and retire them. A large cluster retires whole, uncompared within."""
    _, firsts, inverse = np.unique(labels[members], return_index=True, return_inverse=True)
    local: Ints = firsts[inverse]
    own, waiting, block = vectors[members], np.arange(len(members)), FIRST_BLOCK
    while len(waiting):
        sizes = np.bincount(local[waiting])
        if sizes.max() >= max(SMALL_GROUP, len(waiting) // 8):
            is_inside = local[waiting] == sizes.argmax()
            partners = near_one_of(vectors, members[waiting[~is_inside]], members[waiting[is_inside]], threshold)
            left = waiting[~is_inside][partners != NONE]
            right = np.full(len(left), sizes.argmax())
            waiting, own = waiting[~is_inside], own[~is_inside]
        else:
            left, right = (
                waiting[each] for each in np.divmod(np.flatnonzero(own[:block] @ own.T >= threshold), len(own))
            )
            waiting, own = waiting[block:], own[block:]
            block = min(4 * block, LARGEST_BLOCK, COSINES_AT_ONCE // len(members) + 1)
        is_new = local[left] != local[right]
        local = merged(local, left[is_new], right[is_new])
    return np.stack([members, members[local]])
