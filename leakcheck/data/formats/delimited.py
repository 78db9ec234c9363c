"""CSV, TSV and their kin."""

import codecs
import csv
import math
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
from charset_normalizer import from_bytes

from leakcheck.arrays import Ints
from leakcheck.data.formats.layout import SEPARATORS, find_layout, sniff_separator
from leakcheck.data.formats.source import HEAD_ROWS, LINE, Source
from leakcheck.data.values import EXACT_INTEGERS
from leakcheck.errors import InputError
from leakcheck.settings import Reading
from leakcheck.wording import counted

HEAD_BYTES = 2**16
LONGEST_CELL = 2**28
SLOW_BATCH_CELLS = 2**20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference
NAMED_SEPARATORS = {"\\t": "\t", "tab": "\t", "space": " "}
NO_SEPARATOR = "\x1f"  # each line is one value


class DelimitedSource(Source):
    def __init__(self, path: Path, reading: Reading, separators: str = SEPARATORS) -> None:
        self.name, self.paths = str(path), [path]
        self.estimated_bytes = 2 * path.stat().st_size
        self._encoding = _encoding(path, reading.encoding)
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
        with path.open(encoding=self._encoding, errors="replace", newline="") as file:
            text = "".join(file.readlines(HEAD_BYTES) + list(islice(file, 5)))
        if "\0" in text:
            raise InputError(f"{path} is not a text table. Supported: CSV, TSV, JSON Lines, Parquet and Arrow.")
        separator = _given_separator(reading.separator) or sniff_separator(text, separators) or _usual_separator(path)
        self._layout = find_layout(text, self.name, separator, not reading.no_header)
        self._is_plain = self._encoding == "utf-8-sig" and "\n" in text and not self._layout.is_padded
        self._schema = dict.fromkeys(self._layout.columns, pl.String())
        self.head = next(self._careful_batches(HEAD_ROWS), pl.DataFrame(schema=self._schema)).drop(LINE, strict=False)
        titles = self._layout.title_lines
        self.assumptions = [f"{path}: skipped {counted(titles, 'line')} above the table."] if titles else []

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        """Polars reads what it can. The `csv` module is slower, but reads more, and can name a damaged line."""
        done = 0
        attempts = [numbers, ()] if numbers else [()]
        for parsed in attempts if self._is_plain else []:
            try:
                for batch in _after(self._fast_batches(rows, parsed), done):
                    done += batch.height
                    yield batch
                return
            except (pl.exceptions.PolarsError, OverflowError):
                continue
        yield from _after(self._careful_batches(rows), done)

    def _fast_batches(self, rows: int, numbers: Collection[str]) -> Iterator[pl.DataFrame]:
        line = self._layout.skipped_lines + 1
        scan = pl.scan_csv(
            self.paths[0].absolute(),
            glob=False,
            has_header=False,
            separator=self._layout.separator,
            skip_lines=self._layout.skipped_lines,
            schema=self._schema | dict.fromkeys(numbers, pl.Float64()),
        )
        for batch in scan.collect_batches(chunk_size=rows):
            if numbers and batch.select(pl.any_horizontal(pl.col(pl.Float64).abs().max() >= EXACT_INTEGERS)).item():
                raise OverflowError("a long integer may have lost digits")
            spans = _lines_spanned(batch)
            starts = np.cumsum(spans, dtype=np.uint32) - spans + line
            line += int(spans.sum())
            yield _without_empty_rows(batch.hstack([pl.Series(LINE, starts)]))

    def _careful_batches(self, rows: int) -> Iterator[pl.DataFrame]:
        records = self._records()
        while batch := list(islice(records, min(rows, SLOW_BATCH_CELLS // len(self._schema) + 1))):
            lines, cells = zip(*batch, strict=True)
            columns = [
                pl.Series(name, values, pl.String)
                for name, values in zip(self._schema, zip(*cells, strict=True), strict=True)
            ]
            yield pl.DataFrame([*columns, pl.Series(LINE, lines, pl.UInt32)])

    def _records(self) -> Iterator[tuple[int, list[str | None]]]:
        width, skipped, separator = len(self._schema), self._layout.skipped_lines, self._layout.separator
        line = skipped + 1
        with self.paths[0].open(encoding=self._encoding, newline="") as file:
            reader = csv.reader(
                islice(file, skipped, None),
                delimiter=separator,
                quoting=csv.QUOTE_NONE if separator == NO_SEPARATOR else csv.QUOTE_MINIMAL,
                skipinitialspace=self._layout.is_padded,
                strict=True,
            )
            try:
                for cells in reader:
                    if "".join(cells[width:]).strip():
                        raise csv.Error(f"{len(cells)} fields where the table has {width}")
                    if "".join(cells).strip():
                        yield line, [*(cell or None for cell in cells[:width]), *[None] * (width - len(cells))]
                    line = skipped + reader.line_num + 1
            except csv.Error as error:
                cause = "a quote is never closed" if "end of data" in str(error) else error
                raise InputError(
                    f"{self.name}:{line} is damaged: {cause}. Mend the line, or give --separator."
                ) from None
            except UnicodeError:
                encoding = self._encoding.removesuffix("-sig")
                raise InputError(
                    f"{self.name} is not {encoding} throughout. Give --encoding, such as cp1252."
                ) from None


def _encoding(path: Path, given: str | None) -> str:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    whole_lines = head if len(head) < HEAD_BYTES else head.rpartition(b"\n")[0]
    fitting = [match.encoding for match in from_bytes(whole_lines, cp_isolation=ENCODINGS, threshold=math.inf)]
    try:
        codec = codecs.lookup(given or min(fitting, key=ENCODINGS.index, default="utf_8")).name
    except LookupError:
        raise InputError(f"no encoding {given!r}. Try utf-8, utf-16 or cp1252.") from None
    return "utf-8-sig" if codec == "utf-8" else codec


def _given_separator(given: str | None) -> str | None:
    separator = NAMED_SEPARATORS.get(given or "", given)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise InputError(f"--separator takes one character, or 'tab', not {given!r}")
    return separator


def _usual_separator(path: Path) -> str:
    return {".csv": ",", ".tsv": "\t", ".tab": "\t"}.get(path.suffix.lower(), NO_SEPARATOR)


def _after(batches: Iterator[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    for batch in batches:
        if rows < batch.height:
            yield batch.slice(rows)
        rows = max(rows - batch.height, 0)


def _lines_spanned(batch: pl.DataFrame) -> Ints:
    spans = np.ones(batch.height, np.uint32)
    for column in batch:
        if column.dtype == pl.String and column.str.contains("\n", literal=True).any():
            spans += column.str.count_matches("\n", literal=True).fill_null(0).to_numpy()
    return spans


def _without_empty_rows(batch: pl.DataFrame) -> pl.DataFrame:
    empty = batch
    for name in sorted(batch.columns[:-1], key=lambda name: batch[name].dtype == pl.String):  # numbers tell soonest
        column = empty[name]
        empty = empty.filter(
            column.str.strip_chars().fill_null("") == "" if column.dtype == pl.String else column.is_null()
        )
        if empty.is_empty():
            return batch
    return batch.filter(~pl.col(LINE).is_in(empty[LINE].implode()))
