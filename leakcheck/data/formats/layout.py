"""Where the table starts in a delimited file or a sheet, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from leakcheck.data.formats.limits import require_few_columns
from leakcheck.data.formats.source import column_names
from leakcheck.data.values import MISSING_AMONG_NUMBERS
from leakcheck.errors import InputError
from leakcheck.wording import counted

SEPARATORS = ",;\t|"
COMMENT_MARKS = ("# ", "% ", "```", "sep=")
NUMERAL = re.compile(r"[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
YEAR = re.compile(r"(?:1[89]|20)\d\d")
LONG_SERIES = 8  # so many rising numbers, such as wavelengths, are no chance
JUDGED_ROWS = 20
NO_VALUE = frozenset(MISSING_AMONG_NUMBERS)


@dataclass(frozen=True)
class Record:
    start: int  # lines before it
    end: int  # lines up to its end
    cells: list[str]  # trimmed


@dataclass(frozen=True)
class Layout:
    columns: list[str]
    width: int  # of a row, with any empty fields after the last column
    header: list[str]  # as written
    skipped_lines: int  # before the first data row, the header included
    remarks: list[str]


def find_layout(records: Sequence[Record], name: str, has_header: bool) -> Layout:
    """Read the layout off the first records that hold anything."""
    if not records:
        raise InputError(f"{name} is empty")
    widths = Counter(len(record.cells) for record in records)
    width = max(widths, key=lambda each: (widths[each], each))
    require_few_columns(name, max(widths))
    filled = max(_filled(record.cells) for record in records)
    titles = next((at for at, each in enumerate(records) if not _is_title(each.cells, width, filled, has_header)), 0)
    rows = [record.cells for record in records[titles:]]
    if not has_header:
        return Layout(column_names([""] * width), width, [], records[titles].start, list(_remarks(titles, False)))
    if _is_above_header(records[titles:]):
        titles, rows = titles + 1, rows[1:]
    has_units = _has_second_heading(rows) and _is_heading(rows[0], rows[2:])
    header, body = rows[0], rows[1 + has_units :]
    _require_names(header, body, name)
    names = _names(header, body, width)
    skipped, remarks = records[titles + has_units].end, list(_remarks(titles, has_units))
    return Layout(column_names(_without_empty_end(names, body)), len(names), header, skipped, remarks)


def is_numeral(cell: str) -> bool:
    return bool(NUMERAL.fullmatch(cell))


def _remarks(titles: int, has_units: bool) -> Iterator[str]:
    if titles:
        yield f"skipped {counted(titles, 'line')} above the table."
    if has_units:
        yield "skipped the row below the header, which holds words above columns of numbers."


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _distinct(cells: list[str]) -> int:
    return len(set(cells) - {""})


def _is_title(cells: list[str], width: int, most_filled: int, has_header: bool) -> bool:
    if f"{cells[0]} ".startswith(COMMENT_MARKS) and (len(cells) != width or not has_header or _filled(cells) == 1):
        return True
    if not has_header:
        return len(cells) == 1 < width
    filled = _filled(cells)
    is_label = filled <= 2 and (filled == 1 or cells[0].endswith(":") or filled < most_filled - 1) and bool(cells[0])
    return filled < most_filled and (is_label or 2 * filled < most_filled)


def _is_above_header(records: Sequence[Record]) -> bool:
    """Whether the first record is a title with separators in it, or only groups the columns that the second names."""
    rows = [record.cells for record in records]
    if len(rows) < 3 or _distinct(rows[0]) >= _distinct(rows[1]):
        return False
    is_apart = records[0].end < records[1].start and records[1].end == records[2].start
    return _has_second_heading(rows) or (is_apart and not any(map(is_numeral, rows[1])))


def _has_second_heading(rows: list[list[str]]) -> bool:
    return len(rows) > 3 and _is_heading(rows[1], rows[2:])


def _number_columns(body: list[list[str]], width: int) -> Iterator[int]:
    rows = [row for row in body[:JUDGED_ROWS] if len(row) == width]
    for position in range(width):
        cells = [row[position] for row in rows if row[position] not in NO_VALUE]
        if cells and all(map(is_numeral, cells)):
            yield position


def _is_heading(cells: list[str], body: list[list[str]]) -> bool:
    """Whether words, and no numbers, stand above the columns of numbers. One word alone may be a stray."""
    if any(map(is_numeral, cells)):
        return False
    above = [cells[position] for position in _number_columns(body, len(cells))]
    words = [cell for cell in above if cell not in NO_VALUE and not re.search(r"^\W*\d|^[-+]?inf", cell, re.I)]
    return (
        len(words) > 1
        or 0 < len(words) == _filled(cells) < len(cells)
        or any(word.startswith(("(", "[")) for word in words)
    )


def _require_names(header: list[str], body: list[list[str]], name: str) -> None:
    """Numbers may name columns, as years, wavelengths and positions do, but a first row of data is no header."""
    numerals = [cell for cell in header if is_numeral(cell)]
    if not numerals or header == ["0"] or _are_labels(numerals, body):
        return
    is_like_data = all(is_numeral(header[position]) for position in _number_columns(body, len(header)))
    words = [(position, cell) for position, cell in enumerate(header) if cell and not is_numeral(cell)]
    recurs = any(row[position : position + 1] == [word] for position, word in words for row in body)
    if len(numerals) == len(header) or (is_like_data and recurs):
        raise InputError(f"{name} starts with values, not with column names. Add --no-header if it has no header.")


def _are_labels(numerals: list[str], body: list[list[str]]) -> bool:
    if len(numerals) > 1 and numerals == [str(position) for position in range(len(numerals))]:
        return True
    if len(numerals) < 2 or not body or not _is_rising(numerals):
        return False
    if all(map(YEAR.fullmatch, numerals)):
        return not all(map(YEAR.fullmatch, body[0]))
    return len(numerals) >= LONG_SERIES and not _is_rising(body[0])


def _is_rising(cells: list[str]) -> bool:
    try:
        return all(one < other for one, other in pairwise(map(float, cells)))
    except ValueError:
        return False


def _names(header: list[str], body: list[list[str]], width: int) -> list[str]:
    if len(header) == width - 1 and any(row[-1] for row in body if len(row) == width):
        return ["row_names", *header]  # R leaves the first column without a name
    return header + [""] * (width - len(header))


def _without_empty_end(names: list[str], body: list[list[str]]) -> list[str]:
    """A separator at the end of each line starts no column."""
    end = len(names)
    while end > 1 and not names[end - 1] and not any(row[end - 1] for row in body if len(row) >= end):
        end -= 1
    return names[:end]
