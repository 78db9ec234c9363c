"""The rows on which columns are tried as predictors of the target."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.entities.search import undeclared_entities
from leakcheck.evidence.features import is_classification, target_of
from leakcheck.evidence.links.equal_rows import copies
from leakcheck.evidence.links.keyed import entity_nodes
from leakcheck.evidence.ranking import codes_of, ranks_of
from leakcheck.evidence.sample import fitting_sample
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.spellings import respelled
from leakcheck.evidence.units import group_units, own_unit_if_none
from leakcheck.execution.table import ROW
from leakcheck.randomness import scramble

FOLDS, FEWEST_ROWS = 5, 20
REGRESSION_BINS = 20


@dataclass(frozen=True, eq=False)
class Problem:
    """The target of some labelled rows outside test: class numbers, or ranks from 0 to 1."""

    target: Floats
    classes: int  # 0 for regression
    units: Ints  # rows that hang together share a unit, and so a fold

    @cached_property
    def folds(self) -> Ints:
        present = np.flatnonzero(np.bincount(self.units))
        of_unit = np.zeros(present[-1] + 1, np.intp)
        of_unit[present[np.argsort(scramble(present))]] = np.arange(len(present)) % FOLDS
        return of_unit[self.units]

    @cached_property
    def outcomes(self) -> Ints:
        """The classes, or stretches of the ranks."""
        return (self.target if self.classes else self.target * REGRESSION_BINS).astype(np.intp)

    @cached_property
    def blind_guess(self) -> float:
        return float(np.bincount(self.outcomes).argmax() if self.classes else self.target.mean())

    @cached_property
    def order(self) -> Ints:
        """Of the rows by their target."""
        return np.argsort(self.target, kind="stable")

    def count_units(self, rows: Mask | slice = slice(None)) -> int:
        return int(np.count_nonzero(np.bincount(self.units[rows])))

    def among(self, rows: Mask) -> "Problem":
        return Problem(self.target[rows], self.classes, self.units[rows])


@shared
def problem_of(data: Dataset) -> Problem:
    """For the rows of `fitting_sample`."""
    target, rows = target_of(data), fitting_sample(data)
    codes = codes_of(respelled(data, rows[target]))
    if len(codes) < FEWEST_ROWS or not codes.any():
        raise NotChecked(f"needs {FEWEST_ROWS} labelled rows outside test, with differing labels")
    units = _units(data, rows[ROW].to_numpy())
    if is_classification(data):
        return Problem(codes.astype(float), int(codes.max()) + 1, units)
    return Problem(ranks_of(codes), 0, units)


def _units(data: Dataset, rows: Ints) -> Ints:
    """Groups where there are enough of them, and otherwise sets of copies."""
    # A true proxy with many values acts like an entity too, but only towards the target.
    evident = (each.key for each in undeclared_entities(data) if each.is_evident_without(data.columns.target))
    for units in [*group_units(data), *(own_unit_if_none(entity_nodes(data, key)) for key in evident)]:
        if (numbered := codes_of(pl.Series(units[rows]))).max() + 1 >= FEWEST_ROWS:
            return numbered
    try:
        return codes_of(pl.Series(own_unit_if_none(copies(data).nodes)[rows]))
    except NotChecked:
        return np.arange(len(rows))
