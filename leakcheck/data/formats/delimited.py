"""CSV, TSV and their kin."""

import codecs
import csv
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import chardet
import polars as pl

from leakcheck.data.formats.layout import SEPARATORS, find_layout, sniff_separator
from leakcheck.data.formats.source import HEAD_ROWS, LINE, Source
from leakcheck.data.values import EXACT_INTEGERS
from leakcheck.errors import InputError
from leakcheck.settings import Reading
from leakcheck.wording import counted

HEAD_BYTES = 2**16
LONGEST_CELL = 2**28
SLOW_BATCH_CELLS = 2**20
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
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
            broken = [
                each.name for each in batch if each.dtype == pl.String and each.str.contains("\n", literal=True).any()
            ]
            spans = pl.sum_horizontal(
                pl.repeat(1, pl.len(), dtype=pl.UInt32),
                *(pl.col(name).str.count_matches("\n", literal=True) for name in broken),
            )
            numbered = batch.with_columns((spans.cum_sum() - spans + line).cast(pl.UInt32).alias(LINE))
            line += batch.select(spans.sum()).item()
            yield _without_empty_rows(numbered)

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
        name = (
            given
            or chardet.detect(file.read(HEAD_BYTES), include_encodings=("ascii", *ENCODINGS))["encoding"]
            or "utf-8"
        )
    try:
        codec = codecs.lookup(name).name
    except LookupError:
        raise InputError(f"no encoding {name!r}. Try utf-8, utf-16 or cp1252.") from None
    return "utf-8-sig" if codec in ("ascii", "utf-8") else codec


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


def _without_empty_rows(batch: pl.DataFrame) -> pl.DataFrame:
    cells = batch.drop(LINE)
    if any(each.dtype != pl.String and not each.null_count() for each in cells):
        return batch
    blanks = (
        pl.col(each.name).str.strip_chars().fill_null("") == ""
        if each.dtype == pl.String
        else pl.col(each.name).is_null()
        for each in cells
    )
    return batch.filter(~pl.all_horizontal(blanks))
