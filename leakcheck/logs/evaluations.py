"""The test evaluations as numbered rows, for examples and for --rows."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Ints
from leakcheck.logs.trials import Trial
from leakcheck.results.finding import Excerpt, Matches, Place

MOST_CELLS = 3


class Evaluations:
    def __init__(self, trials: Sequence[Trial]):
        self.trials = trials
        ends = np.cumsum([0, *(trial.evaluations for trial in trials)]).tolist()
        self.spans = {trial: (start, end) for trial, start, end in zip(trials, ends, ends[1:], strict=False)}

    def of(self, trials: Iterable[Trial]) -> Matches:
        spans = [np.arange(*self.spans[trial]) for trial in trials if trial in self.spans]
        return Matches("test", np.concatenate([np.arange(0), *spans]))

    @cached_property
    def _places(self) -> pl.DataFrame:
        """In a table, the row. In a tracker's store, the run and the number of the evaluation within it."""
        places = []
        for trial in self.trials:
            run = trial.run
            within = f"{run.file}#{run.name}"
            places += [(run.file, row.position) if row else (within, at) for at, row in enumerate(trial.looks.rows)]
        return pl.DataFrame(places, schema={"file": pl.String, "row": pl.Int64}, orient="row")

    def locate(self, rows: Ints) -> tuple[pl.Series, pl.Series]:
        return self._places["file"].gather(rows), self._places["row"].gather(rows)

    def like_input(self, frame: pl.DataFrame) -> Any:
        return frame


def excerpt(trial: Trial, label: str = "", step: float | None = None) -> Excerpt:
    """A run's scores at a step, or its last ones."""
    cells = {"run": trial.run.name}
    row = None
    for curves in (trial.test, trial.validation):
        for measure in sorted(curves, key=lambda each: each.precedence)[:MOST_CELLS]:
            curve = curves[measure]
            at = curve.steps.index(step) if step is not None and step in curve.steps else -1
            cells[curve.metric] = f"{curve.values[at]:.6g}"
            row = row or curve.rows[at]
    return Excerpt(Place(trial.run.file, row.line, row.position) if row else Place(trial.run.file), label, cells)
