"""What the models predict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.features import is_classification, target_of
from leakcheck.evidence.labels import classes, target_values


@dataclass(frozen=True, eq=False)
class Target:
    values: Floats  # of every row: a number, or a position in `classes`; NaN where there is no label
    classes: pl.Series | None  # in ascending order, so that the greater of two is the positive one

    @property
    def class_count(self) -> int:
        """0 for regression."""
        return 0 if self.classes is None else len(self.classes)

    @property
    def is_labelled(self) -> Mask:
        return np.isfinite(self.values)

    def of(self, rows: Ints) -> Any:
        """The labels of labelled rows."""
        return self.values[rows] if self.classes is None else self.values[rows].astype(np.intp)


def read_target(data: Dataset) -> Target:
    if not is_classification(data):
        return Target(target_values(data), None)
    levels, name = classes(data), target_of(data)
    labels = data.table.fetch(levels.first_rows, [name])[name]
    position = np.append(labels.rank("ordinal").to_numpy() - 1.0, np.nan)
    return Target(position[levels.of_row], labels.sort())
