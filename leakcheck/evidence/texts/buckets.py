"""The texts that agree on a band of their signatures, laid out so that a few can be picked from any number."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Ints, Mask
from leakcheck.evidence.texts.corpus import Signed
from leakcheck.evidence.texts.sequences import batches, bounds_of, expanded

PAIRS_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class Buckets:
    """For each seeker, where its bucket starts and ends among the targets, and where it would stand in it."""

    targets: Ints
    seekers: Ints
    starts: Ints
    ends: Ints
    places: Ints
    shortest: Ints  # the target with the fewest shingles

    def pairs(self, allowance: int, least_reach: int) -> Iterator[tuple[Ints, Ints]]:
        """Each seeker with the targets nearest to it: an equal share of the allowance, or `least_reach` if more."""
        sizes = self.ends - self.starts
        in_crowds = int(np.count_nonzero(sizes > least_reach))
        counts = np.minimum(sizes, max(allowance // max(in_crowds, 1), least_reach))
        firsts = np.clip(self.places - counts // 2, self.starts, self.ends - counts)
        for batch in batches(counts, PAIRS_AT_ONCE):
            owners, steps = expanded(counts[batch])
            yield self.seekers[batch][owners], self.targets[firsts[batch][owners] + steps]
        # Where a crowd shares one passage, its shortest text is the most like all the others.
        is_crowded = counts < sizes
        yield self.seekers[is_crowded], self.shortest[is_crowded]


def band_order(signed: Signed, cells: Ints, band: int) -> Ints:
    """The cells that are not alone in their bucket. The next band orders a bucket, so that the alike are near."""
    packed = np.sort(signed.signatures[:, band][cells].astype(np.int64) << 32 | cells)
    is_as_next = np.diff(packed >> 32) == 0
    is_shared = np.zeros(len(packed), bool)
    is_shared[1:] |= is_as_next
    is_shared[:-1] |= is_as_next
    packed = packed[is_shared]
    shared = packed.astype(np.int32)
    keys = packed >> 32 << 32 | signed.signatures[shared, (band + 1) % signed.signatures.shape[1]]
    return shared[np.argsort(keys, kind="stable")]


def buckets_of(signed: Signed, order: Ints, band: int, seekers: Mask, targets: Mask) -> Buckets:
    keys, is_target = signed.signatures[order, band], targets[order]
    is_first = np.ones(len(order), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    firsts, bucket = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    before = bounds_of(is_target.view(np.uint8))
    bounds = before[np.append(firsts, len(order))]
    by_size = np.where(is_target, signed.sizes[order].astype(np.int64) << 32 | order, np.iinfo(np.int64).max)
    shortest = np.minimum.reduceat(by_size, firsts).astype(np.int32)
    seeking = np.flatnonzero(seekers[order] & (np.diff(bounds) > 0)[bucket])
    own = bucket[seeking]
    return Buckets(order[is_target], order[seeking], bounds[own], bounds[own + 1], before[seeking], shortest[own])
