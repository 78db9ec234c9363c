"""scikit-learn splitters over the same logic as `leakcheck split`.

Their keyword arguments are the roles of `leakcheck.split`, and name columns of X: `group="author"`, `text="body"`.
`skip` names the rules whose links are not sought.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from leakcheck.arrays import Ints
from leakcheck.errors import InputError
from leakcheck.rules.registry import rule_named
from leakcheck.settings import Roles
from leakcheck.splitting.arguments import open_arguments
from leakcheck.splitting.boundary_folds import folds_of_every_row
from leakcheck.splitting.checking import checked
from leakcheck.splitting.constraints import Timeline, timeline_of
from leakcheck.splitting.drops import warn_of_drops
from leakcheck.splitting.planning import solved
from leakcheck.splitting.settings import equal_folds
from leakcheck.splitting.sizes import NOWHERE

Folds = Iterator[tuple[Ints, Ints]]
Skip = str | Iterable[str]


class _Splitter(BaseCrossValidator):  # type: ignore[misc]
    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}
    n_splits: int
    random_state: Any
    roles: dict[str, Any]
    skip: tuple[str, ...]

    def __init__(self, n_splits: int, fewest: int, random_state: Any, skip: Skip, roles: Mapping[str, Any]) -> None:
        if not isinstance(n_splits, int | np.integer) or n_splits < fewest:
            raise InputError(f"n_splits must be a whole number of at least {fewest}, not {n_splits!r}")
        if Roles.of(roles).time is not None:
            raise InputError(f"{type(self).__name__} shuffles the rows. For time order, use PurgedTimeSplit.")
        self.n_splits, self.random_state, self.roles = n_splits, random_state, dict(roles)
        self.skip = tuple(rule_named(name).name for name in ([skip] if isinstance(skip, str) else skip))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None, **metadata: Any) -> int:
        return self.n_splits

    def _seed(self) -> int:
        state = self.random_state
        return int(state.randint(2**31 - 1) if hasattr(state, "randint") else state or 0)


class LeakFreeKFold(_Splitter):
    """Stratified folds that keep groups, copies and all other linked rows together."""

    def __init__(self, n_splits: int = 5, *, random_state: Any = 0, skip: Skip = (), **roles: Any) -> None:
        super().__init__(n_splits, 2, random_state, skip, roles)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Folds:
        with open_arguments(X, self.roles, target=y, group=groups) as data:
            plan = checked(data, partial(solved, shares=equal_folds(self.n_splits), seed=self._seed()), self.skip)
        masks = folds_of_every_row(plan) if plan.dropped else None
        if masks is None:
            warn_of_drops(plan)
            folds, is_kept = plan.split_of_row, plan.split_of_row != NOWHERE
            masks = [(is_kept & (folds != fold), folds == fold) for fold in range(self.n_splits)]
        for train, test in masks:
            yield np.flatnonzero(train), np.flatnonzero(test)


class LeakFreeShuffleSplit(_Splitter):
    """Repeated stratified holdouts that keep linked rows together. `test_size` is a share or a number of rows."""

    def __init__(
        self, n_splits: int = 5, *, test_size: float = 0.2, random_state: Any = 0, skip: Skip = (), **roles: Any
    ) -> None:
        super().__init__(n_splits, 1, random_state, skip, roles)
        if not isinstance(test_size, int | float | np.number) or test_size <= 0:
            raise InputError(f"test_size must be a share such as 0.2, or a number of rows, not {test_size!r}")
        self.test_size = test_size

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Folds:
        first_seed = self._seed() * self.n_splits
        with open_arguments(X, self.roles, target=y, group=groups) as data:
            share = self.test_size / len(data) if isinstance(self.test_size, int | np.integer) else self.test_size
            if share >= 1:
                raise InputError(f"test_size={self.test_size!r} leaves none of the {len(data):,} rows for training")
            for seed in range(first_seed, first_seed + self.n_splits):
                plan = checked(data, partial(solved, shares={"train": 1 - share, "test": share}, seed=seed), self.skip)
                warn_of_drops(plan)
                yield np.flatnonzero(plan.split_of_row == 0), np.flatnonzero(plan.split_of_row == 1)


class PurgedTimeSplit(_Splitter):
    """Forward chaining: each period is tested after training on the earlier ones, less the gap and late labels.

    `time` and `label_end` name columns of X or hold a value for each row, and may be routed to `split` as metadata.
    With no time, X's DatetimeIndex is used, or else the order of the rows.
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True, "time": True, "label_end": True}

    def __init__(
        self,
        n_splits: int = 5,
        *,
        time: Any = None,
        gap: Any = None,
        label_end: Any = None,
        skip: Skip = (),
        **roles: Any,
    ) -> None:
        super().__init__(n_splits, 1, 0, skip, roles)
        self.time, self.gap, self.label_end = time, gap, label_end

    def split(self, X: Any, y: Any = None, groups: Any = None, *, time: Any = None, label_end: Any = None) -> Folds:
        time = self.time if time is None else time
        roles = self.roles | {"gap": self.gap}
        arrays = {
            "time": _own_order(X) if time is None else time,
            "label_end": self.label_end if label_end is None else label_end,
        }
        with open_arguments(X, roles, target=y, group=groups, **arrays) as data:
            timeline = timeline_of(data)
            # The gap is left to each fold, since a row too close to one period may be trained on for the next.
            periods, order = equal_folds(self.n_splits + 1), Timeline(timeline.times)
            plan = checked(data, lambda given: solved(replace(given, timeline=order), periods, self._seed()), self.skip)
        warn_of_drops(plan)
        for period in range(1, self.n_splits + 1):
            test = np.flatnonzero(plan.split_of_row == period)
            is_clear = timeline.is_clear_of(timeline.times[test].min())
            if not len(train := np.flatnonzero(is_clear & (plan.split_of_row != NOWHERE))):
                raise InputError(
                    f"gap and label_end leave no training rows for fold {period - 1}. "
                    "Use fewer splits or a shorter gap."
                )
            yield train, test


def _own_order(features: Any) -> Any:
    """The times in a pandas index, or else the rows' positions."""
    index: Any = getattr(features, "index", None)
    if hasattr(index, "to_timestamp"):
        return index.to_timestamp()
    if hasattr(index, "dtype") and index.dtype.kind == "M":
        return index
    return np.arange(features.shape[0] if hasattr(features, "shape") else len(features))
