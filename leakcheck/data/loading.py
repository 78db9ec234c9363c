"""Reads every source into one table with one schema."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import polars as pl

from leakcheck.data.conversion import Schema
from leakcheck.data.decimal_marks import DecimalMarks
from leakcheck.data.formats.files import reading_errors
from leakcheck.data.formats.limits import MOST_ROWS
from leakcheck.data.formats.source import LINE, Source
from leakcheck.data.inputs import Input
from leakcheck.data.origins import RowOrigins
from leakcheck.errors import InputError
from leakcheck.execution.executor import Executor
from leakcheck.execution.table import Table
from leakcheck.execution.threads import ahead
from leakcheck.progress import announce
from leakcheck.wording import listed


class Part:
    """Shards of one split that are written alike, and so are converted as one."""

    def __init__(self, sources: list[Source], spelling: Mapping[str, str]) -> None:
        self.sources, self._spelling = sources, spelling
        self._respelled = {name: common for name, common in spelling.items() if name != common}
        self.head = self._renamed(pl.concat(source.head for source in sources))
        name, first = listed((source.name for source in sources), 3), sources[0]
        self.marks = DecimalMarks(name, self.head, first.decimal_mark, first.is_decimal_mark_given)

    def converted(self, schema: Schema, rows: int, bounds: list[int]) -> Iterator[pl.DataFrame]:
        """`bounds` is extended by the row at which each source ends."""
        self.marks.restart(schema.numbers())
        for batch in _gathered(ahead(self._raw(schema, rows, bounds)), rows):
            lines = batch[LINE] if LINE in batch else pl.repeat(None, batch.height, dtype=pl.UInt32, eager=True)
            with reading_errors(self.marks.name):
                yield pl.DataFrame([*schema.convert(self._renamed(batch), self.marks), lines.alias(LINE)])

    def _raw(self, schema: Schema, rows: int, bounds: list[int]) -> Iterator[pl.DataFrame]:
        plain = set(filter(self.marks.is_plain, schema.plain_numbers()))
        numbers = [name for name, common in self._spelling.items() if common in plain]
        for source in self.sources:
            bounds.append(bounds[-1])
            with reading_errors(source.name):
                for batch in source.batches(rows, numbers):
                    bounds[-1] += batch.height
                    if bounds[-1] > MOST_ROWS:
                        raise InputError(f"the data has more than {MOST_ROWS:,} rows, which is the limit")
                    announce(f"Reading {source.name} ({bounds[-1]:,} rows)")
                    yield batch

    def _renamed(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.rename(self._respelled) if self._respelled else frame


def common_spellings(sources: Sequence[Source]) -> list[dict[str, str]]:
    """For each source, the dataset's name for each of its columns. Between files, letter case does not count."""
    known: dict[str, str] = {}
    spellings = []
    for source in sources:
        own = set(source.columns)
        earlier = {name: known.get(name.casefold(), name) for name in source.columns}
        spellings.append({name: name if spelling in own else spelling for name, spelling in earlier.items()})
        known = {name.casefold(): name for name in source.columns} | known
    return spellings


def parts_of(inputs: Sequence[Input], spellings: Sequence[Mapping[str, str]]) -> list[Part]:
    alike = groupby(
        zip(inputs, spellings, strict=True),
        lambda pair: (pair[1], pair[0].split, pair[0].source.decimal_mark, _layout(pair[0].source.head)),
    )
    return [Part([each.source for each, _ in pairs], spelling) for (spelling, *_), pairs in alike]


def load(parts: Sequence[Part], schema: Schema, executor: Executor) -> tuple[Table, RowOrigins]:
    """Read once, and once more if a late value changed a column's reading."""
    sources = [source for part in parts for source in part.sources]
    chunk_rows = max(executor.chunk_bytes // max(source.row_bytes for source in sources), 1)
    while True:
        schema.restart()
        table, bounds = Table(executor), [0]
        batches = (batch for part in parts for batch in part.converted(schema, chunk_rows, bounds))
        for chunk in _gathered((batch for batch in batches if not schema.is_revised), chunk_rows):
            table.append(chunk)
        schema.finish()
        outdated = [part for part in parts if part.marks.is_outdated()]
        if not schema.is_revised and not outdated:
            return table, RowOrigins([source.name for source in sources], np.array(bounds), sources[0].library)
        executor.clear()


def _gathered(batches: Iterable[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    """Small batches are joined, as far as they have the same columns, until they are about half this size."""
    waiting: list[pl.DataFrame] = []
    height = 0
    for batch in batches:
        if waiting and _layout(batch) != _layout(waiting[0]):
            yield pl.concat(waiting)
            waiting, height = [], 0
        waiting.append(batch)
        height += batch.height
        if 2 * height >= rows:
            yield pl.concat(waiting, rechunk=len(waiting) > 2)
            waiting, height = [], 0
    if height:
        yield pl.concat(waiting, rechunk=len(waiting) > 2)


def _layout(frame: pl.DataFrame) -> tuple[list[str], list[pl.DataType]]:
    return frame.columns, frame.dtypes
