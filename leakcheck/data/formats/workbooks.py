"""One sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, Any

import polars as pl

from leakcheck.data.formats.dialect import LAYOUT_RECORDS
from leakcheck.data.formats.layout import Record, find_layout
from leakcheck.data.formats.limits import MOST_SHEET_CELLS, require_modest_expansion
from leakcheck.data.formats.source import HEAD_ROWS, LINE, Source, column_names
from leakcheck.data.formats.stored import Stored
from leakcheck.data.formats.trimming import without_empty_rows, without_footer
from leakcheck.data.numerals import COMMA, COMMA_IN_NUMBER, NAMED_MARKS, POINT, can_be_read_two_ways, marks_shown
from leakcheck.errors import InputError, unknown
from leakcheck.settings import Reading
from leakcheck.wording import listed

LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')


class SheetSource(Source):
    """Cells are given as text, as in a CSV file, because a column of a sheet has no type."""

    def __init__(self, stored: Stored, reading: Reading) -> None:
        import fastexcel

        self.name, self.paths = stored.name, [stored.path]
        self.decimal_mark, self.is_decimal_mark_given = NAMED_MARKS[reading.decimal or "point"], bool(reading.decimal)
        file = stored.seekable()
        _require_modest_size(self.name, file)
        try:
            book = fastexcel.read_excel(file if isinstance(file, Path) else file.read())
            cells = self._cells(book, self._chosen_sheet(book, reading.sheet))
        except fastexcel.FastExcelError as error:
            raise InputError(
                f"cannot read {self.name}: it is damaged, has a password, or is no {stored.suffix} workbook. "
                "Save it again, as .xlsx or CSV."
            ) from error
        first = cells.head(LAYOUT_RECORDS).iter_rows()
        records = [Record(line - 1, line, [(cell or "").strip() for cell in row]) for *row, line in first]
        layout = find_layout(records, self.name, not reading.no_header)
        self.assume(*layout.remarks)
        body = cells.filter(pl.col(LINE) > layout.skipped_lines)
        body.columns = [*column_names([*layout.columns, *[""] * (layout.width - len(layout.columns))]), LINE]
        unused = [name for name in body.columns[len(layout.columns) : -1] if body[name].null_count() == body.height]
        self._rows = pl.concat(without_footer([body.drop(unused)], self.assume_footer))
        self.head = self._rows.head(HEAD_ROWS).drop(LINE)
        self.estimated_bytes = self._rows.height * self.row_bytes

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        return self._rows.iter_slices(rows)

    def _chosen_sheet(self, book: Any, wanted: str | None) -> str:
        names: list[str] = book.sheet_names
        if wanted is not None:
            if not (alike := [name for name in names if name.casefold() == str(wanted).casefold()]):
                raise unknown("sheet", str(wanted), names, self.name)
            return alike[0]
        if len(names) == 1:
            return names[0]
        sheets = (book.load_sheet(name, header_row=None, n_rows=1, dtypes="string") for name in names)
        widths = {sheet.name: sheet.width for sheet in sheets if sheet.width and sheet.visible == "visible"}
        tables = [name for name, width in widths.items() if width > 1] or list(widths) or names[:1]
        if len(tables) > 1:
            raise InputError(f"{self.name} has data in the sheets {listed(tables, 12)}. Choose one with --sheet.")
        self.assume(f"read the sheet {tables[0]!r}, as the others are hidden or hold no table; --sheet changes that.")
        return tables[0]

    def _cells(self, book: Any, sheet: str) -> pl.DataFrame:
        """The rows and columns that hold anything, each row with its number."""
        text, numbers = _loaded(book, sheet, "string"), _loaded(book, sheet, "float")
        columns = [_in_full(each, numbers[each.name]) for each in text if each.null_count() < text.height]
        if not columns:
            return pl.DataFrame()
        if self._has_commas(columns):
            truths = _loaded(book, sheet, "boolean")  # a cell of text has none, even if it spells a number
            columns = [self._unmistakable(each, truths[each.name].is_not_null()) for each in columns]
        lines = pl.int_range(1, text.height + 1, dtype=pl.UInt32, eager=True).alias(LINE)
        return without_empty_rows(pl.DataFrame([*columns, lines]))

    def _has_commas(self, columns: list[pl.Series]) -> bool:
        if self.is_decimal_mark_given:
            return self.decimal_mark == COMMA
        return any(each.str.contains(COMMA_IN_NUMBER).any() for each in columns)

    def _unmistakable(self, cells: pl.Series, is_number: pl.Series) -> pl.Series:
        """Spells the numbers so that neither they nor the text beside them are misread for the other's sake."""
        if self.is_decimal_mark_given:  # 1.9310 can be read only one way
            return cells.str.replace(r"^-?\d+\.\d{3}$", "${0}0").zip_with(is_number, cells)
        texts = cells.filter(~is_number).str.strip_chars()
        if (shown := marks_shown(texts)) == {COMMA}:
            return cells.str.replace(POINT, COMMA, literal=True).zip_with(is_number, cells)
        if not shown and len(can_be_read_two_ways(texts, COMMA)) and marks_shown(cells):
            self.assume("in text, a comma before three digits is read as a thousands mark; --decimal changes that.")
        return cells


def _loaded(book: Any, sheet: str, dtype: str) -> pl.DataFrame:
    return pl.DataFrame(book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype))


def _in_full(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, the library rounds a number, and gives a date a time of day."""
    is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    exact = numbers.cast(pl.String).zip_with(is_rounded, text).alias(text.name)
    return exact.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")


def _require_modest_size(name: str, file: Path | IO[bytes]) -> None:
    """A sheet is held whole, with every empty cell up to its last."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            parts = archive.infolist()
            require_modest_expansion(
                name, sum(each.compress_size for each in parts), sum(each.file_size for each in parts)
            )
            for part in (each for each in parts if "worksheets/" in each.filename):
                with archive.open(part) as sheet:
                    last = LAST_CELL.search(sheet.read(2**12))
                if last and _column_number(last[1]) * int(last[2]) > MOST_SHEET_CELLS:
                    raise InputError(
                        f"{name} has a sheet that reaches to {(last[1] + last[2]).decode()}, past the limit of "
                        f"{MOST_SHEET_CELLS:,} cells. Delete the unused rows and columns, or save it as CSV."
                    )
    if not isinstance(file, Path):
        file.seek(0)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
