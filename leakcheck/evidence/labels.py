"""The target of every row, and the rows of every class."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, tally
from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.data.splits.assignment import Side
from leakcheck.data.values import positions_in
from leakcheck.errors import NotChecked
from leakcheck.evidence.features import features_of_kind, is_classification, target_of
from leakcheck.evidence.links.keyed import first_rows, nodes_by_key
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sample import sample
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.spellings import respellings
from leakcheck.execution.executor import KEY
from leakcheck.execution.table import ROW

FEW_LEVELS = 250


@dataclass(frozen=True, eq=False)
class Levels:
    """The distinct values of a column."""

    of_row: Ints  # from 0, or NONE for a blank
    first_rows: Ints  # a row with each level

    def __len__(self) -> int:
        return len(self.first_rows)

    def counts(self, side: Side) -> Ints:
        return tally(self.of_row[side.mask], len(self) + 1)[:-1]


def levels_of(data: Dataset, name: str, as_spelled: bool = False) -> Levels:
    """Unless `as_spelled`, a value that a split writes in its own style is the value that train has."""
    spellings = {} if as_spelled else dict(respellings(data, name))
    value = pl.col(name).replace(spellings) if spellings else pl.col(name)
    keyed = pl.col(ROW), value.alias(KEY)
    if sample(data)[name].n_unique() > FEW_LEVELS:
        nodes = nodes_by_key(data, [name], lambda chunk: chunk.select(keyed).drop_nulls())
        firsts = first_rows(nodes).astype(np.int32)
        numbers = np.full(len(data) + 1, NONE, np.int32)
        numbers[firsts] = np.arange(len(firsts))
        return Levels(numbers[nodes], firsts)
    # A few levels fit in every chunk's summary, which spares the rows a meeting.
    seen = pl.concat(data.table.summarise([name], lambda chunk: _first_sightings(chunk.select(keyed))))
    known = _first_sightings(seen)
    numbered = data.table.array([name], partial(_level_numbers, known[KEY], value))
    return Levels(numbered, known[ROW].to_numpy().astype(np.intp))


def _first_sightings(keyed: pl.DataFrame) -> pl.DataFrame:
    return keyed.filter(pl.col(KEY).is_first_distinct()).drop_nulls()


def _level_numbers(levels: pl.Series, value: pl.Expr, chunk: pl.DataFrame) -> Ints:
    return positions_in(levels, chunk.select(value).to_series()).cast(pl.Int32).fill_null(NONE).to_numpy()


@shared
def classes(data: Dataset) -> Levels:
    return levels_of(data, target_of(data))


def class_columns(data: Dataset) -> list[str]:
    """The target, if there is one and it holds classes."""
    try:
        return [target_of(data)] if is_classification(data) else []
    except NotChecked:
        return []


def categorical_columns(data: Dataset) -> list[str]:
    """The classes, and the features whose words recur."""
    names = class_columns(data)
    with suppress(NotChecked):
        texts = (sample(data)[name].drop_nulls() for name in features_of_kind(data, Kind.TEXT))
        names += [text.name for text in texts if 0 < 2 * text.n_unique() <= len(text)]
    return names


@shared
def target_values(data: Dataset) -> Floats:
    """Numbers for regression and class numbers for classification, with NaN where there is no label."""
    if is_classification(data):
        return np.where(classes(data).of_row == NONE, np.nan, classes(data).of_row)
    return data.numbers(target_of(data))
