"""A split that is decided but not yet written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from leakcheck.arrays import Ints
from leakcheck.data.splits.names import is_fold
from leakcheck.splitting.constraints import Constraints


@dataclass(frozen=True, eq=False)
class Plan:
    names: Sequence[str]
    split_of_row: Ints  # a position in `names`, or -1 for a row that is dropped or left out
    dropped: Mapping[str, int]  # how many rows each constraint cost
    constraints: Constraints

    @property
    def labels(self) -> list[str | int]:
        """What stands for each split in a split column. Folds come first, and are written as their numbers."""
        return [position if is_fold(name) else name for position, name in enumerate(self.names)]

    @property
    def has_folds(self) -> bool:
        return is_fold(self.names[0])

    @property
    def is_in_time_order(self) -> bool:
        return self.constraints.timeline is not None
