"""The loaded data, as evidence and rules see it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Floats
from leakcheck.data.formats.source import LINE
from leakcheck.data.origins import RowOrigins
from leakcheck.data.roles import Columns
from leakcheck.data.schema import Kind
from leakcheck.data.splits.assignment import Assignment, Comparison
from leakcheck.data.times import Clock
from leakcheck.errors import NotChecked
from leakcheck.execution.table import Table
from leakcheck.results.finding import Excerpt, Place
from leakcheck.settings import DataSettings
from leakcheck.wording import shortened

MOST_CELLS, LONGEST_CELL = 12, 300


@dataclass(eq=False)
class Dataset:
    table: Table
    kinds: Mapping[str, Kind]
    shared_columns: Sequence[str]  # those that every source has, in order
    columns: Columns
    clock: Clock | None
    assignment: Assignment
    origins: RowOrigins
    settings: DataSettings
    inputs: list[Path]
    assumptions: list[str]
    evidence: dict[Any, Any] = field(default_factory=dict)  # see `evidence.sharing`

    def __len__(self) -> int:
        return len(self.table)

    @property
    def comparisons(self) -> Sequence[Comparison]:
        if not self.assignment.comparisons:
            raise NotChecked("fewer than two splits have rows")
        return self.assignment.comparisons

    def assume(self, assumption: str) -> None:
        if assumption not in self.assumptions:
            self.assumptions.append(assumption)

    def numbers(self, name: str) -> Floats:
        """A column of numbers or dates for every row, with NaN for a blank. Dates are microseconds since 1970."""
        return self.table.numbers([name], pl.col(name).to_physical())

    def excerpts(self, rows: Iterable[int], columns: Iterable[str], label: str = "") -> list[Excerpt]:
        """Where these rows are, and what they hold in the first few of these columns."""
        positions = np.fromiter(rows, np.int64)
        names = list(dict.fromkeys(columns))[:MOST_CELLS]
        records = self.table.fetch(positions, [*names, LINE]).iter_rows(named=True)
        return [
            Excerpt(Place(file, record[LINE], row), label, {name: shown(record[name]) for name in names})
            for file, row, record in zip(*self.origins.locate(positions), records, strict=True)
        ]


def shown(value: Any) -> str:
    """A cell as a person would write it."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else shortened(str(value).removesuffix(" 00:00:00"), LONGEST_CELL)
