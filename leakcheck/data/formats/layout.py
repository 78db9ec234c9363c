"""Where the table sits in a delimited file, and what its columns are called."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from statistics import median

from leakcheck.data.formats.source import column_names
from leakcheck.errors import InputError

SEPARATORS = ",;\t|"
SNIFFED_LINES, SNIFFED_CHARACTERS = 30, 20_000
COMMENT_MARKS = ("# ", "% ")
QUOTED = re.compile(r'"(?:[^"]|"")*"')


@dataclass(frozen=True)
class Layout:
    separator: str
    columns: list[str]
    skipped_lines: int  # before the first data row, the header included
    title_lines: int
    is_padded: bool  # a space follows each separator


def sniff_separator(text: str, candidates: str = SEPARATORS) -> str | None:
    """The separator, or None where the lines have none in common."""
    start = QUOTED.sub("q", text).splitlines()[:SNIFFED_LINES]
    lines = [line for line in start if line.strip() and not line.startswith(COMMENT_MARKS)]
    counts = [sum(map(line.count, candidates)) for line in lines]
    usual = median(counts or [0])
    # The sniffer wants even lines, and is slow on long ones: titles go, and only separators stay.
    table = [
        re.sub(f"[^{candidates}]+", "x", line) for line, count in zip(lines, counts, strict=True) if 2 * count > usual
    ]
    while len(table) > 3 and sum(map(len, table)) > SNIFFED_CHARACTERS:
        table.pop()
    try:
        return csv.Sniffer().sniff("\n".join(table), candidates).delimiter if usual else None
    except csv.Error:
        return None


def find_layout(text: str, name: str, separator: str, has_header: bool) -> Layout:
    """Read the layout off the start of a file."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    records, end = [], 0
    for cells in reader:
        if any(cell.strip() for cell in cells):
            records.append((end, reader.line_num, cells))
        end = reader.line_num
    if not records:
        raise InputError(f"{name} is empty")
    widths = Counter(len(cells) for _, _, cells in records)
    width = max(widths, key=lambda each: (widths[each], each))
    first = next((index for index, (_, _, cells) in enumerate(records) if not _is_title(cells, width, has_header)), 0)
    start, end, cells = records[first]
    body = [cells for _, _, cells in records[first + has_header :]]
    names = _header(cells, body, width, name) if has_header else [""] * width
    is_padded = f'{separator} "' in text or (separator == " " and "  " in text)
    return Layout(separator, column_names(names), end if has_header else start, first, is_padded)


def _is_title(cells: list[str], width: int, has_header: bool) -> bool:
    if not has_header:
        return len(cells) == 1 < width or cells[0].startswith(COMMENT_MARKS)
    filled = sum(bool(cell.strip()) for cell in cells)
    return (cells[0].startswith(COMMENT_MARKS) and len(cells) != width) or (
        width > 1 and (2 * filled < width or (filled == 1 and bool(cells[0].strip())))
    )


def _header(cells: list[str], body: list[list[str]], width: int, name: str) -> list[str]:
    is_numbers = all(re.fullmatch(r"[-+]?[\d.]+", cell.strip()) for cell in cells)
    if is_numbers and cells != [str(position) for position in range(len(cells))]:
        raise InputError(f"{name} starts with numbers, not with column names. Add --no-header if it has no header.")
    if len(cells) == width - 1 and any(row[-1].strip() for row in body if len(row) == width):
        return ["row_names", *cells]  # R leaves the first column without a name
    return cells + [""] * (width - len(cells))
