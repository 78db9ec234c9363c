"""Turns raw values of any type into text, numbers or vectors. A value that does not fit becomes null."""

import math
import re

import polars as pl

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "<NA>", "NaT", "\\N"]
# In a column of words these may be categories; among numbers or dates they cannot be.
SPREADSHEET_ERRORS = ["#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV"]
MISSING_AMONG_NUMBERS = [
    *MISSING,
    *SPREADSHEET_ERRORS,
    *("None", "none", "NONE", "Null", "nil", "na", "Na", "n.a.", "N.A.", "N/a", "NAN", "Nan", "-nan", "missing"),
    *("?", "-", "--", "\u2013", "\u2014", ".", ".."),
]
_ANY_MISSING = "|".join(MISSING).replace("\\", "\\\\")
UNTIDY_START, UNTIDY_END = rf"^(?:\s|(?:{_ANY_MISSING})$)", r"(?:\s|\.0+)$"  # apart, each search is anchored
TRUTH_VALUES = {"true": "1", "false": "0"}
TRUTH_OR_NUMBER = re.compile(r"true|false|[-+.\d]", re.I)
EXACT_INTEGERS = 2.0**53


def as_text(raw: pl.Series) -> pl.Series:
    """Trimmed text in which `2.0` is `2`, and a missing value is null however it was spelled."""
    text = _spelled_out(raw)
    if not text.str.contains(UNTIDY_START).any() and not text.str.contains(UNTIDY_END).any():
        return text
    return _blanked(text, MISSING).str.replace(r"^(-?\d+)\.0+$", "${1}")


def stated(raw: pl.Series) -> pl.Series:
    """The values that a number or a date must be read from, the rest being null."""
    if raw.dtype.is_float():
        return raw.fill_nan(None) if raw.is_nan().any() else raw
    if isinstance(raw.dtype, pl.String | pl.Categorical | pl.Enum):
        return _blanked(raw.cast(pl.String), MISSING_AMONG_NUMBERS)
    return raw


def as_plain_number(raw: pl.Series) -> pl.Series | None:
    """The quick way, for a column that holds nothing but ordinary numbers."""
    dtype = raw.dtype
    if isinstance(dtype, pl.Float64):
        return None if math.isnan(raw.sum()) else raw
    if not isinstance(dtype, pl.String | pl.Int64 | pl.Int32):
        return None
    numbers = raw.cast(pl.Float64, strict=False)
    if numbers.null_count() > raw.null_count() or math.isnan(numbers.sum()):
        return None
    return None if may_have_lost_digits(numbers) else numbers


def may_have_lost_digits(numbers: pl.Series) -> bool:
    least, most = numbers.min(), numbers.max()
    return isinstance(least, float) and isinstance(most, float) and max(-least, most) >= EXACT_INTEGERS


def as_rounded_number(values: pl.Series) -> pl.Series:
    if isinstance(values.dtype, pl.Duration):
        return values.dt.total_microseconds() / 1e6
    if values.dtype.is_numeric() or values.dtype in (pl.String, pl.Boolean):
        return values.cast(pl.Float64, strict=False)
    return nulls(values, pl.Float64())


def as_number(values: pl.Series) -> pl.Series:
    """Integers too long for a float do not fit: they are IDs, and would lose digits."""
    numbers = as_rounded_number(values)
    if values.dtype.is_float() or values.dtype.is_temporal() or not may_have_lost_digits(numbers):
        return numbers
    return numbers.set((numbers.abs() >= EXACT_INTEGERS) & is_whole_number(values), None)


def is_whole_number(values: pl.Series) -> pl.Series:
    return values.cast(pl.String).str.contains(r"^[-+]?\d+(\.0*)?$")


def as_truth(values: pl.Series) -> pl.Series:
    if values.dtype != pl.String or not TRUTH_OR_NUMBER.match(str(values.first(ignore_nulls=True))):
        return as_number(values)
    return as_number(values.str.to_lowercase().replace(TRUTH_VALUES))


def as_vector(values: pl.Series) -> pl.Series:
    vector = pl.List(pl.Float64())
    if isinstance(values.dtype, pl.List | pl.Array) and values.dtype.inner.is_numeric():
        return values.cast(vector)
    return nulls(values, vector)


def positions_in(levels: pl.Series, values: pl.Series) -> pl.Series:
    """Where each value is among distinct levels, or null."""
    if values.dtype == pl.String:  # several times as fast
        return values.cast(pl.Enum(levels), strict=False).to_physical()
    return values.replace_strict(levels, pl.Series(range(len(levels)), dtype=pl.UInt32), default=None)


def nulls(like: pl.Series, dtype: pl.DataType) -> pl.Series:
    return pl.Series(like.name, dtype=dtype).extend_constant(None, len(like))


def _spelled_out(raw: pl.Series) -> pl.Series:
    if raw.dtype == pl.Binary:
        return raw.bin.encode("hex")
    if isinstance(raw.dtype, pl.Duration):
        return as_rounded_number(raw).cast(pl.String)
    if isinstance(raw.dtype, pl.Datetime):
        return raw.cast(pl.String).str.replace(r"(?: 00:00:00)?\.0+$", "")
    if raw.dtype == pl.Time:
        return raw.dt.to_string("%T%.f")
    if not raw.dtype.is_nested():
        return raw.cast(pl.String)
    if "Binary" in str(raw.dtype):  # JSON cannot hold bytes, and only equality matters
        return raw.hash().cast(pl.String).set(raw.is_null(), None)
    wrapped = raw.to_frame("v").to_struct(raw.name).struct.json_encode()
    return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}")


def _blanked(text: pl.Series, spellings: list[str]) -> pl.Series:
    trimmed = text.str.strip_chars()
    is_missing = trimmed.is_in(spellings)
    return trimmed.set(is_missing, None) if is_missing.any() else trimmed
