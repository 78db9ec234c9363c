"""Turns raw values of any type into text, numbers or vectors. A value that does not fit becomes null."""

import polars as pl

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "<NA>", "NaT", "\\N"]
# In a column of words these may be categories; among numbers or dates they cannot be.
MISSING_AMONG_NUMBERS = [*MISSING, "None", "none", "Null", "na", "NAN", "?", "-", "--", ".", "#DIV/0!", "#VALUE!"]
_ANY_MISSING = "|".join(MISSING).replace("\\", "\\\\")
UNTIDY_START, UNTIDY_END = rf"^(?:\s|(?:{_ANY_MISSING})$)", r"(?:\s|\.0+)$"  # apart, each search is anchored
TRUTH_VALUES = {"true": "1", "false": "0"}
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


def as_rounded_number(values: pl.Series) -> pl.Series:
    if isinstance(values.dtype, pl.Duration):
        return values.dt.total_microseconds() / 1e6
    if values.dtype.is_numeric() or values.dtype in (pl.String, pl.Boolean):
        return values.cast(pl.Float64, strict=False)
    return nulls(values, pl.Float64())


def as_number(values: pl.Series) -> pl.Series:
    """Integers too long for a float do not fit: they are IDs, and would lose digits."""
    numbers = as_rounded_number(values)
    if values.dtype.is_float() or not (is_long := numbers.abs() >= EXACT_INTEGERS).any():
        return numbers
    return numbers.set(is_long & values.cast(pl.String).str.contains(r"^[-+]?\d+(\.0*)?$"), None)


def as_truth(values: pl.Series) -> pl.Series:
    return as_number(values.str.to_lowercase().replace(TRUTH_VALUES) if values.dtype == pl.String else values)


def as_marked_number(values: pl.Series, thousands: str, decimal: str) -> pl.Series:
    """Numbers such as 1,234.5 or 1.234,5."""
    if values.dtype != pl.String:
        return as_number(values)
    grouped = rf"^[-+]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{decimal}]\d+)?$"
    text = pl.first()
    ungrouped = pl.when(text.str.contains(grouped)).then(text.str.replace_all(f"[{thousands}]", "")).otherwise(text)
    return as_number(values.to_frame().select(ungrouped.str.replace(decimal, ".", literal=True)).to_series())


def as_vector(values: pl.Series) -> pl.Series:
    vector = pl.List(pl.Float64())
    if isinstance(values.dtype, pl.List | pl.Array) and values.dtype.inner.is_numeric():
        return values.cast(vector)
    return nulls(values, vector)


def nulls(like: pl.Series, dtype: pl.DataType) -> pl.Series:
    return pl.Series(like.name, dtype=dtype).extend_constant(None, len(like))


def _spelled_out(raw: pl.Series) -> pl.Series:
    if raw.dtype == pl.Binary:
        return raw.bin.encode("hex")
    if isinstance(raw.dtype, pl.Duration):
        return as_rounded_number(raw).cast(pl.String)
    if not raw.dtype.is_nested():
        return raw.cast(pl.String)
    if "Binary" in str(raw.dtype):  # JSON cannot hold bytes, and only equality matters
        return raw.hash().cast(pl.String).set(raw.is_null(), None)
    return raw.to_frame("v").to_struct(raw.name).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")


def _blanked(text: pl.Series, spellings: list[str]) -> pl.Series:
    trimmed = text.str.strip_chars()
    is_missing = trimmed.is_in(spellings)
    return trimmed.set(is_missing, None) if is_missing.any() else trimmed
