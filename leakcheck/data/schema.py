"""Decides one reading of each column for all splits together.

A column takes the first reading that fits all its witnesses: the first rows of every source, and any later value
that an earlier guess could not read.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial

import polars as pl

from leakcheck.data import dates, values

GLANCE_ROWS = 4_096


class Kind(Enum):
    NUMBER = pl.Float64()
    DATE = dates.INSTANT
    VECTOR = pl.List(pl.Float64())
    TEXT = pl.String()


@dataclass(frozen=True)
class ValueReading:
    kind: Kind
    parse: Callable[[pl.Series], pl.Series]

    def read(self, raw: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The values, and the positions of those that do not fit."""
        if len(raw) > 4 * GLANCE_ROWS and raw.dtype == pl.String and raw.head(GLANCE_ROWS).n_unique() < GLANCE_ROWS / 2:
            return self._read_repeated(raw)
        return self._read(raw)

    def _read_repeated(self, raw: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Categories and days recur, so each is read once."""
        distinct = raw.unique().drop_nulls()
        parsed, misfits = self._read(distinct)
        if not misfits.is_empty():
            return self._read(raw)
        if self is TEXT and parsed.equals(distinct):
            return raw, NO_POSITIONS
        return parsed.gather(raw.cast(pl.Enum(distinct)).to_physical()), NO_POSITIONS

    def _read(self, raw: pl.Series) -> tuple[pl.Series, pl.Series]:
        stated = values.as_text(raw) if self.kind is Kind.TEXT else values.stated(raw)
        parsed = self.parse(stated).alias(raw.name)
        if parsed.null_count() == stated.null_count():
            return parsed, NO_POSITIONS
        return parsed, (parsed.is_null() & stated.is_not_null()).arg_true()

    def fits(self, witnesses: Iterable[pl.Series]) -> bool:
        return all(self.read(raw)[1].is_empty() for raw in witnesses)


NO_POSITIONS = pl.Series(dtype=pl.UInt32)
NUMBER = ValueReading(Kind.NUMBER, values.as_number)
ROUNDED_NUMBER = ValueReading(Kind.NUMBER, values.as_rounded_number)
DAY_FIRST = ValueReading(Kind.DATE, partial(dates.as_instant, day_first=True))
MONTH_FIRST = ValueReading(Kind.DATE, partial(dates.as_instant, day_first=False))
TEXT = ValueReading(Kind.TEXT, pl.Series.clone)
ANY_READING = (
    NUMBER,
    DAY_FIRST,
    MONTH_FIRST,
    ValueReading(Kind.NUMBER, values.as_truth),
    ValueReading(Kind.NUMBER, partial(values.as_marked_number, thousands=" \u00a0\u202f'", decimal=",")),
    ValueReading(Kind.NUMBER, partial(values.as_marked_number, thousands=",", decimal=".")),
    ValueReading(Kind.NUMBER, partial(values.as_marked_number, thousands=".", decimal=",")),
    ValueReading(Kind.VECTOR, values.as_vector),
    TEXT,
)
TIME_READING = (ROUNDED_NUMBER, *ANY_READING[1:])


def spelled_time_reading(spelling: str) -> Sequence[ValueReading]:
    return (ValueReading(Kind.DATE, partial(dates.as_spelled_instant, spelling=spelling)), *TIME_READING)


class Schema:
    def __init__(self, heads: Iterable[pl.DataFrame], candidates: Mapping[str, Sequence[ValueReading]]) -> None:
        self._candidates = candidates
        self._witnesses: dict[str, list[pl.Series]] = {}
        for head in heads:
            for raw in head:
                known = self._witnesses.setdefault(raw.name, [])
                if known and known[-1].dtype == raw.dtype:
                    known[-1] = known[-1].clone().append(raw)
                else:
                    known.append(raw)
        self.readings = {name: self._decide(name) for name in self._witnesses}
        self.is_revised = False  # whether rows converted so far must be converted again
        # Dates that might as well be read month first, until a value shows otherwise.
        self._unsettled = {name for name in self.readings if self._might_be_month_first(name)}
        self._differing: dict[str, str] = {}

    @property
    def kinds(self) -> dict[str, Kind]:
        return {name: reading.kind for name, reading in self.readings.items()}

    @property
    def ambiguous_dates(self) -> dict[str, str]:
        """The columns in which nothing tells the day from the month, each with an example."""
        return {name: value for name, value in self._differing.items() if name in self._unsettled}

    def plain_numbers(self) -> list[str]:
        return [name for name, reading in self.readings.items() if reading in (NUMBER, ROUNDED_NUMBER)]

    def convert(self, batch: pl.DataFrame) -> list[pl.Series]:
        """Every column in its kind; one that the batch lacks is null."""
        present = {raw.name: raw for raw in batch}
        return [
            self._convert(present[name])
            if name in present
            else values.nulls(batch.to_series().alias(name), reading.kind.value)
            for name, reading in self.readings.items()
        ]

    def _convert(self, raw: pl.Series) -> pl.Series:
        name = raw.name
        parsed, misfits = self.readings[name].read(raw)
        while not misfits.is_empty():
            self._witnesses[name].append(raw.gather(misfits.head(100)))
            self.readings[name], self.is_revised = self._decide(name), True
            self._unsettled = self._unsettled - {name} | ({name} if self._might_be_month_first(name) else set())
            parsed, misfits = self.readings[name].read(raw)
        if name in self._unsettled and raw.dtype == pl.String and not raw.str.contains(r"^\s*\d{4}").all():
            rival, misfits = MONTH_FIRST.read(raw)
            if not misfits.is_empty():
                self._unsettled.discard(name)
            elif (differs := rival != parsed).any():
                self._differing.setdefault(name, raw.filter(differs)[0])
        return parsed

    def _decide(self, name: str) -> ValueReading:
        return next(each for each in self._candidates.get(name, ANY_READING) if each.fits(self._witnesses[name]))

    def _might_be_month_first(self, name: str) -> bool:
        return self.readings[name] is DAY_FIRST and MONTH_FIRST.fits(self._witnesses[name])
