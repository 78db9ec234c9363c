"""Each row's time as one number: microseconds since 1970 for dates, and the value itself for ordinals."""

import re
from collections.abc import Mapping, Sequence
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


def clock_of(columns: Sequence[str], kinds: Mapping[str, Kind]) -> Clock:
    first, *rest = columns
    if kinds[first] is Kind.DATE:
        value = pl.col(first).cast(pl.Int64).cast(pl.Float64)
        for name, unit in zip(rest, ("hour", "minute", "second"), strict=False):
            value += (
                _number(name, kinds) * SPANS[unit] if kinds[name] is Kind.NUMBER else _seconds_of_day(name)
            ) * SECOND
        return Clock(tuple(columns), value, True)
    if (
        rest
        and kinds[first] is Kind.NUMBER
        and (kinds[rest[0]] is Kind.TEXT or re.search(r"mo?nth|^mon?$", rest[0], re.I))
    ):
        return Clock(tuple(columns), _calendar(columns, kinds), True)
    value = _number(first, kinds)
    for name in rest:
        part = _number(name, kinds)
        value = value * ORDINAL_BASE + pl.when(part.is_between(0, ORDINAL_BASE, closed="left")).then(part)
    return Clock(tuple(columns), value, False)


def _number(name: str, kinds: Mapping[str, Kind]) -> pl.Expr:
    number = pl.col(name) if kinds[name] is Kind.NUMBER else pl.col(name).cast(pl.Float64, strict=False)
    return pl.when(number.is_finite()).then(number)


def _seconds_of_day(name: str) -> pl.Expr:
    parts = pl.col(name).cast(pl.String).str.extract_groups(r"^(\d{1,2})[:.](\d\d)(?:[:.](\d\d(?:\.\d+)?))?$").struct
    hours, minutes, seconds = (parts[position].cast(pl.Float64) for position in range(3))
    return hours * SPANS["hour"] + minutes * SPANS["minute"] + seconds.fill_null(0)


def _calendar(columns: Sequence[str], kinds: Mapping[str, Kind]) -> pl.Expr:
    """Year, month, and perhaps day, hour, minute and second."""
    year, month, *rest = (_number(name, kinds) for name in columns)
    if kinds[columns[1]] is Kind.TEXT:
        initials = pl.col(columns[1]).str.to_lowercase().str.head(3)
        month = initials.replace_strict(MONTHS, range(1, 13), default=None, return_dtype=pl.Int64)
    parts = (part.cast(pl.Int64, strict=False) for part in (year, month, rest[0] if rest else pl.lit(1)))
    value = (
        pl.concat_str(parts, separator="-")
        .str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
        .cast(pl.Int64)
        .cast(pl.Float64)
    )
    for part, unit in zip(rest[1:], ("hour", "minute", "second"), strict=False):
        value += part * SPANS[unit] * SECOND
    return value
