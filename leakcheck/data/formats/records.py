"""Parses a block of delimited text, which starts at the start of a row.

Polars is fast, but trusts every quote. So it gets only blocks whose quotes are shown to be regular, and must return
just the rows that were counted. The `csv` module reads the rest, and can name a damaged line.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from leakcheck.arrays import Ints, Mask, mask_of
from leakcheck.data.formats.dialect import Dialect
from leakcheck.data.formats.quotes import RowReader
from leakcheck.data.formats.source import LINE
from leakcheck.data.formats.text import TextFile, counts_before, positions
from leakcheck.data.formats.trimming import MOST_FOOTER_ROWS
from leakcheck.data.values import MISSING, may_have_lost_digits
from leakcheck.errors import InputError

QUOTE, NEWLINE, RETURN = b'"\n\r'
LONE_RETURN = re.compile(rb"\r(?!\n)")
# Polars would take a block that starts like this for a compressed file, or drop its first character.
MISLEADING_STARTS = (b"x^", b"x\x01", b"\x1f", b"\xef\xbb\xbf")
SLOW_BATCH_CELLS = 2**18


@dataclass
class Irregularities:
    short_rows: int = 0
    last_short_lines: deque[int] = field(default_factory=lambda: deque(maxlen=MOST_FOOTER_ROWS + 1))
    unended_line: int = 0  # the last line, if no line end follows it


class Stretch(NamedTuple):
    """The bytes that were parsed as one block, counted from the first block's start. They begin with a row."""

    start: int
    end: int
    line: int
    is_last: bool


class RecordParser:
    """One pass over a file. Each block's unfinished last row is kept for the next."""

    def __init__(self, file: TextFile, dialect: Dialect, columns: list[str], width: int, line: int) -> None:
        self._file, self._dialect, self._columns, self._width = file, dialect, columns, width
        self._line = line  # on which the unread text starts
        self.unread = b""
        self.stretches: list[Stretch] = []
        self.seen = Irregularities()
        self.rows = RowReader(dialect, width)

    def parse(self, block: bytes, is_last: bool, numbers: Collection[str]) -> Iterator[pl.DataFrame]:
        given = self.stretches[-1].end if self.stretches else 0
        self.stretches.append(Stretch(given - len(self.unread), given + len(block), self._line, is_last))
        block, self.unread = self.unread + block, b""
        regular = self._regular(block, is_last, numbers)
        yield from self._careful(block, is_last) if regular is None else [regular]
        if is_last and not block.endswith((b"\n", b"\r")):
            self.seen.unended_line = self._line - 1

    def _regular(self, block: bytes, is_last: bool, numbers: Collection[str]) -> pl.DataFrame | None:
        if (
            self._dialect.is_padded
            or block.startswith(MISLEADING_STARTS)
            or (RETURN in block and LONE_RETURN.search(block))
        ):
            return None
        codes = np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8)
        quotes = positions(codes, QUOTE) if QUOTE in block else np.empty(0, np.int64)
        if len(quotes) and not (self._dialect.has_quotes and self._are_regular(codes, quotes)):
            return None
        newlines = positions(codes, NEWLINE)
        last_lines = np.flatnonzero(_is_unquoted(newlines, quotes))
        if not len(last_lines) or (is_last and len(quotes) % 2):
            return None
        first_lines, ends = np.append(0, last_lines[:-1] + 1), newlines[last_lines] + 1
        starts = np.append(0, ends[:-1])
        spanning = (block[starts[row] : ends[row]] for row in np.flatnonzero(last_lines > first_lines))
        if any(self.rows.are_rows(each.decode(errors="replace").rstrip("\n").split("\n")) for each in spanning):
            return None
        frame = self._read(block[: ends[-1]], numbers)
        if frame is None or frame.height != len(ends):
            return None
        lines = (first_lines + self._line).astype(np.uint32)
        if frame[self._columns[-1]].has_nulls():
            self._note_short_rows(codes, quotes, ends, lines)
        self._line += int(last_lines[-1]) + 1
        self.unread = block[ends[-1] :]
        return frame.hstack([pl.Series(LINE, lines)])

    def _are_regular(self, codes: NDArray[np.uint8], quotes: Ints) -> bool:
        """Whether each quote opens a field, closes one, or is doubled. The block's last byte is a line end."""
        borders = mask_of(np.array([ord(self._dialect.separator), QUOTE, NEWLINE, RETURN]), 256)
        return bool(borders[codes[quotes[::2] - 1]].all() and borders[codes[quotes[1::2] + 1]].all())

    def _read(self, block: bytes, numbers: Collection[str]) -> pl.DataFrame | None:
        spare = [f"{LINE}{position}" for position in range(len(self._columns), self._width)]
        text: dict[str, pl.DataType] = dict.fromkeys([*self._columns, *spare], pl.String())
        typed = text | dict.fromkeys(numbers, pl.Float64())
        attempts = [(typed, None), (typed, MISSING)] if numbers else []
        for schema, missing in [*attempts, (text, None)]:
            with suppress(pl.exceptions.PolarsError):
                frame = pl.read_csv(
                    block, has_header=False, separator=self._dialect.separator, schema=schema, null_values=missing
                )
                if schema is text or not any(may_have_lost_digits(each) for each in frame if each.dtype.is_float()):
                    is_spare_empty = all(frame.drop_in_place(name).null_count() == frame.height for name in spare)
                    return frame if is_spare_empty else None
        return None

    def _note_short_rows(self, codes: NDArray[np.uint8], quotes: Ints, ends: Ints, lines: Ints) -> None:
        separators = positions(codes, ord(self._dialect.separator))
        fields = counts_before(separators[_is_unquoted(separators, quotes)], ends) + 1
        for row in np.flatnonzero(fields < len(self._columns)):
            if codes[ends[row - 1] if row else 0 : ends[row]].tobytes().strip():
                self._note_short_row(int(lines[row]))

    def _note_short_row(self, line: int) -> None:
        self.seen.short_rows += 1
        self.seen.last_short_lines.append(line)

    def _careful(self, block: bytes, is_last: bool) -> Iterator[pl.DataFrame]:
        records = self._records(io.StringIO(self._file.decoded(block, self._line), newline="").readlines(), is_last)
        while batch := list(islice(records, SLOW_BATCH_CELLS // self._width + 1)):
            lines, rows = zip(*batch, strict=True)
            columns = zip(self._columns, zip(*rows, strict=True), strict=True)
            yield pl.DataFrame(
                [*(pl.Series(name, cells, pl.String) for name, cells in columns), pl.Series(LINE, lines, pl.UInt32)]
            )

    def _records(self, lines: list[str], is_last: bool) -> Iterator[tuple[int, list[str | None]]]:
        done = 0
        while done < len(lines):
            try:
                record = self.rows.row(lines, done, is_last)
            except csv.Error as error:
                raise self._damaged(f"{error}. Mend the line") from None
            if record is None:
                self.unread = "".join(lines[done:]).encode()
                return
            cells, length = record
            if "".join(cells).strip():
                yield self._line, self._fitted(cells)
            done, self._line = done + length, self._line + length

    def _fitted(self, cells: list[str]) -> list[str | None]:
        width = len(self._columns)
        if len(cells) > width and "".join(cells[width:]).strip():
            raise self._damaged(f"{len(cells)} fields where the table has {width}. Mend the line, or give --separator")
        if len(cells) < width:
            self._note_short_row(self._line)
        return [cell or None for cell in cells[:width]] + [None] * (width - len(cells))

    def _damaged(self, cause: str) -> InputError:
        return InputError(f"{self._file.name}:{self._line} is damaged: {cause}.")


def _is_unquoted(places: Ints, quotes: Ints) -> Mask:
    return np.asarray(np.searchsorted(quotes, places) % 2 == 0)
