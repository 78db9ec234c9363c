"""Pairs of cells, and what they say about rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.results.finding import Matches

ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Pairs:
    left: Ints
    right: Ints
    similarity: Floats

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: Ints | slice) -> "Pairs":
        return Pairs(self.left[chosen], self.right[chosen], self.similarity[chosen])

    @property
    def ranks(self) -> Ints:
        """How many pairs with the same left cell come before each, if they are sorted by it."""
        return np.arange(len(self)) - np.searchsorted(self.left, self.left)

    def reaching(self, threshold: float) -> "Pairs":
        return self[np.flatnonzero(self.similarity >= threshold - ROUNDING)]

    def best_by(self, keys: Ints) -> "Pairs":
        """The most similar pair for each key, in the order of the keys."""
        order = np.lexsort((self.right, -self.similarity, keys))
        return self[order[np.diff(keys[order], prepend=-1) != 0]]

    def as_matches(self, data: Dataset, comparison: Comparison) -> Matches:
        rows, partners = self.left % len(data), self.right % len(data)
        return Matches(comparison.held_out.name, rows, comparison.train.name, partners, self.similarity)


def certain(left: Ints, right: Ints) -> Pairs:
    return Pairs(left, right, np.ones(len(left)))


def joined(parts: Iterable[Pairs]) -> Pairs:
    nowhere = np.zeros(0, np.int32)
    columns = zip(
        *((each.left, each.right, each.similarity) for each in (certain(nowhere, nowhere), *parts)), strict=True
    )
    return Pairs(*map(np.concatenate, columns))
