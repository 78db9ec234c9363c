"""Decides one reading of a column for all splits together.

A column takes the first reading that fits all its witnesses: the first rows of every source, and any later value
that an earlier guess could not read.
"""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from leakcheck.data import values
from leakcheck.data.dates import DateDoubt
from leakcheck.data.decimal_marks import DecimalMarks
from leakcheck.data.numerals import COMMA
from leakcheck.data.schema import (
    DAY_FIRST,
    MONTH_FIRST,
    NO_POSITIONS,
    NUMBER,
    NUMBER_WITH_STRAYS,
    NUMBERS_AND_WORDS,
    ROUNDED_NUMBER,
    Kind,
    ValueReading,
)

LATE_WITNESSES = 100
MOST_CODES = 20  # a column with no more distinct numbers may hold categories, of which a word is one
STRAY_SHARE, STRAY_SHARE_IN_HEADS = 0.01, 0.05
NARROW_FLOATS = (pl.Float16(), pl.Float32())


class ColumnReader:
    def __init__(self, heads: list[pl.Series], candidates: Sequence[ValueReading]) -> None:
        self.name = heads[0].name
        self._heads, self._witnesses, self._candidates = heads, list(heads), candidates
        types = {head.dtype for head in heads}
        # 0.1 in single precision is not 0.1 in double, so the precision that some split has lost counts in none.
        self.precision = next((each for each in NARROW_FLOATS if each in types and len(types) > 1), None)
        self._decide()
        self.restart()

    def restart(self) -> None:
        self.is_revised = False  # whether rows converted so far must be converted again
        self.strays = self._filled = 0

    @cached_property
    def is_plain(self) -> bool:
        """Whether a parser of ordinary numbers would read the first rows."""
        return all(
            values.as_plain_number(head) is not None or ROUNDED_NUMBER.fits([values.as_text(head)])
            for head in self._heads
        )

    def convert(self, raw: pl.Series, marks: DecimalMarks) -> pl.Series:
        parsed, misfits = self._read(raw, marks)
        while not misfits.is_empty():
            self._witnesses.append(raw.gather(misfits.head(LATE_WITNESSES)))
            self._rule_out(self.reading)
            parsed, misfits = self._read(raw, marks)
        if self.might_be_month_first:
            self._weigh_month_first(raw, parsed)
        if self.precision and self.reading.kind is Kind.NUMBER:
            return parsed.cast(self.precision).cast(pl.Float64)
        return parsed

    def finish(self) -> None:
        """Words that turn out to be many are no strays."""
        if self.reading is NUMBER_WITH_STRAYS and self.strays > max(1, STRAY_SHARE * self._filled):
            self._rule_out(NUMBER_WITH_STRAYS)

    def read_month_first(self) -> None:
        self._rule_out(DAY_FIRST)

    def _read(self, raw: pl.Series, marks: DecimalMarks) -> tuple[pl.Series, pl.Series]:
        has_comma = self.reading.has_decimals and marks.mark_for(raw) == COMMA
        parsed, misfits = (self.reading.with_decimal_comma() if has_comma else self.reading).read(raw)
        if self.reading is not NUMBER_WITH_STRAYS or not _are_words(raw.gather(misfits)):
            return parsed, misfits
        self.strays += len(misfits)
        self._filled += parsed.count() + len(misfits)
        return parsed, NO_POSITIONS

    def _rule_out(self, reading: ValueReading) -> None:
        self._candidates = [each for each in self._candidates if each is not reading]
        self._decide()
        self.is_revised = True

    def _decide(self) -> None:
        self.reading = next(filter(self._suits, self._candidates))
        self.might_be_month_first = self.reading is DAY_FIRST and MONTH_FIRST.fits(self._witnesses)
        self.doubt: DateDoubt | None = None

    def _suits(self, reading: ValueReading) -> bool:
        if reading not in (NUMBER_WITH_STRAYS, NUMBERS_AND_WORDS):
            return reading.fits(self._witnesses)
        numbers, words = self._numbers_and_words
        if reading is NUMBERS_AND_WORDS:
            return words <= len(numbers)
        return words <= max(1, STRAY_SHARE_IN_HEADS * len(numbers)) and numbers.n_unique() > MOST_CODES

    @cached_property
    def _numbers_and_words(self) -> tuple[pl.Series, int]:
        """The numbers in the first rows, and how many other values those hold."""
        read = [NUMBER.read(head) for head in self._heads]
        return pl.concat(parsed.drop_nulls() for parsed, _ in read), sum(len(misfits) for _, misfits in read)

    def _weigh_month_first(self, raw: pl.Series, parsed: pl.Series) -> None:
        is_text = isinstance(raw.dtype, pl.String | pl.Categorical | pl.Enum)
        if not is_text or raw.cast(pl.String).str.contains(r"^\s*\d{4}").all():
            return
        rival, misfits = MONTH_FIRST.read(raw)
        if not misfits.is_empty():
            self.might_be_month_first, self.doubt = False, None
        elif (differs := rival != parsed).any():
            self.doubt = self.doubt or DateDoubt(raw.filter(differs)[0])
            days = pl.DataFrame({"read": parsed.dt.date(), "rival": rival.dt.date()}).filter(differs).unique()
            self.doubt.rivals.update(days.iter_rows())


def _are_words(misfits: pl.Series) -> bool:
    """Digits that are too long for a number are an ID, and no stray."""
    return misfits.is_empty() or (
        misfits.dtype == pl.String and not values.is_whole_number(misfits.str.strip_chars()).any()
    )
