"""Split files and edge lists, which are read on their own terms, with or without a header."""

import re
from collections.abc import Collection
from pathlib import Path

import polars as pl

from leakcheck.data.formats.delimited import DelimitedSource
from leakcheck.data.formats.files import open_file, reading_errors
from leakcheck.data.formats.layout import SEPARATORS
from leakcheck.data.formats.source import column_names
from leakcheck.settings import Reading

HEADER_WORD = re.compile(r"split|set|subset|partition|k?fold|is_\w+|ids?|index|idx|row|source|src|from")


def read_side_table(path: Path, data_columns: Collection[str], separators: str = SEPARATORS) -> pl.DataFrame:
    """The first line is a header if it holds a usual heading, or the name of one of the data's columns."""
    if path.is_file() and path.stat().st_size < 3 and not path.read_bytes().strip():
        return pl.DataFrame(schema={"column_1": pl.String})
    source = open_file(path, Reading(no_header=True), separators)
    with reading_errors(str(path)):
        table = source.whole()
    if not isinstance(source, DelimitedSource):
        return table
    first = [(cell or "").strip() for cell in table.row(0)]
    known = {name.casefold() for name in data_columns if not name.isdigit()}
    if any(HEADER_WORD.fullmatch(cell.casefold()) or cell.casefold() in known for cell in first):
        return table.slice(1).rename(dict(zip(table.columns, column_names(first), strict=True)))
    return table
