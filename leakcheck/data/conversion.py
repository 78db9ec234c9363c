"""One schema for all splits: converts raw batches, and learns from them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy

import polars as pl

from leakcheck.data.column_reader import ColumnLessons, ColumnReader
from leakcheck.data.dates import DateDoubt
from leakcheck.data.decimal_marks import DecimalMarks
from leakcheck.data.schema import (
    ANY_READING,
    DAY_FIRST_READINGS,
    MONTH_FIRST_READINGS,
    NUMBER,
    ROUNDED_NUMBER,
    Kind,
    ValueReading,
)
from leakcheck.data.values import nulls
from leakcheck.wording import counted, listed


class Schema:
    def __init__(
        self, heads: Iterable[pl.DataFrame], candidates: Mapping[str, Sequence[ValueReading]], time_format: str | None
    ) -> None:
        by_name: dict[str, list[pl.Series]] = {}
        for head in heads:
            for raw in head:
                by_name.setdefault(raw.name, []).append(raw)
        self._readers = {name: ColumnReader(own, candidates.get(name, ANY_READING)) for name, own in by_name.items()}
        self._time_format = time_format or ""

    @property
    def kinds(self) -> dict[str, Kind]:
        return {name: reader.reading.kind for name, reader in self._readers.items()}

    @property
    def is_revised(self) -> bool:
        """Whether rows converted so far must be converted again."""
        return any(reader.is_revised for reader in self._readers.values())

    @property
    def ambiguous_dates(self) -> dict[str, DateDoubt]:
        """The columns in which nothing tells the day from the month."""
        return {name: reader.doubt for name, reader in self._readers.items() if reader.doubt}

    def numbers(self) -> list[str]:
        return [name for name, reader in self._readers.items() if reader.reading is NUMBER]

    def plain_numbers(self) -> list[str]:
        readers = self._readers.values()
        return [each.name for each in readers if each.reading in (NUMBER, ROUNDED_NUMBER) and each.is_plain]

    def restart(self) -> None:
        for reader in self._readers.values():
            reader.restart()

    def fork(self) -> "Schema":
        """A schema for some of the rows, whose `lessons` this one can `take_in`."""
        forked = copy(self)
        forked._readers = {name: reader.fork() for name, reader in self._readers.items()}
        return forked

    def lessons(self) -> dict[str, ColumnLessons]:
        return {name: reader.lessons() for name, reader in self._readers.items()}

    def take_in(self, lessons: Mapping[str, ColumnLessons]) -> None:
        for name, each in lessons.items():
            self._readers[name].take_in(each)

    def convert(self, batch: pl.DataFrame, marks: DecimalMarks) -> list[pl.Series]:
        """Every column in its kind; one that the batch lacks is null."""
        present = {raw.name: raw for raw in batch}
        return [
            reader.convert(present[name], marks)
            if name in present
            else nulls(batch.to_series().alias(name), reader.reading.kind.value)
            for name, reader in self._readers.items()
        ]

    def finish(self) -> None:
        """Decide what takes every row to decide."""
        if self.is_revised:
            return
        is_month_first = self._is_month_first()
        for reader in self._readers.values():
            reader.finish()
            if reader.doubt and is_month_first:
                reader.read_month_first()

    def assumptions(self) -> Iterator[str]:
        readers = self._readers.values()
        if self.ambiguous_dates:
            yield f"The dates in {listed(self.ambiguous_dates)} are read day first; nothing in them settles it."
        for kind, noun in ((Kind.NUMBER, "number"), (Kind.DATE, "date")):
            if strays := {each.name: each.strays for each in readers if each.strays and each.reading.kind is kind}:
                cells = counted(sum(strays.values()), "cell")
                yield f"Taken as blank: {cells} with no {noun} among the {noun}s in {listed(strays)}."
        if unread := [each.name for each in readers if each.has_unread_dates]:
            yield f"Read as text, and not checked as dates, because too many cells hold no date: {listed(unread)}."
        if narrowed := [each.name for each in readers if each.precision and each.reading.kind is Kind.NUMBER]:
            yield f"The numbers in {listed(narrowed)} are compared at the lowest precision that a split stores."

    def _is_month_first(self) -> bool:
        """What --time-format or the other columns say of dates that do not settle it themselves."""
        if self._time_format.startswith(("%d", "%m")):
            return self._time_format.startswith("%m")
        settled = {each.reading for each in self._readers.values() if not each.might_be_month_first}
        return not settled.isdisjoint(MONTH_FIRST_READINGS) and settled.isdisjoint(DAY_FIRST_READINGS)
