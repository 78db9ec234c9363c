"""Decides one reading of a column for all splits together.

A column takes the first reading that fits all its witnesses: the first rows of every source, and any later value
that an earlier guess could not read.
"""

import re
from collections.abc import Sequence, Set
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from leakcheck.data import dates, values
from leakcheck.data.dates import DateDoubt
from leakcheck.data.decimal_marks import DecimalMarks
from leakcheck.data.numerals import COMMA, as_comma_number
from leakcheck.data.schema import (
    ANY_READING,
    DATES_WITH_STRAYS,
    DAY_FIRST_READINGS,
    MONTH_FIRST,
    NO_POSITIONS,
    NUMBER,
    NUMBER_WITH_STRAYS,
    NUMBERS_AND_WORDS,
    TEXT,
    WITH_STRAYS,
    Kind,
    ValueReading,
)

LATE_WITNESSES = 100
MOST_CODES = 20  # a column with no more distinct numbers may hold categories, of which a word is one
STRAY_SHARE, STRAY_SHARE_IN_HEADS = 0.01, 0.05
NOT_WORDS = re.compile("true|false|inf|nan", re.I)
NARROW_FLOATS = (pl.Float16(), pl.Float32())


@dataclass(frozen=True)
class ColumnLessons:
    """What some of the rows have shown."""

    late: Sequence[pl.Series]
    ruled_out: frozenset[int]
    strays: int
    filled: int
    might_be_month_first: bool
    doubt: DateDoubt | None


class ColumnReader:
    def __init__(self, heads: list[pl.Series], candidates: Sequence[ValueReading]) -> None:
        self.name = heads[0].name
        self._heads, self._candidates = heads, candidates
        self._late: list[pl.Series] = []
        self._ruled_out: frozenset[int] = frozenset()  # positions among the candidates
        types = {head.dtype for head in heads}
        # 0.1 in single precision is not 0.1 in double, so the precision that some split has lost counts in none.
        self.precision = next((each for each in NARROW_FLOATS if each in types and len(types) > 1), None)
        self._is_bare = all(values.as_plain_number(head) is not None for head in heads)
        if candidates is ANY_READING and not self._is_bare and all(map(_holds_only_words, heads)):
            self._candidates = [TEXT]
        self.doubt: DateDoubt | None
        self._decide()
        self.restart()

    def restart(self) -> None:
        self.is_revised = False  # whether rows converted so far must be converted again
        self.strays = self._filled = 0

    def fork(self) -> "ColumnReader":
        """A reader for some of the rows, whose `lessons` this one can `take_in`."""
        forked = copy(self)
        forked._late, forked.doubt = list(self._late), None
        return forked

    def lessons(self) -> ColumnLessons:
        return ColumnLessons(
            self._late, self._ruled_out, self.strays, self._filled, self.might_be_month_first, self.doubt
        )

    def take_in(self, lessons: ColumnLessons) -> None:
        self.strays += lessons.strays
        self._filled += lessons.filled
        if not lessons.ruled_out <= self._ruled_out:
            self._late += lessons.late
            self._revise(lessons.ruled_out)
        elif not self.is_revised and not lessons.might_be_month_first:
            self.might_be_month_first, self.doubt = False, None
        elif self.might_be_month_first and lessons.doubt:
            self.doubt = self.doubt or lessons.doubt
            self.doubt.rivals.update(lessons.doubt.rivals)

    @cached_property
    def is_plain(self) -> bool:
        """Whether a parser of ordinary numbers would read the first rows."""
        return self._is_bare or all(map(_is_plain, self._heads))

    @property
    def has_unread_dates(self) -> bool:
        """Whether it seems to hold dates, and is text all the same."""
        return self.reading.kind is Kind.TEXT and self._candidates is ANY_READING and self._has_dates

    def convert(self, raw: pl.Series, marks: DecimalMarks) -> pl.Series:
        parsed, misfits = self._read(raw, marks)
        while not misfits.is_empty():
            self._late.append(values.stated(raw.gather(misfits.head(LATE_WITNESSES))))
            self._rule_out(self.reading)
            parsed, misfits = self._read(raw, marks)
        if self.might_be_month_first:
            self._weigh_month_first(raw, parsed)
        if self.precision and self.reading.kind is Kind.NUMBER:
            return parsed.cast(self.precision).cast(pl.Float64)
        return parsed

    def finish(self) -> None:
        """Words that turn out to be many are no strays."""
        if self.reading in WITH_STRAYS and self.strays > max(1, STRAY_SHARE * self._filled):
            self._rule_out(*WITH_STRAYS)

    def read_month_first(self) -> None:
        self._rule_out(*DAY_FIRST_READINGS)

    def _read(self, raw: pl.Series, marks: DecimalMarks) -> tuple[pl.Series, pl.Series]:
        if self.reading in DATES_WITH_STRAYS:
            stated = values.stated(raw)
            dated = dates.without_strays(stated)
            self.strays += stated.count() - dated.count()
            self._filled += stated.count()
            return self.reading.read(dated)
        has_comma = self.reading.has_decimals and marks.mark_for(raw) == COMMA
        if has_comma and self.reading is NUMBER and (plain := as_comma_number(raw)) is not None:
            return plain, NO_POSITIONS
        parsed, misfits = (self.reading.with_decimal_comma() if has_comma else self.reading).read(raw)
        if self.reading is not NUMBER_WITH_STRAYS or not _are_words(raw.gather(misfits)):
            return parsed, misfits
        self.strays += len(misfits)
        self._filled += parsed.count() + len(misfits)
        return parsed, NO_POSITIONS

    def _rule_out(self, *readings: ValueReading) -> None:
        self._revise({at for at, each in enumerate(self._candidates) if each in readings})

    def _revise(self, ruled_out: Set[int]) -> None:
        self._ruled_out |= ruled_out
        self._decide()
        self.is_revised = True

    def _decide(self) -> None:
        left = (each for at, each in enumerate(self._candidates) if at not in self._ruled_out)
        self.reading = next(filter(self._suits, left))
        self.might_be_month_first = self.reading in DAY_FIRST_READINGS and MONTH_FIRST.fits(
            map(self._dated, self._witnesses)
        )
        self.doubt = None

    def _suits(self, reading: ValueReading) -> bool:
        if reading is TEXT or (reading is NUMBER and self._is_bare and not self._late):
            return True
        if reading in DATES_WITH_STRAYS:
            return (
                self._has_dates
                and self._has_few_stray_dates
                and reading.fits(map(dates.without_strays, self._witnesses))
            )
        if reading not in (NUMBER_WITH_STRAYS, NUMBERS_AND_WORDS):
            return reading.fits(self._witnesses)
        numbers, words = self._numbers_and_words
        if reading is NUMBERS_AND_WORDS:
            return words <= len(numbers)
        return words <= max(1, STRAY_SHARE_IN_HEADS * len(numbers)) and numbers.n_unique() > MOST_CODES

    @property
    def _witnesses(self) -> list[pl.Series]:
        return self._late + self._stated_heads

    @cached_property
    def _stated_heads(self) -> list[pl.Series]:
        return list(map(values.stated, self._heads))

    @cached_property
    def _numbers_and_words(self) -> tuple[pl.Series, int]:
        """The numbers in the first rows, and how many other values those hold."""
        numbers = pl.concat(NUMBER.parse(head).drop_nulls() for head in self._stated_heads)
        return numbers, sum(head.count() for head in self._stated_heads) - len(numbers)

    @property
    def _has_dates(self) -> bool:
        return self._starts_with_dates or any(map(dates.is_mostly_dates, self._late))

    @cached_property
    def _starts_with_dates(self) -> bool:
        return any(map(dates.is_mostly_dates, self._stated_heads))

    @cached_property
    def _has_few_stray_dates(self) -> bool:
        """Judged by the first rows, which spares reading all the data twice to find that there are many."""
        dated = sum(dates.without_strays(head).count() for head in self._stated_heads)
        strays = sum(head.count() for head in self._stated_heads) - dated
        return not strays or (strays < dated and strays <= max(1, STRAY_SHARE_IN_HEADS * dated))

    def _dated(self, raw: pl.Series) -> pl.Series:
        return dates.without_strays(values.stated(raw)) if self.reading in DATES_WITH_STRAYS else raw

    def _weigh_month_first(self, raw: pl.Series, parsed: pl.Series) -> None:
        is_text = isinstance(raw.dtype, pl.String | pl.Categorical | pl.Enum)
        if not is_text or raw.unique().cast(pl.String).str.contains(r"^\s*\d{4}").all():
            return
        rival, misfits = MONTH_FIRST.read(self._dated(raw))
        if not misfits.is_empty():
            self.might_be_month_first, self.doubt = False, None
        elif (differs := rival != parsed).any():
            self.doubt = self.doubt or DateDoubt(raw.filter(differs)[0])
            days = pl.DataFrame({"read": parsed.dt.date(), "rival": rival.dt.date()}).filter(differs).unique()
            self.doubt.rivals.update(days.iter_rows())


def _holds_only_words(head: pl.Series) -> bool:
    """A quick look, which spares a column of categories the trial of every reading."""
    if head.dtype != pl.String:
        return False
    cells = set(head.to_list()) - {None, *values.MISSING_AMONG_NUMBERS}
    return bool(cells) and all(cell.isalpha() and not NOT_WORDS.match(cell) for cell in cells)


def _is_plain(head: pl.Series) -> bool:
    if head.dtype != pl.String:
        return True
    return all(
        cell in values.MISSING for cell in head.filter(head.cast(pl.Float64, strict=False).is_null()).drop_nulls()
    )


def _are_words(misfits: pl.Series) -> bool:
    """Digits that are too long for a number are an ID, and no stray."""
    return misfits.is_empty() or (
        misfits.dtype == pl.String and not values.is_whole_number(misfits.str.strip_chars()).any()
    )
