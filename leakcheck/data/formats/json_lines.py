"""JSON Lines and JSON arrays."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

import polars as pl

from leakcheck.data.formats.json_blocks import Block, brackets, parsed, record_blocks
from leakcheck.data.formats.json_documents import document_source
from leakcheck.data.formats.limits import LARGEST_DOCUMENT, MEGABYTE, require_few_columns
from leakcheck.data.formats.source import HEAD_ROWS, LINE, Source, column_names
from leakcheck.data.formats.stored import Stored
from leakcheck.data.formats.text import UTF_8, TextFile
from leakcheck.errors import InputError
from leakcheck.settings import Reading


def open_json(stored: Stored, reading: Reading) -> Source:
    file = TextFile(stored, reading.encoding)
    start = next(file.pieces(MEGABYTE)).lstrip()
    if not start:
        raise InputError(f"{stored.name} is empty")
    if start.startswith(b"["):
        return JsonSource(stored, file, is_array=stored.suffix == ".json" or bool(re.match(rb"\[\s*[\[{\]]", start)))
    if stored.suffix == ".json" and _is_one_value(stored.name, start):
        if stored.size > LARGEST_DOCUMENT:
            raise InputError(
                f"{stored.name} is one JSON object of more than {LARGEST_DOCUMENT // MEGABYTE} MB, which is the limit. "
                "Save it as JSON Lines."
            )
        text = b"".join(file.pieces(MEGABYTE))
        if start.startswith(b"{") and _is_one_value(stored.name, text):
            return document_source(stored, parsed(file, text))
    is_plain = not stored.is_packed and file.encoding == UTF_8 and start.partition(b"\n")[0].rstrip().endswith(b"}")
    return (JsonLinesSource if is_plain else JsonSource)(stored, file, is_array=False)


def _is_one_value(name: str, start: bytes) -> bool:
    return bool((brackets(name, start)[1][:-1] > 0).all())


class JsonSource(Source):
    """Read twice, because a key may first appear, or change its type, in the last record."""

    def __init__(self, stored: Stored, file: TextFile, is_array: bool) -> None:
        self.name, self.paths, self.estimated_bytes = stored.name, [stored.path], stored.size
        self._file, self._is_array = file, is_array
        self._schema: dict[str, pl.DataType] = {}
        for block in record_blocks(file, is_array):
            for key, dtype in self._read(block, None).schema.items():
                self._schema[key] = _common_type(self._schema.get(key, dtype), dtype)
            require_few_columns(self.name, len(self._schema))
        if not self._schema:
            raise InputError(f"{self.name} has no data rows")
        self.head = next(self.batches(HEAD_ROWS)).drop(LINE)

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        for block in record_blocks(self._file, self._is_array):
            frame = self._read(block, self._schema)
            frame.columns = column_names(frame.columns)
            yield from frame.hstack([pl.Series(LINE, block.lines, pl.UInt32)]).iter_slices(rows)

    def _read(self, block: Block, schema: dict[str, pl.DataType] | None) -> pl.DataFrame:
        with suppress(pl.exceptions.PolarsError):
            if block.records[0].startswith(b"{"):
                return _parse(block, schema)
        return _parse(block.mended(self._file), schema)


class JsonLinesSource(JsonSource):
    """A plain UTF-8 file with an object on each line, which can be copied as text."""


def _parse(block: Block, schema: dict[str, pl.DataType] | None) -> pl.DataFrame:
    lines = b"\0".join(block.records).replace(b"\n", b" ").replace(b"\0", b"\n")
    return pl.read_ndjson(lines, schema=schema, infer_schema_length=None)


def _common_type(one: pl.DataType, other: pl.DataType) -> pl.DataType:
    if one == other:
        return one
    with suppress(pl.exceptions.PolarsError):
        if one.is_nested() == other.is_nested() or pl.Null in (one, other):
            empty = [pl.DataFrame(schema={"value": each}) for each in (one, other)]
            return pl.concat(empty, how="vertical_relaxed").dtypes[0]
    return pl.String()
