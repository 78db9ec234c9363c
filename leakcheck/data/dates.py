"""Reads dates and timestamps, in their usual spellings, as instants in UTC."""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

import polars as pl

from leakcheck.data.values import as_text, nulls

INSTANT = pl.Datetime("us")
DAY = r"\d{1,2}"
NAME = "[A-Za-z]{3,9}"
# {0} and {1} are the day and the month, in an order that the whole column must settle.
DATES = [
    (rf"\d{{4}}([-/.]){DAY}\1{DAY}", "%Y{s}%m{s}%d"),
    (rf"{DAY}([-/]){DAY}\1\d{{4}}", "{0}{s}{1}{s}%Y"),
    (rf"{DAY}([-/]){DAY}\1\d\d", "{0}{s}{1}{s}%y"),
    (rf"{DAY}(\.){DAY}\.\d{{4}}", "%d.%m.%Y"),
    (r"\d\d(\.)\d\d\.\d\d", "%d.%m.%y"),
    (rf"{DAY}([- /]?){NAME}\1\d{{4}}", "%d{s}%B{s}%Y"),
    (rf"{DAY}([- /]){NAME}\1\d\d", "%d{s}%B{s}%y"),
    (rf"{NAME} {DAY}(,? )\d{{4}}", "%B %d{s}%Y"),
    (r"\d{4}([-/])\d\d", "%Y{s}%m"),
    (rf"{NAME}([- ])\d{{4}}", "%B{s}%Y"),
]
CLOCK = re.compile(r"(T|,? )\d{1,2}:\d\d(:\d\d(?:\.\d+)?)?( ?[AaPp][Mm])?( ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?")
SIMPLIFICATIONS = [
    (r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +", ""),
    (r"(\d)(?:st|nd|rd|th)(?: of)?\b", "${1}"),
    (r"\b([A-Z][a-z]{2})t?\.|\b(Sep)t\b", "${1}${2}"),
    (r"^(\d\d?)\. ([A-Za-z])", "${1} ${2}"),
    (r"^([A-Za-z]{3}) +(\d\d?) (\d\d:\S+(?: \S+)?) (\d{4})$", "${1} ${2} ${4} ${3}"),  # as C and Twitter write it
    (r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", "${1}-${2}-${3}"),
    (r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)", "${1}-${2}-${3}T${4}:${5}:${6}"),
    (r"(:\d\d),(\d+)", "${1}.${2}"),
    ("\u202f| at ", " "),
    *(
        (rf"^(\d{{4}})[- ]?Q{quarter}$|^Q{quarter}[- ](\d{{4}})$", f"${{1}}${{2}}-{3 * quarter - 2:02}")
        for quarter in range(1, 5)
    ),
]
YEAR, LONGEST_DATE = re.compile(r"\d{4}"), 64
EARLIEST_YEAR = 1000  # anything earlier is a two-digit year misread


@dataclass
class DateDoubt:
    """Dates that were read day first, and might as well be read month first."""

    example: str
    rivals: dict[date, date] = field(default_factory=dict)  # each day as it was read, and as it might be


def as_instant(values: pl.Series, day_first: bool) -> pl.Series:
    """Spellings may be mixed. Reading stops at the first value that is no date, and leaves the rest null."""
    if values.dtype != pl.String:
        return _from_temporal(values)
    instants = _in_known_spellings(values, day_first)
    if instants.null_count() > values.null_count():
        first = values[(instants.is_null() & values.is_not_null()).arg_max() or 0]
        if _can_be_simplified(first):
            return _in_known_spellings(_simplified(values), day_first)
    return instants


def is_mostly_dates(values: pl.Series) -> bool:
    """A quick look at the middle of a few values, which strays do not move far. Blanks must be null already."""
    if values.dtype != pl.String or not values.count():
        return isinstance(values.dtype, pl.Date | pl.Datetime)
    ordered = sorted(filter(None, values.to_list()))
    middle = ordered[len(ordered) // 2]
    looks_like_one = _spelling_of(middle, day_first=True) or _can_be_simplified(middle)
    return bool(looks_like_one and without_strays(pl.Series([middle])).count())


def without_strays(values: pl.Series) -> pl.Series:
    """With a blank for each text, such as `unknown` or `0000-00-00`, that is no date whichever comes first in it."""
    if values.dtype != pl.String:
        return values
    strays = _no_dates(values)
    if strays.count():
        strays = _no_dates(_simplified(strays))
    return values.set(strays.is_not_null(), None)


def _no_dates(values: pl.Series) -> pl.Series:
    """Blanks the dates. Values that differ only in their digits are spelled alike."""
    shapes = values.drop_nulls().str.replace_all(r"\d", "0").unique()
    spellings = {_spelling_of(shape, day_first) for shape in shapes for day_first in (True, False)}
    for spelling in filter(None, spellings):
        values = values.set(_parse(values, spelling).is_not_null(), None)
    return values


@lru_cache(maxsize=8)  # each reading of a column asks about the same value
def _can_be_simplified(value: str) -> bool:
    """Whether it is a date in one of the rarer spellings."""
    could_be = len(value) < LONGEST_DATE and YEAR.search(value)
    return bool(could_be and _spelling_of(_simplified(pl.Series([value]))[0], day_first=True))


def _simplified(text: pl.Series) -> pl.Series:
    for pattern, replacement in SIMPLIFICATIONS:
        text = text.str.replace(pattern, replacement)
    return text


def _in_known_spellings(values: pl.Series, day_first: bool) -> pl.Series:
    instants, left = nulls(values, INSTANT), values
    while (first := left.first(ignore_nulls=True)) is not None:
        spelling = _spelling_of(str(first), day_first)
        if spelling is None or _parse(pl.Series([first]), spelling).null_count():
            break
        instants = instants.fill_null(_parse(left, spelling))
        if instants.null_count() == values.null_count():
            break
        left = values.set(instants.is_not_null(), None)
    return instants


def as_spelled_instant(values: pl.Series, spelling: str) -> pl.Series:
    return _from_temporal(values) if values.dtype.is_temporal() else _parse(as_text(values), spelling)


def _spelling_of(value: str, day_first: bool) -> str | None:
    for pattern, spelling in DATES:
        day = re.match(pattern, value)
        clock = day and CLOCK.fullmatch(value, day.end())
        if day and (clock or day.end() == len(value)):
            order = ("%d", "%m") if day_first else ("%m", "%d")
            return spelling.format(*order, s=day[1]) + (_clock_spelling(*clock.groups("")) if clock else "")
    return None


def _clock_spelling(lead: str, seconds: str, half_day: str, zone: str) -> str:
    clock = lead + ("%I:%M" if half_day else "%H:%M") + (seconds and ":%S%.f") + (half_day and half_day[:-2] + "%p")
    return clock + re.sub(r"Z|[-+].*", "%#z", zone)


def _parse(text: pl.Series, spelling: str) -> pl.Series:
    if not re.search("%[-_0]?[dejsFDxcv+UWV]", spelling):  # a month or a year stands for its first day
        lacks_month = not re.search("%[-_0]?[mbBh]", spelling)
        text, spelling = text + (" 1 1" if lacks_month else " 1"), spelling + (" %m %d" if lacks_month else " %d")
    instants = _from_temporal(text.str.to_datetime(spelling, time_unit="us", strict=False))
    earliest = instants.min()
    return (
        instants.set(instants.dt.year() < EARLIEST_YEAR, None)
        if getattr(earliest, "year", EARLIEST_YEAR) < EARLIEST_YEAR
        else instants
    )


def _from_temporal(values: pl.Series) -> pl.Series:
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        values = values.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    return values.cast(INSTANT) if isinstance(values.dtype, pl.Date | pl.Datetime) else nulls(values, INSTANT)
