"""Reads delimited lines a row at a time, and tells quotes that enclose a field from those that are just text."""

import csv
import re
from contextlib import suppress

from leakcheck.data.formats.dialect import Dialect
from leakcheck.data.formats.layout import is_numeral
from leakcheck.data.formats.limits import LONGEST_ROW


class RowReader:
    def __init__(self, dialect: Dialect, width: int) -> None:
        self._dialect, self._width = dialect, width
        self.bare_quotes = 0  # rows in which a quote was taken as text

    def row(self, lines: list[str], start: int, is_last: bool) -> tuple[list[str], int] | None:
        """The cells of the row that starts here and its number of lines, or None if it goes on in the next block."""
        if '"' not in lines[start] and not self._dialect.is_padded:
            return self._split(lines[start]), 1
        reader = self._dialect.reader(map(lines.__getitem__, range(start, len(lines))), strict=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            if "end of data" in str(error) and not is_last and sum(map(len, lines[start:])) < LONGEST_ROW // 2:
                return None
            return self._with_odd_quotes(lines[start]), 1
        if reader.line_num > 1 and self.are_rows(lines[start : start + reader.line_num]):
            return self._with_odd_quotes(lines[start]), 1
        if len(cells) < self._width and self._dialect.separator == "\t" and self.are_rows([lines[start]]):
            return self._with_odd_quotes(lines[start]), 1
        return cells, reader.line_num

    def _with_odd_quotes(self, line: str) -> list[str]:
        """A row whose quotes are escaped by backslashes, followed by spaces, or just text."""
        separator = self._dialect.separator
        if separator == "\t" and len(self._split(line)) == self._width and '\\"' not in line:
            self.bare_quotes += 1
            return self._split(line)
        tight = re.sub(rf'" +(?={re.escape(separator)}|[\r\n]|$)', '"', line)
        with suppress(csv.Error):
            return list(next(self._dialect.reader([tight], strict=True, escapechar="\\" if '\\"' in line else None)))
        if len(self._split(line)) == self._width and line.count('"') % 2 == 0:
            self.bare_quotes += 1
            return self._split(line)
        raise csv.Error("a quote is not closed where its field ends")

    def are_rows(self, lines: list[str]) -> bool:
        """Whether lines that two quotes would join into one row are each a row, and the quotes strays."""
        separator = self._dialect.separator
        if self._width == 1 or any(line.count(separator) != self._width - 1 for line in lines if line.strip()):
            return False
        if separator == "\t":
            return True
        if sum(line.count('"') for line in lines) > 2:  # a writer that quotes as it should
            return False
        rows = [self._split(line.replace('"', "")) for line in lines if line.strip()]
        # Prose has a space after its commas, and seldom has numbers where the row has.
        shapes = ({(is_numeral(cell), cell[0] == " ") for cell in column if cell} for column in zip(*rows, strict=True))
        alike = [len(shape) < 2 for shape in shapes]
        return all(alike) or (len(rows) > 2 and f"{separator} " not in "".join(lines))

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self._dialect.separator)
