"""Numbers as people and spreadsheets write them: 1,234.5, 1.234,5, (12), $5 and 40%."""

import polars as pl

from leakcheck.data.values import as_number, as_plain_number, as_text

POINT, COMMA = ".", ","
NAMED_MARKS = {"point": POINT, "comma": COMMA}
BOTH_WAYS = ((POINT, COMMA), (COMMA, POINT))
COMMA_IN_NUMBER = r"^[^\p{L},]*\d,\d[^\p{L}]*$"
CURRENCY = r"^([-+(]?) ?[$€£¥₹] ?|() ?[$€£¥₹]$"
DIGITS_AND_MARKS = r"^[^\p{L}]*\d[^\p{L}]*$|\d,\d+[eE][-+]?\d+$"


def _grouped(mark: str, decimal: str) -> str:
    """Thousands, or India's lakhs."""
    return rf"^[-+]?[1-9](?:\d{{0,2}}(?:[{mark}]\d{{3}})+|\d?(?:,\d\d)+,\d{{3}})(?:[{decimal}]\d+)?$"


def _either_way(mark: str) -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def as_written_number(values: pl.Series, decimal: str = POINT) -> pl.Series:
    """Each value is read on its own terms. `decimal` settles only those, such as 1,234, that can be read two ways."""
    numbers = as_number(values)
    if values.dtype != pl.String or (decimal == POINT and numbers.null_count() == values.null_count()):
        return numbers
    is_odd = numbers.is_null() & values.str.contains(DIGITS_AND_MARKS)
    if decimal == COMMA:
        is_odd |= values.str.contains(_either_way(POINT))
    if not is_odd.any():
        return numbers
    odd = is_odd.arg_true()
    return numbers.scatter(odd, as_number(_plain(values.gather(odd), decimal)))


def as_comma_number(text: pl.Series) -> pl.Series | None:
    """The quick way, for a column that holds nothing but ordinary numbers with a decimal comma."""
    has_points = text.str.contains(POINT, literal=True).any()
    return None if has_points else as_plain_number(text.str.replace(COMMA, POINT, literal=True))


def as_respelled_text(values: pl.Series, decimal: str = POINT) -> pl.Series:
    """Words as they are, and numbers in one spelling. Plain digits stay, for 007 may be a code."""
    if values.dtype != pl.String:
        return as_text(values)
    numbers = as_written_number(values, decimal).cast(pl.String).str.strip_suffix(".0")
    return values.zip_with(numbers.is_null() | values.str.contains(r"^\d+$").fill_null(True), numbers)


def marks_shown(values: pl.Series) -> set[str]:
    """The decimal marks that some value can only be read with."""
    text = _bare(values.filter(values.str.contains(r"\d[.,]\d")))
    return {mark for mark, other in BOTH_WAYS if _shows(text, mark, other)}


def can_be_read_two_ways(values: pl.Series, mark: str) -> pl.Series:
    return values.filter(_bare(values).str.contains(_either_way(mark)))


def _shows(text: pl.Series, mark: str, other: str) -> bool:
    is_fraction = text.str.contains(rf"^[-+]?\d+[{mark}]\d+(?:[eE][-+]?\d+)?$") & ~text.str.contains(_either_way(mark))
    is_grouped = text.str.contains(_grouped(other, mark)) & text.str.contains(f"[{other}].*[.,]")
    return bool((is_fraction | is_grouped).any())


def _bare(text: pl.Series) -> pl.Series:
    """Without signs of money or percent, and with the minus in front."""
    if not text.str.contains(r"[^\d.,+-]|-$|[^\x00-\x7f]").any():
        return text
    text = text.str.normalize("NFKC").str.replace("^[\u2212\u2013]", "-").str.replace(CURRENCY, "${1}")
    text = text.str.replace(" ?%$", "").str.replace(r"^\((\d.*)\)$|^(\d.*)-$", "-${1}${2}")
    is_spaced = text.str.contains(_grouped(" '\u2019", ".,"))
    return text.str.replace_all("[ '\u2019]", "").zip_with(is_spaced, text)


def _plain(written: pl.Series, decimal: str) -> pl.Series:
    text = _bare(written)
    for mark, other in BOTH_WAYS:
        is_grouped = text.str.contains(_grouped(mark, other))
        if mark == decimal:
            is_grouped &= ~text.str.contains(_either_way(mark))
        if is_grouped.any():
            text = text.str.replace_all(mark, "", literal=True).zip_with(is_grouped, text)
    text = text.str.replace(COMMA, POINT, literal=True)
    is_percent = written.str.ends_with("%")
    return (text + "e-2").zip_with(is_percent, text) if is_percent.any() else text
