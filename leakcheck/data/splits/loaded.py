"""A table that is read but not yet split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from leakcheck.arrays import Ints
from leakcheck.data.inputs import Input
from leakcheck.data.origins import RowOrigins
from leakcheck.data.roles import Columns
from leakcheck.data.schema import Kind
from leakcheck.data.splits.labels import MOST_LABELS
from leakcheck.data.values import as_text, positions_in
from leakcheck.execution.table import Table
from leakcheck.settings import DataSettings


@dataclass(frozen=True)
class Loaded:
    table: Table
    kinds: Mapping[str, Kind]
    columns: Columns
    inputs: Sequence[Input]
    origins: RowOrigins
    settings: DataSettings
    split_column: str | None  # as --split names it
    paths: list[Path]
    assumptions: list[str]

    def distinct(self, name: str) -> pl.Series:
        """A column's distinct values, or just too many of them to be a split."""
        found = self.table.summarise([name], lambda chunk: chunk[name].unique().head(MOST_LABELS + 2))
        return pl.concat(found).unique().sort()

    def coded(self, name: str) -> tuple[Ints, list[str | None]]:
        """Each row's position among the distinct values of a column with few, and those values as text."""
        values = self.distinct(name)
        if len(values) > MOST_LABELS + 1:
            return np.zeros(len(self.table), np.uint8), as_text(values).to_list()
        return self.table.array([name], partial(_codes, name, values)), as_text(values).to_list()


def _codes(name: str, values: pl.Series, chunk: pl.DataFrame) -> Ints:
    """The values are sorted, so a blank is the first."""
    positions = positions_in(values.drop_nulls(), chunk[name]).cast(pl.UInt8)
    return (positions + values.null_count()).fill_null(0).to_numpy()
