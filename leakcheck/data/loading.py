"""Reads every source into one table with one schema."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import methodcaller

import numpy as np

from leakcheck.data.conversion import Schema
from leakcheck.data.formats.limits import require_few_rows
from leakcheck.data.formats.source import Source
from leakcheck.data.origins import RowOrigins
from leakcheck.data.parts import Part
from leakcheck.data.reader import Lessons, Piece, Reader
from leakcheck.execution.executor import Executor
from leakcheck.execution.table import Table

MANY_COLUMNS, COLUMN_BYTES, MOST_WIDENING = 500, 2**15, 6


def load(
    sources: Sequence[Source], parts: Sequence[Part], schema: Schema, executor: Executor
) -> tuple[Table, RowOrigins]:
    """Read once, and once more if a late value changed a column's reading."""
    chunk_rows = _chunk_rows(sources, executor)
    shares = list(_shares(sources, parts, executor))
    while True:
        schema.restart()
        for part in parts:
            part.marks.restart()
        chunks, lessons = executor.load(Reader.read, Reader(parts, schema, chunk_rows), shares)
        rows = _take_in(lessons, sources, parts, schema)
        outdated = [part for part in parts if part.marks.is_outdated()]
        if not schema.is_revised and not outdated:
            bounds = np.cumsum([0, *(rows[origin] for origin in range(len(sources)))])
            return Table(executor, chunks), RowOrigins([source.name for source in sources], bounds, sources[0].library)
        del chunks
        executor.clear()


def _chunk_rows(sources: Sequence[Source], executor: Executor) -> int:
    """Every step costs something for each column of each chunk, so a very wide table gets larger chunks."""
    for_columns = min(COLUMN_BYTES * len(sources[0].columns), MOST_WIDENING * executor.chunk_bytes)
    size = max(executor.chunk_bytes, for_columns if len(sources[0].columns) > MANY_COLUMNS else 0)
    return max(size // max(source.row_bytes for source in sources), 1)


def _take_in(
    lessons: Sequence[Lessons], sources: Sequence[Source], parts: Sequence[Part], schema: Schema
) -> Counter[int]:
    """Merge what the readers saw, and return the rows of each source."""
    rows: Counter[int] = Counter()
    for each in lessons:
        rows.update(each.rows)
        schema.take_in(each.columns)
        for part, signs in each.signs.items():
            parts[part].marks.take_in(signs)
        for origin, assumptions in each.assumptions.items():
            sources[origin].assumptions = list(dict.fromkeys([*sources[origin].assumptions, *assumptions]))
    require_few_rows(rows.total())
    schema.finish()
    return rows


def _shares(sources: Sequence[Source], parts: Sequence[Part], executor: Executor) -> Iterator[list[Piece]]:
    """What each reader is given: consecutive pieces, of about the size that the executor asks for."""
    part_of = [number for number, part in enumerate(parts) for _ in range(part.shards)]
    share: list[Piece] = []
    size = 0
    for origin, pieces in enumerate(_pieces(sources, executor)):
        for piece in pieces:
            if share and executor.piece_bytes and size + piece.estimated_bytes > executor.piece_bytes:
                yield share
                share, size = [], 0
            share.append(Piece(part_of[origin], origin, piece))
            size += piece.estimated_bytes
    yield share


def _pieces(sources: Sequence[Source], executor: Executor) -> list[Sequence[Source]]:
    if (size := executor.piece_bytes) is None:
        return [[source] for source in sources]
    # To cut a file may take reading it, which is the workers' job.
    large_files = [source for source in sources if source.paths and source.estimated_bytes > size]
    cut = dict(zip(large_files, executor.map(methodcaller("pieces", size), large_files), strict=True))
    return [cut.get(source, [source]) if source.paths else source.pieces(size) for source in sources]
