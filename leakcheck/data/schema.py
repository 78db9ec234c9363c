"""The kinds of column, and the ways in which raw values are read as each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any, SupportsIndex

import polars as pl

from leakcheck.data import dates, numerals, values

GLANCE_ROWS = 4_096


class Kind(Enum):
    NUMBER = pl.Float64()
    DATE = dates.INSTANT
    VECTOR = pl.List(pl.Float64())
    TEXT = pl.String()


@dataclass(frozen=True, eq=False)
class ValueReading:
    kind: Kind
    parse: Callable[..., pl.Series]
    has_decimals: bool = False  # whether `parse` takes a decimal mark

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """Readings are told apart by identity, so those named below go to a worker by their names."""
        return next((name for name, each in globals().items() if each is self), None) or super().__reduce_ex__(protocol)

    def with_decimal_comma(self) -> "ValueReading":
        return replace(self, parse=partial(self.parse, decimal=numerals.COMMA))

    def read(self, raw: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The values, and the positions of those that do not fit."""
        if self in (NUMBER, ROUNDED_NUMBER) and (plain := values.as_plain_number(raw)) is not None:
            return plain, NO_POSITIONS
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
        stated = values.as_text(raw) if self is TEXT else values.stated(raw)
        parsed = self.parse(stated).alias(raw.name)
        if parsed.null_count() == stated.null_count():
            return parsed, NO_POSITIONS
        return parsed, (parsed.is_null() & stated.is_not_null()).arg_true()

    def fits(self, witnesses: Iterable[pl.Series]) -> bool:
        """Whether it reads all these values, whose blanks must be null already."""
        return all(self.parse(each).null_count() == each.null_count() for each in witnesses)


NO_POSITIONS = pl.Series(dtype=pl.UInt32)
NUMBER = ValueReading(Kind.NUMBER, numerals.as_written_number, has_decimals=True)
ROUNDED_NUMBER = ValueReading(Kind.NUMBER, values.as_rounded_number)
DAY_FIRST = ValueReading(Kind.DATE, partial(dates.as_instant, day_first=True))
MONTH_FIRST = ValueReading(Kind.DATE, partial(dates.as_instant, day_first=False))
# These two are given only what `dates.without_strays` leaves.
DAY_FIRST_WITH_STRAYS, MONTH_FIRST_WITH_STRAYS = replace(DAY_FIRST), replace(MONTH_FIRST)
TRUTH = ValueReading(Kind.NUMBER, values.as_truth)
VECTOR = ValueReading(Kind.VECTOR, values.as_vector)
NUMBER_WITH_STRAYS = ValueReading(Kind.NUMBER, numerals.as_written_number, has_decimals=True)  # words become blanks
NUMBERS_AND_WORDS = ValueReading(Kind.TEXT, numerals.as_respelled_text, has_decimals=True)
TEXT = ValueReading(Kind.TEXT, pl.Series.clone)
DAY_FIRST_READINGS, MONTH_FIRST_READINGS = (DAY_FIRST, DAY_FIRST_WITH_STRAYS), (MONTH_FIRST, MONTH_FIRST_WITH_STRAYS)
DATES_WITH_STRAYS = (DAY_FIRST_WITH_STRAYS, MONTH_FIRST_WITH_STRAYS)
WITH_STRAYS = (NUMBER_WITH_STRAYS, *DATES_WITH_STRAYS)
ANY_READING = (NUMBER, DAY_FIRST, MONTH_FIRST, TRUTH, VECTOR, *WITH_STRAYS, NUMBERS_AND_WORDS, TEXT)
LOSSLESS_READING = (NUMBER, DAY_FIRST, MONTH_FIRST, TRUTH, TEXT)
TIME_READING = (ROUNDED_NUMBER, DAY_FIRST, MONTH_FIRST, NUMBER, TRUTH, TEXT)


def spelled_time_reading(spelling: str) -> Sequence[ValueReading]:
    return (ValueReading(Kind.DATE, partial(dates.as_spelled_instant, spelling=spelling)), *TIME_READING)
