"""Proposes pairs of texts that may be similar: a bounded number for each text, however many are alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from leakcheck.arrays import Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts.buckets import band_order, buckets_of
from leakcheck.evidence.texts.corpus import Signed, corpus
from leakcheck.evidence.texts.minhash import Banding
from leakcheck.evidence.texts.pairs import Pairs, joined
from leakcheck.evidence.texts.shingles import Shingling
from leakcheck.evidence.texts.sketches import Sketches, sketches

MOST_CANDIDATES = 16  # for each seeker
PAIRS_IN_HAND = 2**20


class Goal(Protocol):
    """What a search is for: which nodes seek a partner, which may be one, and which pairs would be news."""

    seekers: Mask
    targets: Mask

    def is_wanted(self, left: Ints, right: Ints) -> Mask: ...

    def families(self, nodes: Ints) -> Ints: ...

    def record(self, pairs: Pairs) -> None: ...


class Effort(NamedTuple):
    bands: int | None  # None for all
    allowance: int  # the pairs to score in crowded buckets, over all bands
    least_reach: int  # the targets that a seeker scores in a bucket, even beyond the allowance


@dataclass(frozen=True, eq=False)
class BandIndex:
    signed: Signed
    banding: Banding
    orders: Sequence[Ints]
    sketches: Sketches
    threshold: float

    def candidates(self, goal: Goal, seekers: Mask, effort: Effort) -> Pairs:
        """Pairs of a seeker (left) and a target, by seeker and then the likeliest first."""
        found: list[Pairs] = []
        waiting, orders = 0, self.orders[: effort.bands]
        for band, order in enumerate(orders):
            buckets = buckets_of(self.signed, order, band, seekers, goal.targets)
            for left, right in buckets.pairs(effort.allowance // len(orders), effort.least_reach):
                is_wanted = goal.is_wanted(left, right)
                found.append(self._promising(left[is_wanted], right[is_wanted]))
                waiting += len(found[-1])
                if waiting > max(PAIRS_IN_HAND, len(found[0])):
                    found, waiting = [_likeliest(found)], 0
        return _likeliest(found)

    def _promising(self, left: Ints, right: Ints) -> Pairs:
        """The pairs with the most that their similarity can be. Long texts fill a sketch, but not a signature."""
        pairs = Pairs(left, right, self.sketches.ceiling(left, right)).reaching(self.threshold)
        signatures = (self.signed.signatures.take(side, axis=0) for side in (pairs.left, pairs.right))
        ceiling = np.minimum(pairs.similarity, self.threshold + self.banding.margin(*signatures))
        return Pairs(pairs.left, pairs.right, ceiling).reaching(self.threshold)


@shared
def band_index(data: Dataset, shingling: Shingling) -> BandIndex:
    texts = corpus(data)
    signed = texts.signed[shingling]
    is_node = texts.nodes == np.arange(len(texts.nodes), dtype=np.int32)
    cells = np.flatnonzero(is_node & (signed.sizes > 0)).astype(np.int32)
    orders = [band_order(signed, cells, band) for band in range(texts.banding.bands)]
    is_shared = np.zeros_like(is_node)
    for order in orders:
        is_shared[order] = True
    return BandIndex(signed, texts.banding, orders, sketches(data, shingling, is_shared), data.settings.text_threshold)


def _likeliest(found: Sequence[Pairs]) -> Pairs:
    pairs = joined(found)
    pairs = pairs[np.unique(pairs.left.astype(np.int64) << 32 | pairs.right, return_index=True)[1]]
    pairs = pairs[np.argsort(pairs.left - pairs.similarity / 2, kind="stable")]
    return pairs[np.flatnonzero(pairs.ranks < MOST_CANDIDATES)]
