"""Reads and converts one share of the input. Readers may run at once, so they change nothing that they share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import polars as pl

from leakcheck.data.column_reader import ColumnLessons
from leakcheck.data.conversion import Schema
from leakcheck.data.decimal_marks import DecimalMarks, Signs
from leakcheck.data.formats.files import reading_errors
from leakcheck.data.formats.limits import require_few_rows
from leakcheck.data.formats.source import LINE, Source, layout_of
from leakcheck.data.parts import Part
from leakcheck.execution.executor import Keep
from leakcheck.execution.threads import ahead
from leakcheck.progress import announce


class Piece(NamedTuple):
    """A source, or a stretch of one, with the positions of its part and of the whole source."""

    part: int
    origin: int
    source: Source


@dataclass
class Lessons:
    """What a reader has seen, for the schema and the sources to take in."""

    rows: Counter[int] = field(default_factory=Counter)  # by origin
    assumptions: dict[int, Sequence[str]] = field(default_factory=dict)  # by origin
    signs: dict[int, Mapping[str, Signs]] = field(default_factory=dict)  # by part
    columns: Mapping[str, ColumnLessons] = field(default_factory=dict)


class Reader:
    def __init__(self, parts: Sequence[Part], schema: Schema, chunk_rows: int) -> None:
        self._parts, self._schema, self._chunk_rows = parts, schema, chunk_rows

    def read(self, pieces: Sequence[Piece], keep: Keep) -> Lessons:
        schema, lessons = self._schema.fork(), Lessons()
        batches = self._converted(pieces, schema, lessons)
        for chunk in _gathered((batch for batch in batches if not schema.is_revised), self._chunk_rows):
            keep(chunk)
        lessons.columns = schema.lessons()
        return lessons

    def _converted(self, pieces: Sequence[Piece], schema: Schema, lessons: Lessons) -> Iterator[pl.DataFrame]:
        for number, own in groupby(pieces, lambda piece: piece.part):
            part = self._parts[number]
            marks = part.marks.fork(schema.numbers())
            raw = self._raw(list(own), _plain_numbers(part, schema, marks), lessons)
            for batch in _gathered(ahead(raw), self._chunk_rows):
                lines = batch[LINE] if LINE in batch else pl.repeat(None, batch.height, dtype=pl.UInt32, eager=True)
                with reading_errors(marks.name):
                    yield pl.DataFrame([*schema.convert(part.renamed(batch), marks), lines.alias(LINE)])
            lessons.signs[number] = marks.signs

    def _raw(self, pieces: Sequence[Piece], numbers: Sequence[str], lessons: Lessons) -> Iterator[pl.DataFrame]:
        rows = lessons.rows.total()
        for _, origin, source in pieces:
            with reading_errors(source.name):
                for batch in source.batches(self._chunk_rows, numbers):
                    lessons.rows[origin] += batch.height
                    require_few_rows(rows := rows + batch.height)
                    announce(f"Reading {source.name} ({rows:,} rows)")
                    yield batch
            lessons.assumptions[origin] = source.assumptions


def _plain_numbers(part: Part, schema: Schema, marks: DecimalMarks) -> list[str]:
    """The columns that a source may parse as it reads, by its own names for them."""
    plain = set(filter(marks.is_plain, schema.plain_numbers()))
    return [name for name, common in part.spelling.items() if common in plain]


def _gathered(batches: Iterable[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    """Small batches are joined, as far as they have the same columns, until they are about half this size."""
    waiting: list[pl.DataFrame] = []
    height = 0
    for batch in batches:
        if waiting and layout_of(batch) != layout_of(waiting[0]):
            yield pl.concat(waiting)
            waiting, height = [], 0
        waiting.append(batch)
        height += batch.height
        if 2 * height >= rows:
            yield pl.concat(waiting, rechunk=len(waiting) > 2)
            waiting, height = [], 0
    if height:
        yield pl.concat(waiting, rechunk=len(waiting) > 2)
