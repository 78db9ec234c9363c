"""Row hashes as multisets. Equal rows are counted, never merged, since real data repeats itself."""

from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from leakcheck.arrays import Ints, Mask

Item = TypeVar("Item", bound=np.generic)


class Bag:
    def __init__(self, keys: Ints) -> None:
        self.keys = keys

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def order(self) -> Ints:
        return np.argsort(self.keys, kind="stable")

    @cached_property
    def ascending(self) -> Ints:
        return np.sort(self.keys)

    @cached_property
    def twin_share(self) -> float:
        """The share of rows that equal another, which estimates the chance that a new row equals one of these."""
        repeats = self.ascending[1:] == self.ascending[:-1]
        runs = np.count_nonzero(repeats[1:] > repeats[:-1]) + np.count_nonzero(repeats[:1])
        return float(np.count_nonzero(repeats) + runs) / len(self)

    def has(self, keys: Ints) -> Mask:
        found: Mask = self.ascending.take(self.ascending.searchsorted(keys), mode="clip") == keys
        return found

    def holds(self, other: "Bag", besides: "Bag | None" = None) -> Mask:
        """Which of the other's rows find a copy of their own here, once `besides` has taken its copies."""
        spare = self._counts(other.ascending)
        if besides is not None:
            spare = spare - besides._counts(other.ascending)
        return other._in_place(other._ranks < spare)

    def positions(self, other: "Bag", *, from_end: bool = False) -> Ints:
        """Where each of the other's rows stands here. Equal rows are dealt out in turn, from either end."""
        first = self.ascending.searchsorted(other.ascending)
        last = self.ascending.searchsorted(other.ascending, "right") - 1
        dealt = np.maximum(last - other._ranks, first) if from_end else np.minimum(first + other._ranks, last)
        return other._in_place(self.order.take(dealt, mode="clip"))

    def _counts(self, keys: Ints) -> Ints:
        return self.ascending.searchsorted(keys, "right") - self.ascending.searchsorted(keys)

    @cached_property
    def _ranks(self) -> Ints:
        """For each row in ascending order, how many equal ones come before it."""
        return np.arange(len(self)) - self.ascending.searchsorted(self.ascending)

    def _in_place(self, ascending: NDArray[Item]) -> NDArray[Item]:
        restored = np.empty_like(ascending)
        restored[self.order] = ascending
        return restored
