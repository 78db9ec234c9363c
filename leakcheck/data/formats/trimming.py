"""Takes out the rows of a delimited file or a sheet that are not data: empty ones, headers, totals and footnotes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import polars as pl

from leakcheck.data.formats.source import HEAD_ROWS, LINE
from leakcheck.data.numerals import as_written_number

MOST_FOOTER_ROWS = 20
FEW_ROWS = 1000  # among which Python finds a cell sooner than Polars starts a query
TOTAL = re.compile(r"(grand |sub)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt|итого|合计|合計)\W*", re.I)
FOOTNOTE = re.compile(
    r"(sources?|notes?) ?:|(exported|generated|downloaded) (on|by|at|from)|\(?\d+ rows?\b|```|©", re.I
)
PHRASE = r"\S\s+\S"


def without_empty_rows(batch: pl.DataFrame) -> pl.DataFrame:
    columns = batch.get_columns()[:-1]
    if any(column.dtype != pl.String and not column.has_nulls() for column in columns):
        return batch
    return _without(batch, ((column, "") for column in sorted(columns, key=lambda each: each.dtype == pl.String)))


def without_headers(batch: pl.DataFrame, header: Sequence[str]) -> pl.DataFrame:
    """Files that were laid end to end repeat their header. In a single column, that may well be a value."""
    columns = batch.get_columns()[:-1]
    if len(header) < max(len(columns), 2) or any(column.dtype != pl.String for column in columns):
        return batch
    return _without(batch, zip(columns, header, strict=False))


def _without(batch: pl.DataFrame, cells: Iterable[tuple[pl.Series, str]]) -> pl.DataFrame:
    """The batch without the rows that hold all these cells."""
    rows = None
    for column, cell in cells:
        if len(column) <= FEW_ROWS and cell not in (str(each or "").strip() for each in column.to_list()):
            return batch
        left = column if rows is None else column.gather(rows)
        is_equal = left.str.strip_chars().fill_null("") == cell if left.dtype == pl.String else left.is_null()
        if not is_equal.any():
            return batch
        rows = is_equal.arg_true() if rows is None else rows.filter(is_equal)
    return batch if rows is None else batch.filter(~batch[LINE].is_in(batch[LINE].gather(rows).implode()))


def without_footer(batches: Iterable[pl.DataFrame], skipped: Callable[[list[int]], None]) -> Iterator[pl.DataFrame]:
    """Hold the last rows back until they are known to be data. `skipped` is told the lines of those that are not."""
    held: list[pl.DataFrame] = []
    first: list[pl.DataFrame] = []
    for batch in batches:
        if (wanted := HEAD_ROWS - sum(map(len, first))) > 0:
            first.append(batch.head(wanted))
        held.append(batch)
        while sum(map(len, held[1:])) >= MOST_FOOTER_ROWS:
            yield held.pop(0)
    lines = _footer_lines(held, first)
    skipped(lines)
    for batch in held:
        yield batch.filter(pl.col(LINE) < lines[0]) if lines else batch


def _footer_lines(last: list[pl.DataFrame], first: list[pl.DataFrame]) -> list[int]:
    lines: list[int] = []
    rows = (batch.row(-back) for batch in reversed(last) for back in range(1, batch.height + 1))
    for _, (*cells, line) in zip(range(MOST_FOOTER_ROWS), rows, strict=False):
        filled = {at: text for at, cell in enumerate(cells) if cell is not None and (text := str(cell).strip())}
        if len(cells) < 2 or not filled or (len(filled) > 1 and not TOTAL.fullmatch(filled[min(filled)])):
            break
        above = pl.concat(first, how="vertical_relaxed").filter(pl.col(LINE) < line).drop(LINE).cast(pl.String)
        if above.is_empty() or not (_is_total(filled, above) or _is_footnote(filled, above)):
            break
        lines.insert(0, line)
    return lines


def _is_total(filled: dict[int, str], above: pl.DataFrame) -> bool:
    """The word alone is not enough, for it may be a category."""
    (position, label), *others = filled.items()
    labels = above.to_series(position)
    if not TOTAL.fullmatch(label) or (labels == label).any():
        return False
    has_gap = any(at not in filled and not column.has_nulls() for at, column in enumerate(above))
    if has_gap or labels.str.contains(r"^\s*\d").all():
        return True
    totals = as_written_number(pl.Series([cell for _, cell in others], dtype=pl.String))
    sums = (as_written_number(above.to_series(at).str.strip_chars()).sum() for at, _ in others)
    return above.height > 1 and any(
        total and part and total / part > 0.999 for total, part in zip(totals, sums, strict=True)
    )


def _is_footnote(filled: dict[int, str], above: pl.DataFrame) -> bool:
    if list(filled) != [0]:
        return False
    data = above.filter(pl.any_horizontal(pl.nth(range(1, above.width)).is_not_null())).to_series(0)
    is_unlike_data = len(data) and re.search(PHRASE, filled[0]) and not data.str.contains(PHRASE).any()
    return bool(is_unlike_data or FOOTNOTE.match(filled[0]))
