"""A model's predictions for some rows of the dataset."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Predictions:
    rows: Ints  # positions in the dataset
    values: Floats  # numbers, or class positions
    probabilities: Floats | None = None  # a column for each class

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Mask) -> "Predictions":
        probabilities = None if self.probabilities is None else self.probabilities[chosen]
        return Predictions(self.rows[chosen], self.values[chosen], probabilities)


def pooled(parts: Sequence[Predictions]) -> Predictions:
    probabilities = [part.probabilities for part in parts if part.probabilities is not None]
    return Predictions(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.values for part in parts]),
        np.concatenate(probabilities) if len(probabilities) == len(parts) else None,
    )


# One way of splitting gives predictions of the held-out rows in each of its repeats.
Repeats = Sequence[Predictions]
