"""Verifies candidates, the likeliest first, and only while they can still tell something new."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from leakcheck.arrays import Ints, Mask, mask_of
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.components import components_of
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts.candidates import MOST_CANDIDATES, Effort, Goal, band_index
from leakcheck.evidence.texts.corpus import SHINGLINGS, corpus
from leakcheck.evidence.texts.fields import cells_of
from leakcheck.evidence.texts.pairs import Pairs, certain, joined
from leakcheck.evidence.texts.shingles import Shingling
from leakcheck.evidence.texts.similarity import similarities

GLANCE = Effort(bands=3, allowance=0, least_reach=2)  # settles most texts that have many copies
THOROUGH = Effort(bands=None, allowance=2**23, least_reach=32)
MOST_GLANCES = 10
RANKS = (0, 1, 4, MOST_CANDIDATES)  # where verifying pauses to see what is settled


class OnePartnerEach:
    def __init__(self, seekers: Mask, targets: Mask) -> None:
        self.seekers, self.targets = seekers, targets

    def is_wanted(self, left: Ints, right: Ints) -> Mask:
        return self.seekers[left]

    def families(self, nodes: Ints) -> Ints:
        return nodes

    def record(self, pairs: Pairs) -> None:
        self.seekers[pairs.left] = False


class Families:
    """Enough pairs to connect all the texts that a chain of similar ones connects."""

    def __init__(self, cells: int) -> None:
        self.seekers = self.targets = np.ones(cells, bool)
        self._family: Ints = np.arange(cells, dtype=np.int32)

    def is_wanted(self, left: Ints, right: Ints) -> Mask:
        return np.asarray(self._family.take(left) != self._family.take(right))

    def families(self, nodes: Ints) -> Ints:
        return self._family[nodes]

    def record(self, pairs: Pairs) -> None:
        ends = self._family[pairs.left], self._family[pairs.right]
        self._family = components_of(len(self._family), *ends)[self._family]


@shared
def copied_cells(data: Dataset, comparison: Comparison) -> Pairs:
    """Each held-out cell whose text is equal or similar to a training cell's, with such a cell."""
    nodes = corpus(data).nodes
    train, held_out = (
        np.flatnonzero(cells_of(data, side.mask) & (nodes != NONE)) for side in (comparison.train, comparison.held_out)
    )
    partners, similarity = np.full(len(nodes), NONE, np.int32), np.ones(len(nodes))
    partners[nodes[train[::-1]]] = train[::-1]
    seekers = mask_of(nodes[held_out], len(nodes))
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


def _search(data: Dataset, goal: Goal) -> Iterator[Pairs]:
    for shingling in SHINGLINGS:
        yield from _at_a_glance(data, shingling, goal)
        yield from _thoroughly(data, shingling, goal)


def _at_a_glance(data: Dataset, shingling: Shingling, goal: Goal) -> Iterator[Pairs]:
    """One candidate for each family of seekers, and again while families keep growing."""
    for _ in range(MOST_GLANCES):
        candidates = band_index(data, shingling).candidates(goal, goal.seekers, GLANCE)
        found = _verified(data, shingling, goal, candidates.best_by(goal.families(candidates.left)))
        yield found
        if not goal.seekers[found.left].any():
            return


def _thoroughly(data: Dataset, shingling: Shingling, goal: Goal) -> Iterator[Pairs]:
    seekers = goal.seekers
    while seekers.any():
        candidates = band_index(data, shingling).candidates(goal, seekers, THOROUGH)
        ranks = candidates.ranks
        rounds = (candidates[np.flatnonzero((first <= ranks) & (ranks < end))] for first, end in pairwise(RANKS))
        found = joined(_verified(data, shingling, goal, due) for due in rounds)
        yield found
        # A seeker whose list was full, and bore fruit, may find more in the next.
        fruitful = np.intersect1d(found.left, candidates.left[ranks == MOST_CANDIDATES - 1])
        seekers = mask_of(fruitful, len(seekers))
        seekers &= goal.seekers


def _verified(data: Dataset, shingling: Shingling, goal: Goal, candidates: Pairs) -> Pairs:
    due = candidates[np.flatnonzero(goal.is_wanted(candidates.left, candidates.right))]
    exact = replace(due, similarity=similarities(data, shingling, due.left, due.right))
    if found := exact.reaching(data.settings.text_threshold):
        goal.record(found)
    return found
