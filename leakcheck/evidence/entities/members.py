"""A sample that holds several rows of each entity. A sample of rows from a large table has one of most."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import Key
from leakcheck.evidence.ranking import codes_of, ranks_of
from leakcheck.evidence.sample import sample, sample_size
from leakcheck.evidence.sharing import shared
from leakcheck.execution.table import ROW
from leakcheck.randomness import spread_sample

SOUGHT_ENTITIES = 1_000
WELL_SAMPLED = 4  # rows for each entity


@dataclass(eq=False)
class Rows:
    """Some rows, whose columns are ranked when first asked for."""

    frame: pl.DataFrame
    _ranks: dict[str, Floats] = field(default_factory=dict)

    @cached_property
    def positions(self) -> Ints:
        return self.frame[ROW].to_numpy()

    def codes(self, key: Key) -> Ints:
        """From 0 in the order of the keys, or NONE."""
        return codes_of(values_of(key, self.frame))

    def ranks(self, name: str) -> Floats:
        """From 0 to 1, or NaN. Words are ranked by their spelling, which is as good as any order."""
        if name not in self._ranks:
            self._ranks[name] = ranks_of(codes_of(self.frame[name]))
        return self._ranks[name]


def values_of(key: Key, rows: pl.DataFrame) -> pl.Series:
    """Numbers stay numbers, so that they keep their order."""
    return key.values(rows) if key.pattern or len(key.columns) > 1 else rows[key.spec]


def members(data: Dataset, key: Key) -> Rows:
    """The shared sample where that will do, and otherwise all the rows of some of its entities."""
    rows = _sampled(data)
    if len(rows.frame) == len(data):
        return rows
    counts = values_of(key, rows.frame).drop_nulls().alias("key").value_counts().sort("key")
    rare = counts.filter(pl.col("count") < WELL_SAMPLED)
    if len(rare) <= max(len(counts) / 2, SOUGHT_ENTITIES / 10):
        return rows
    sought = rare["key"].gather(spread_sample(len(rare), SOUGHT_ENTITIES))
    found = np.concatenate(list(data.table.summarise(key.columns, partial(_rows_with, key, sought))))
    return Rows(data.table.fetch(found[spread_sample(len(found), sample_size(data))], data.kinds))


@shared
def _sampled(data: Dataset) -> Rows:
    return Rows(sample(data))


def _rows_with(key: Key, sought: pl.Series, chunk: pl.DataFrame) -> Ints:
    return chunk[ROW].filter(values_of(key, chunk).is_in(sought.implode())).to_numpy()
