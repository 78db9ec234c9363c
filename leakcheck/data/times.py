"""Each row's time as one number: microseconds since 1970 for dates, and the value itself for ordinals."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import polars as pl

from leakcheck.data.schema import Kind
from leakcheck.errors import InputError

SECOND = 1e6
SPANS = {
    "year": 365.25 * 86400,
    "month": 30.4375 * 86400,
    "week": 7 * 86400,
    "day": 86400,
    "hour": 3600,
    "minute": 60,
    "second": 1,
}
SPAN_SPELLINGS = {
    "y": "year",
    "mo": "month",
    "w": "week",
    "d": "day",
    "h": "hour",
    "m": "minute",
    "min": "minute",
    "s": "second",
}
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
CLOCK_LIMITS = {"hour": 24, "minute": 60, "second": 60}
ORDINAL_BASE = 1000  # year+week and the like: each later part counts below this


@dataclass(frozen=True)
class Clock:
    columns: tuple[str, ...]
    value: pl.Expr  # null where the time is missing or unreadable
    is_calendar: bool

    def show(self, time: float) -> str:
        if not self.is_calendar:
            return f"{time:.15g}"
        return str(datetime(1970, 1, 1) + timedelta(microseconds=time)).removesuffix(" 00:00:00")

    def show_span(self, span: float) -> str:
        if not self.is_calendar:
            return f"{span:.6g}"
        unit = next((unit for unit in ("day", "hour", "minute") if span >= SPANS[unit] * SECOND), "second")
        amount = f"{span / SPANS[unit] / SECOND:,.1f}".removesuffix(".0")
        return f"{amount} {unit}{'' if amount == '1' else 's'}"

    def span(self, given: object) -> float:
        """A length of time, such as 7d, in this clock's numbers."""
        text = f"{given.total_seconds():f}s" if isinstance(given, timedelta) else str(given).strip().lower()
        match = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]*)", text)
        unit = match and SPAN_SPELLINGS.get(match[2], match[2].removesuffix("s"))
        if match and self.is_calendar and unit in SPANS:
            return float(match[1]) * SPANS[unit] * SECOND
        if match and not unit and (not self.is_calendar or not float(match[1])):
            return float(match[1])
        if self.is_calendar:
            raise InputError(f"--gap takes a span such as 7d, 36h or 90min, not {given!r}")
        raise InputError(
            f"{'+'.join(self.columns)!r} holds numbers, so --gap takes a number, not {given!r}. "
            "If they are dates, give --time-format, such as %Y%m%d or %s."
        )


def clock_from(columns: Sequence[str], kinds: Mapping[str, Kind], highest: Callable[[str], float]) -> Clock:
    """`highest` gives the greatest value in a column of numbers."""
    first, *rest = columns
    if kinds[first] is Kind.DATE:
        value = pl.col(first).cast(pl.Int64).cast(pl.Float64)
        return Clock(tuple(columns), value + _time_of_day(rest, kinds, highest) * SECOND, True)
    if (
        rest
        and kinds[first] is Kind.NUMBER
        and (kinds[rest[0]] is Kind.TEXT or re.search(r"mo?nth|^mon?$", rest[0], re.I))
    ):
        return Clock(
            tuple(columns), _calendar(columns, kinds) + _time_of_day(columns[3:], kinds, highest) * SECOND, True
        )
    value = _number(first, kinds)
    for name in rest:
        part = _number(name, kinds)
        value = value * ORDINAL_BASE + pl.when(part.is_between(0, ORDINAL_BASE, closed="left")).then(part)
    return Clock(tuple(columns), value, False)


def _number(name: str, kinds: Mapping[str, Kind]) -> pl.Expr:
    number = pl.col(name) if kinds[name] is Kind.NUMBER else pl.col(name).cast(pl.Float64, strict=False)
    return pl.when(number.is_finite()).then(number)


def _time_of_day(columns: Sequence[str], kinds: Mapping[str, Kind], highest: Callable[[str], float]) -> pl.Expr:
    """In seconds, from an hour, minute and second, or from one column such as 9:30 PM or 2130. Null out of range."""
    if not columns:
        return pl.lit(0.0)
    if kinds[columns[0]] is not Kind.NUMBER:
        return _written_clock(columns[0])
    parts = [_number(name, kinds) for name in columns]
    if len(parts) == 1 and highest(columns[0]) > CLOCK_LIMITS["hour"]:
        parts = [parts[0] // 100, parts[0] % 100]
    seconds = pl.lit(0.0)
    for part, (unit, limit) in zip(parts, CLOCK_LIMITS.items(), strict=False):
        seconds += pl.when(part.is_between(0, limit)).then(part) * SPANS[unit]
    return seconds


def _written_clock(name: str) -> pl.Expr:
    pattern = r"(?i)^(\d{1,2})[:.](\d\d)(?:[:.](\d\d(?:\.\d+)?))?(?: ?([ap])m)?$"
    parts = pl.col(name).cast(pl.String).str.extract_groups(pattern).struct
    hours, minutes, seconds = (parts[position].cast(pl.Float64) for position in range(3))
    hours = (hours % 12 + 12 * (parts[3].str.to_lowercase() == "p")).fill_null(hours)
    return hours * SPANS["hour"] + minutes * SPANS["minute"] + seconds.fill_null(0)


def _calendar(columns: Sequence[str], kinds: Mapping[str, Kind]) -> pl.Expr:
    """From a year, a month and perhaps a day."""
    year, month, *rest = (_number(name, kinds) for name in columns)
    if kinds[columns[1]] is Kind.TEXT:
        initials = pl.col(columns[1]).str.to_lowercase().str.head(3)
        month = initials.replace_strict(MONTHS, range(1, 13), default=None, return_dtype=pl.Int64)
    parts = (part.cast(pl.Int64, strict=False) for part in (year, month, rest[0] if rest else pl.lit(1)))
    return (
        pl.concat_str(parts, separator="-")
        .str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
        .cast(pl.Int64)
        .cast(pl.Float64)
    )
