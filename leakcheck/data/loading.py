"""Reads every source into one table with one schema."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from leakcheck.data.formats.files import reading_errors
from leakcheck.data.formats.source import LINE, Source
from leakcheck.data.origins import RowOrigins
from leakcheck.data.schema import Schema
from leakcheck.errors import InputError
from leakcheck.execution.executor import Executor
from leakcheck.execution.table import Table
from leakcheck.progress import announce

MOST_ROWS = 2**31 - 1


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


def load(
    sources: Sequence[Source], spellings: Sequence[Mapping[str, str]], schema: Schema, executor: Executor
) -> tuple[Table, RowOrigins]:
    """Read once, and once more if a late value changed a column's reading."""
    row_bytes = max(
        max(int(each.head.estimated_size()) // max(each.head.height, 1), 8 * each.head.width) for each in sources
    )
    chunk_rows = max(executor.chunk_bytes // max(row_bytes, 1), 1)
    while True:
        schema.is_revised = False
        table, bounds = Table(executor), [0]
        waiting: list[pl.DataFrame] = []
        rows = 0
        for source, spelling in zip(sources, spellings, strict=True):
            for batch in _converted(source, spelling, schema, chunk_rows):
                rows += batch.height
                if rows > MOST_ROWS:
                    raise InputError(f"the data has more than {MOST_ROWS:,} rows, which is the limit")
                announce(f"Reading {source.name} ({rows:,} rows)")
                if schema.is_revised:
                    continue
                waiting.append(batch)
                if 2 * (rows - len(table)) >= chunk_rows:  # small shards share a chunk
                    table.append(pl.concat(waiting))
                    waiting = []
            bounds.append(rows)
        if not schema.is_revised:
            if waiting:
                table.append(pl.concat(waiting))
            return table, RowOrigins([source.name for source in sources], np.array(bounds), sources[0].library)
        executor.clear()


def _converted(source: Source, spelling: Mapping[str, str], schema: Schema, rows: int) -> Iterator[pl.DataFrame]:
    plain = set(schema.plain_numbers())
    respelled = {name: common for name, common in spelling.items() if name != common}
    with reading_errors(source.name):
        for batch in source.batches(rows, [name for name, common in spelling.items() if common in plain]):
            lines = batch[LINE] if LINE in batch else pl.repeat(None, batch.height, dtype=pl.UInt32, eager=True)
            yield pl.DataFrame([*schema.convert(batch.rename(respelled) if respelled else batch), lines.alias(LINE)])
