"""What the values of a row ID look like, as against those of a feature. Every function takes values without blanks."""

from itertools import takewhile

import numpy as np
import polars as pl

from leakcheck.data.splits.names import words_of

ID_WORDS = {"id", "idx", "index", "uid", "uuid", "guid", "rowid", "rownames", "row", "key", "unnamed", "serial"}
NEARLY_ALL = 0.9
GLANCE, MOST_SHAPES = 1_000, 3
LONG_NUMBER, ROUND_NUMBER = 500_000, 100
FEWEST_ROWS = 20  # fewer whole numbers are easily distinct and close together by accident
NEAR_STEPS, TELLING_TIES, HINTING_TIES, TIE_SHORTFALL = 8, 8, 1, 10
WIDE_ALPHABET, LONGEST_ID = 16, 300
NUMBERED_WORD = r"^\p{L}+\.? #?\d+$"  # as in `Sample 12`


def is_named_as_id(name: str) -> bool:
    words = words_of(name)
    return bool(words) and (words[-1] in ID_WORDS or words[0] in ("unnamed", "row", "index", "id"))


def is_whole(values: pl.Series) -> bool:
    return values.head(20).round().equals(values.head(20)) and values.round().equals(values)


def is_numbering(values: pl.Series, rows: int) -> bool:
    """Of whole numbers that were sampled from so many rows."""
    return _is_counter(values, rows) or _is_drawn(values) or _avoids_ties(values, TELLING_TIES)


def is_token(values: pl.Series) -> bool:
    """Whether the values follow a pattern such as `img_0012`, unlike words, sequences or addresses."""
    start = values.head(GLANCE)
    is_phrase = start.str.contains(r"\s") & ~start.str.contains(NUMBERED_WORD)
    if start.n_unique() < len(start) / 4 or is_phrase.sum() > (1 - NEARLY_ALL) * len(start):
        return False
    return is_named_as_id(values.name) or _is_code(start) or (len(start) >= FEWEST_ROWS and _is_code(_varying(start)))


def may_be_id(values: pl.Series) -> bool:
    """Whether the values could be IDs, though a feature could look the same."""
    if len(values) < FEWEST_ROWS or values.dtype not in (pl.Float64, pl.String):
        return False
    start = values.head(GLANCE)
    if (values.dtype == pl.Float64 and not is_whole(values)) or not (_are_distinct(start) and _are_distinct(values)):
        return False
    if values.dtype == pl.Float64:
        return _is_even(values) or _avoids_ties(values, HINTING_TIES)
    if (start.str.len_bytes() > LONGEST_ID).any():
        return False
    varying = _varying(start)
    if varying.str.contains(r"\s").any():
        return False
    has_one_length = varying.str.len_bytes().n_unique() == 1
    return _is_code(varying) or (has_one_length and len(set("".join(varying))) >= WIDE_ALPHABET)


def _are_distinct(values: pl.Series) -> bool:
    return values.n_unique() == len(values)


def _is_counter(values: pl.Series, rows: int) -> bool:
    """Whether the numbers lie about as close together as counting would put them, or always rise."""
    numbers = values.to_numpy()
    if rows < FEWEST_ROWS:
        return bool(numbers.min() in (0, 1) and np.ptp(numbers) + 1 == values.n_unique() > 3)
    low, high = np.quantile(numbers, [0.1, 0.85])  # fresh IDs may start far from the others
    return bool(high - low <= 2 * rows or (np.diff(numbers) > 0).mean() > NEARLY_ALL)


def _is_drawn(values: pl.Series) -> bool:
    return len(values) >= 2 * FEWEST_ROWS and np.ptp(values.to_numpy()) >= LONG_NUMBER and _is_even(values)


def _is_even(values: pl.Series) -> bool:
    """Whether the numbers are spread evenly over their range, as random IDs are and measurements are not."""
    ordered = np.sort(values.to_numpy())
    if ordered[0] < 0 or ordered[0] == ordered[-1] or np.isinf(ordered[-1]):
        return False
    unevenness = np.abs((ordered - ordered[0]) / np.ptp(ordered) - np.linspace(0, 1, len(ordered))).max()
    return bool(unevenness < 2 / np.sqrt(len(ordered)) and (ordered % 10 == 0).mean() < 0.5)


def _avoids_ties(values: pl.Series, fewest: float) -> bool:
    """Whether hardly any numbers are equal, though measurements this close together would give `fewest` ties."""
    if len(values) < FEWEST_ROWS or np.abs(values.to_numpy()).max() > 2**53:
        return False
    distinct = np.unique(values.to_numpy()).astype(np.int64)
    step = np.gcd.reduce(np.diff(distinct))
    if not step % ROUND_NUMBER:  # a list of prices
        return False
    near = np.searchsorted(distinct, distinct + NEAR_STEPS * step, "right") - np.arange(1, len(distinct) + 1)
    expected = near.sum() / (2 * NEAR_STEPS)
    return bool(expected >= max(fewest, TIE_SHORTFALL * (len(values) - len(distinct))))


def _varying(values: pl.Series) -> pl.Series:
    """Without the start and the end that all values share."""
    return _past_common_start(_past_common_start(values).str.reverse()).str.reverse()


def _past_common_start(values: pl.Series) -> pl.Series:
    letters = zip(str(values.min()), str(values.max()), strict=False)
    return values.str.slice(len(list(takewhile(lambda pair: pair[0] == pair[1], letters))))


def _is_code(values: pl.Series) -> bool:
    shapes = values.str.replace_all(r"\d+", "0").unique_counts().sort(descending=True)
    has_pattern = values.str.contains(r"\d").all() and shapes.head(MOST_SHAPES).sum() >= NEARLY_ALL * len(values)
    return bool((has_pattern and len(values) > MOST_SHAPES) or _is_hexadecimal(values) or _is_random_code(values))


def _is_hexadecimal(values: pl.Series) -> bool:
    """Short ones must have digits and letters, or they could be words or ranges."""
    is_mixed = 2 * (values.str.contains(r"\d") & values.str.contains(r"[a-fA-F]")).sum() > len(values)
    is_long = values.str.contains(r"^[0-9a-fA-F-]{8,}$").all()
    return bool(is_long or (is_mixed and values.str.contains(r"^[0-9a-fA-F]+$").all()))


def _is_random_code(values: pl.Series) -> bool:
    """Letters and digits of one length. Sequences of bases or amino acids have no digits."""
    is_uniform = values.str.len_bytes().n_unique() == 1 and values.str.contains(r"^[0-9A-Za-z_+/-]{5,64}$").all()
    return bool(len(values) >= FEWEST_ROWS and is_uniform and 3 * values.str.contains(r"\d").sum() >= len(values))
