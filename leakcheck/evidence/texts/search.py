"""Verifies candidates, the likeliest first, and only while they can still tell something new."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts.candidates import BandIndex
from leakcheck.evidence.texts.corpus import SHINGLINGS, corpus
from leakcheck.evidence.texts.fields import cells_of
from leakcheck.evidence.texts.pairs import Pairs, certain, joined
from leakcheck.evidence.texts.shingles import Shingling
from leakcheck.evidence.texts.similarity import similarities

REACHES = (1, 16)  # a glance settles most texts that have many copies
RANKS = ((0, 1), (1, 4), (4, 2**31))
ROUNDING = 1e-9


class Goal(Protocol):
    """What a search is for. Its masks and pairs are of nodes."""

    seekers: Mask
    targets: Mask

    def is_wanted(self, left: Ints, right: Ints) -> Mask: ...

    def record(self, pairs: Pairs) -> None: ...


class OnePartnerEach:
    def __init__(self, seekers: Mask, targets: Mask) -> None:
        self.seekers, self.targets = seekers, targets

    def is_wanted(self, left: Ints, right: Ints) -> Mask:
        return self.seekers[left]

    def record(self, pairs: Pairs) -> None:
        self.seekers[pairs.left] = False


class Families:
    """Enough pairs to connect all the texts that a chain of similar ones connects."""

    def __init__(self, cells: int) -> None:
        self.seekers = self.targets = np.ones(cells, bool)
        self._family = np.arange(cells)

    def is_wanted(self, left: Ints, right: Ints) -> Mask:
        return np.asarray(self._family[left] != self._family[right])

    def record(self, pairs: Pairs) -> None:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        ends = self._family[pairs.left], self._family[pairs.right]
        graph = coo_array((pairs.similarity, ends), shape=(len(self._family),) * 2)
        self._family = connected_components(graph, directed=False)[1][self._family]


@shared
def copied_cells(data: Dataset, comparison: Comparison) -> Pairs:
    """Each held-out cell whose text is equal or similar to a training cell's, with such a cell."""
    nodes = corpus(data).nodes
    train, held_out = (
        np.flatnonzero(cells_of(data, side.mask) & (nodes != NONE)) for side in (comparison.train, comparison.held_out)
    )
    partners, similarity = np.full(len(nodes), NONE, np.int32), np.ones(len(nodes))
    partners[nodes[train[::-1]]] = train[::-1]
    seekers = np.zeros(len(nodes), bool)
    seekers[nodes[held_out]] = True
    near = joined(_search(data, OnePartnerEach(seekers & (partners == NONE), partners != NONE)))
    near = near.best_by(near.left)
    partners[near.left], similarity[near.left] = partners[near.right], near.similarity
    copied = held_out[partners[nodes[held_out]] != NONE]
    return Pairs(copied, partners[nodes[copied]], similarity[nodes[copied]])


def related_cells(data: Dataset) -> Pairs:
    """Pairs that connect every family of equal and similar texts, whatever the split."""
    nodes = corpus(data).nodes
    repeats = np.flatnonzero((nodes != NONE) & (nodes != np.arange(len(nodes))))
    return joined([certain(repeats, nodes[repeats]), *_search(data, Families(len(nodes)))])


@shared
def _index(data: Dataset, shingling: Shingling) -> BandIndex:
    texts = corpus(data)
    signed = texts.signed[shingling]
    is_node = texts.nodes == np.arange(len(texts.nodes), dtype=np.int32)
    return BandIndex(signed, texts.banding, np.flatnonzero(is_node & (signed.sizes > 0)).astype(np.int32))


def _search(data: Dataset, goal: Goal) -> Iterator[Pairs]:
    for shingling in SHINGLINGS:
        index = _index(data, shingling)
        for reach in REACHES if len(index.cells) else ():
            candidates = index.candidates(goal.seekers, goal.targets, reach, goal.is_wanted)
            for first, end in RANKS[:1] if reach < REACHES[-1] else RANKS:
                ranked = candidates.filter(pl.col("rank").is_between(first, end, closed="left"))
                if found := _verified(data, shingling, goal, ranked["left"].to_numpy(), ranked["right"].to_numpy()):
                    goal.record(found)
                    yield found


def _verified(data: Dataset, shingling: Shingling, goal: Goal, left: Ints, right: Ints) -> Pairs:
    is_wanted = goal.is_wanted(left, right)
    left, right = left[is_wanted], right[is_wanted]
    pairs = Pairs(left, right, similarities(data, shingling, left, right))
    return pairs[np.flatnonzero(pairs.similarity >= data.settings.text_threshold - ROUNDING)]
