"""The two ways of splitting that are compared.

The leak-free way scores the same held-out rows, and changes the training rows no more than the leak demands. So the
luck of the test set cancels out, and a small leak is measured as sharply as a large one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from leakcheck.arrays import Ints, mask_of
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.names import TEST, TRAIN, VALIDATION
from leakcheck.errors import InputError, NotChecked
from leakcheck.randomness import scramble
from leakcheck.reference.bench import Split
from leakcheck.reference.units import shared_out
from leakcheck.splitting.constraints import Constraints, constraints_of
from leakcheck.splitting.planning import solved
from leakcheck.splitting.settings import equal_folds
from leakcheck.splitting.ties import Tie, reach, ties_among

FEWEST_FOLDS, MOST_FOLDS = 5, 10
EQUAL_ENOUGH = 0.95  # of the given training size
Splits = Sequence[Split]  # their predictions are pooled


@dataclass(frozen=True, eq=False)
class Designer:
    data: Dataset
    ties: Sequence[Tie]
    rows: Ints  # those on the bench
    seed: int
    _folds: dict[int, Ints] = field(default_factory=dict, init=False)  # of each repeat

    def around(self, given: Splits, repeat: int = 0, ties: Sequence[Tie] | None = None) -> Splits:
        """The given held-out rows, a fold at a time, each with training rows that none of `ties` links to it."""
        ties = self._local_ties if ties is None else ties_among(ties, self.rows)
        size = round(np.mean([len(each.train) for each in given]))
        is_held = mask_of(np.concatenate([each.held_out for each in given]), len(self.rows))
        is_train = mask_of(np.concatenate([each.train for each in given]), len(self.rows))
        # Rows from outside train make up for those that are taken out, unless they would come from the future.
        is_spare = ~is_train if self.data.clock is None or len(given) > 1 else np.zeros_like(is_train)
        order = np.argsort(scramble(self.rows, self.seed + repeat))
        if repeat not in self._folds:
            self._folds[repeat] = self._planned_folds(size, repeat)
        fold_of_row = self._folds[repeat]
        splits = []
        for fold in np.unique(fold_of_row[is_held]):
            is_scored = is_held & (fold_of_row == fold)
            is_free = ~is_scored & ~reach(ties, is_scored)
            train = np.concatenate([order[(is_free & each)[order]] for each in (is_train, is_spare)])
            splits.append(Split(np.sort(train[:size]), np.flatnonzero(is_scored)))
        return _trainable(_joined(splits))

    def in_time(self, given: Splits) -> Splits:
        """The latest rows held out, in the given shares. A period for validation stays between train and test."""
        train, held_out = len(given[0].train) / len(self.rows), len(given[0].held_out) / len(self.rows)
        shares = {TRAIN: train, VALIDATION: max(round(1 - train - held_out, 6), 0), TEST: held_out}
        try:
            plan = solved(self._constraints, shares, self.seed, self.rows)
        except InputError as error:
            raise NotChecked(f"there is no leak-free split to compare with: {error}") from None
        split_of_row = plan.split_of_row[self.rows]
        return _trainable([Split(np.flatnonzero(split_of_row == 0), np.flatnonzero(split_of_row == 2))])

    def _planned_folds(self, training_size: int, repeat: int) -> Ints:
        """So many folds that training without one leaves enough rows, or as many as the links allow."""
        wanted = math.ceil(len(self.rows) / max(len(self.rows) - training_size, 1) - 0.25)
        for folds in range(min(max(wanted, FEWEST_FOLDS), MOST_FOLDS), 1, -1):
            try:
                plan = solved(self._constraints.without_time(), equal_folds(folds), self.seed + repeat, self.rows)
            except InputError as error:
                obstacle = error
                continue
            planned = plan.split_of_row[self.rows]
            # A row on a boundary can be scored with any fold, since what it is linked to is taken out.
            return np.where(planned < 0, shared_out(self.rows, folds, self.seed), planned)
        raise NotChecked(f"there is no leak-free split to compare with: {obstacle}")

    @cached_property
    def _constraints(self) -> Constraints:
        return constraints_of(self.data, [(tie.name, tie.links) for tie in self.ties])

    @cached_property
    def _local_ties(self) -> Sequence[Tie]:
        return ties_among(self.ties, self.rows)


def of_equal_size(given: Splits, leak_free: Sequence[Splits], seed: int) -> Splits:
    """The given splits, with as few training rows as the leak-free ones could muster."""
    size = round(np.mean([len(each.train) for splits in leak_free for each in splits]))
    if size >= EQUAL_ENOUGH * np.mean([len(each.train) for each in given]):
        return given
    return [Split(np.sort(each.train[np.argsort(scramble(each.train, seed))[:size]]), each.held_out) for each in given]


def _joined(splits: Splits) -> Splits:
    """Folds that no link touches have the same training rows, and one fit serves them all."""
    alike: dict[bytes, list[Split]] = {}
    for split in splits:
        alike.setdefault(split.train.tobytes(), []).append(split)
    return [Split(same[0].train, np.concatenate([each.held_out for each in same])) for same in alike.values()]


def _trainable(splits: Splits) -> Splits:
    if not all(len(each.train) and len(each.held_out) for each in splits):
        raise NotChecked("there is no leak-free split to compare with: every training row is linked to a held-out one")
    return splits
