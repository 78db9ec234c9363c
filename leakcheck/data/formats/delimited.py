"""CSV, TSV and their kin."""

import csv
import re
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, pairwise

import polars as pl

from leakcheck.data.formats.dialect import find_dialect
from leakcheck.data.formats.layout import SEPARATORS, find_layout
from leakcheck.data.formats.limits import LONGEST_ROW, MEGABYTE, MOST_COLUMNS, require_few_columns, require_short_row
from leakcheck.data.formats.records import RecordParser, Stretch
from leakcheck.data.formats.source import HEAD_ROWS, LINE, Source
from leakcheck.data.formats.stored import Stored
from leakcheck.data.formats.text import HEAD_BYTES, UTF_8, TextFile
from leakcheck.data.formats.trimming import without_empty_rows, without_footer, without_headers
from leakcheck.data.numerals import COMMA, NAMED_MARKS, POINT
from leakcheck.errors import InputError
from leakcheck.execution.threads import ahead
from leakcheck.settings import Reading
from leakcheck.wording import counted

LARGEST_BLOCK = 16 * MEGABYTE
FEWEST_LINES = 20  # from which to judge the layout, unless they are very long
LINE_END = re.compile(rb"\r\n?|\n")
CONTROL_CODES = bytes([*range(9), *range(14, 27)])
BINARY_SHARE = 0.04  # of control codes, above which a file is not text
DECIMAL_MARKS = NAMED_MARKS | {",": POINT, ";": COMMA}  # by name, or by the separator that they go with


class DelimitedSource(Source):
    def __init__(self, stored: Stored, reading: Reading, separators: str = SEPARATORS) -> None:
        self.name, self.paths, self.estimated_bytes = stored.name, [stored.path], 2 * stored.size
        self._stored = stored
        self._file = TextFile(stored, reading.encoding)
        csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_ROW))
        start = self._start()
        self._line_bytes = len(start) // max(_count_lines(start), 1) + 1
        text = start.decode(errors="replace")
        self._dialect = find_dialect(text, reading.separator, separators, stored.suffix, not reading.no_header)
        if start.count(self._dialect.separator.encode()) > MOST_COLUMNS:
            require_few_columns(self.name, min(line.count(self._dialect.separator) for line in text.splitlines()))
        self._layout = find_layout(self._dialect.first_records(text), self.name, not reading.no_header)
        self.decimal_mark = DECIMAL_MARKS.get(reading.decimal or self._dialect.separator)
        self.is_decimal_mark_given = reading.decimal is not None
        self.assume(*self._layout.remarks)
        if self._file.encoding != UTF_8 and not reading.encoding:
            self.assume(f"read as {self._file.encoding} text; --encoding changes that.")
        self._all_rows: pl.DataFrame | None = None
        self.head = self._first_rows().drop(LINE)

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        size = min(max(rows * self._line_bytes, HEAD_BYTES), LARGEST_BLOCK)
        for batch in self._rows(self._parser(), size, numbers) if self._all_rows is None else [self._all_rows]:
            yield from batch.iter_slices(rows)

    def pieces(self, size: int) -> Sequence[Source]:
        """Only a pass over the whole file shows where rows start, since a quoted cell may hold line ends."""
        if self._stored.is_packed or self._file.encoding != UTF_8:
            return [self]
        parser = self._parser()
        rows = self._rows(parser, min(max(size // 2, HEAD_BYTES), LARGEST_BLOCK), ())
        last_line = max((batch[LINE][-1] for batch in rows if batch.height), default=0)
        skipped_bytes = self._stored.size - parser.stretches[-1].end if parser.stretches else 0
        return [_Piece(self, stretch, skipped_bytes, last_line) for stretch in parser.stretches] or [self]

    def rows_in(self, stretch: Stretch, skipped_bytes: int, numbers: Collection[str]) -> Iterator[pl.DataFrame]:
        """The rows that a pass over the whole file found in this stretch, and any footer."""
        with self._stored.open() as file:
            file.seek(skipped_bytes + stretch.start)
            block = file.read(stretch.end - stretch.start)
        return map(self._trimmed, self._parser(stretch.line).parse(block, stretch.is_last, numbers))

    def _start(self) -> bytes:
        """Enough whole lines to show the layout."""
        start = b""
        with closing(self._file.pieces(HEAD_BYTES)) as pieces:
            piece = next(pieces)
        if len(piece) - len(piece.translate(None, CONTROL_CODES)) > max(BINARY_SHARE * len(piece), 2):
            raise InputError(
                f"{self.name} is not a text table. Give CSV, TSV, JSON, Excel, Parquet, Arrow or .npy, "
                "or --encoding if it is text, such as utf-16-le."
            )
        with closing(self._file.blocks(HEAD_BYTES)) as blocks:
            for block in blocks:
                start += block
                if _count_lines(start) >= FEWEST_LINES or len(start) > LARGEST_BLOCK // 4:
                    break
        return start

    def _first_rows(self) -> pl.DataFrame:
        """A small file is read once and for all."""
        batches = [pl.Schema(dict.fromkeys(self._layout.columns, pl.String()) | {LINE: pl.UInt32()}).to_frame()]
        size = min(max(HEAD_ROWS * self._line_bytes, HEAD_BYTES), LARGEST_BLOCK // 4)
        is_small = self.estimated_bytes <= 2 * size
        with closing(self._rows(self._parser(), size, ())) as rows:
            for batch in rows:
                batches.append(batch)
                if not is_small and (sum(map(len, batches)) >= HEAD_ROWS or len(batches) * size > LARGEST_BLOCK):
                    return pl.concat(batches).head(HEAD_ROWS)
        self._all_rows = pl.concat(batches, rechunk=True)
        return self._all_rows.head(HEAD_ROWS)

    def _parser(self, line: int | None = None) -> RecordParser:
        layout = self._layout
        return RecordParser(self._file, self._dialect, layout.columns, layout.width, line or layout.skipped_lines + 1)

    def _rows(self, parser: RecordParser, size: int, numbers: Collection[str]) -> Generator[pl.DataFrame, None, None]:
        yield from without_footer(self._parsed(parser, size, numbers), lambda lines: self._finish(parser, lines))

    def _parsed(self, parser: RecordParser, size: int, numbers: Collection[str]) -> Iterator[pl.DataFrame]:
        blocks = _after_lines(self._file.blocks(size), self._layout.skipped_lines)
        for block, following in pairwise(chain(ahead(blocks) if numbers else blocks, [b""])):
            yield from map(self._trimmed, parser.parse(block, not following, numbers))
            require_short_row(self.name, len(parser.unread))

    def _trimmed(self, batch: pl.DataFrame) -> pl.DataFrame:
        filled = without_empty_rows(batch)
        kept = without_headers(filled, self._layout.header)
        if kept.height < filled.height:
            self.assume("skipped the header where it is repeated among the rows.")
        return kept

    def _finish(self, parser: RecordParser, footer: list[int]) -> None:
        """Say what was odd about the file, now that all of it has been seen."""
        seen = parser.seen
        short = [line for line in seen.last_short_lines if line not in footer]
        short_rows = seen.short_rows - len(seen.last_short_lines) + len(short)
        if short_rows == 1 and short == [seen.unended_line]:
            raise InputError(
                f"{self.name}:{seen.unended_line} is cut off: the file ends before the row does. "
                "Save or copy the file again, or delete that line."
            )
        self.assume_footer(footer)
        if short_rows:
            self.assume(f"too few fields in {counted(short_rows, 'row')}; the rest are taken as blank.")
        if bare := parser.rows.bare_quotes:
            self.assume(f"quotes that enclose no field are taken as text, in {counted(bare, 'row')}.")


class _Piece(Source):
    def __init__(self, whole: DelimitedSource, stretch: Stretch, skipped_bytes: int, last_line: int) -> None:
        self._whole, self._stretch, self._skipped_bytes, self._last_line = whole, stretch, skipped_bytes, last_line
        self.name, self.head, self.assumptions = whole.name, whole.head, whole.assumptions
        self.estimated_bytes = 2 * (stretch.end - stretch.start)

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        for batch in self._whole.rows_in(self._stretch, self._skipped_bytes, numbers):
            yield from batch.filter(pl.col(LINE) <= self._last_line).iter_slices(rows)


def _count_lines(block: bytes) -> int:
    return block.count(b"\n") or block.count(b"\r")


def _after_lines(blocks: Iterator[bytes], lines: int) -> Iterator[bytes]:
    for block in blocks:
        ends = [match.end() for match in islice(LINE_END.finditer(block), lines)]
        rest = b"" if len(ends) < lines else block[ends[-1] :] if ends else block
        lines -= len(ends)
        if rest:
            yield rest
