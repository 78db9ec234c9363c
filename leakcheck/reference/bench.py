"""A sample of rows in memory, on which models are fitted and asked for predictions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.reference.encoding import Columns, Encoding, columns_of
from leakcheck.reference.inputs import model_inputs, prose_columns
from leakcheck.reference.models import BASELINE, Model, Shape
from leakcheck.reference.predictions import Predictions
from leakcheck.reference.target import Target


@dataclass(frozen=True, eq=False)
class Split:
    """Positions on the bench."""

    train: Ints
    held_out: Ints


Predictor = Callable[[Split], Predictions]


@dataclass(eq=False)
class Bench:
    rows: Ints  # positions in the dataset, ascending
    frame: pl.DataFrame
    columns: Columns
    target: Target
    seed: int
    _latest: Encoding | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def labels(self, positions: Ints) -> Any:
        return self.target.of(self.rows[positions])

    def encoding(self, train: Ints) -> Encoding:
        """The latest is kept, since several models are fitted on one split in turn."""
        if self._latest is None or self._latest.train is not train:
            self._latest = Encoding(self.columns, train, self.labels(train), bool(self.target.class_count))
        return self._latest

    def predict(self, model: Model, split: Split) -> Predictions:
        labels = self.labels(split.train)
        matrix: Any
        if model is BASELINE or np.ptp(labels) == 0:
            model, matrix = BASELINE, np.zeros((len(self), 1))
        else:
            encoding = self.encoding(split.train)
            matrix = encoding.for_distances if model.reads_distances else encoding.for_trees
        shape = Shape(self.target.class_count, len(labels), self.seed)
        fitted = model.make(shape).fit(matrix[split.train], labels)
        if not shape.classes:
            return Predictions(self.rows[split.held_out], fitted.predict(matrix[split.held_out]))
        probabilities = fitted.predict_proba(matrix[split.held_out])
        return self.by_probabilities(
            split.held_out, np.nan_to_num(probabilities, nan=1 / probabilities.shape[1]), fitted.classes_
        )

    def by_probabilities(self, positions: Ints, probabilities: Floats, classes: Ints) -> Predictions:
        """`probabilities` has a column for each of `classes`, those that the model has seen."""
        of_all = np.zeros((len(positions), self.target.class_count))
        of_all[:, classes] = probabilities
        return Predictions(self.rows[positions], of_all.argmax(axis=1), of_all)


def bench_of(data: Dataset, rows: Ints, target: Target, seed: int) -> Bench:
    frame = model_inputs(data, rows)
    return Bench(rows, frame, columns_of(frame, prose_columns(data)), target, seed)
