"""JSON Lines and JSON arrays."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial

import polars as pl

from leakcheck.data.formats.json_blocks import Block, brackets, line_blocks, parsed, record_blocks
from leakcheck.data.formats.json_documents import document_source
from leakcheck.data.formats.limits import LARGEST_DOCUMENT, MEGABYTE, require_few_columns
from leakcheck.data.formats.source import HEAD_ROWS, LINE, Source, column_names
from leakcheck.data.formats.stored import Stored
from leakcheck.data.formats.text import UTF_8, TextFile
from leakcheck.errors import InputError
from leakcheck.settings import Reading

OBJECT_START, OTHER_START = re.compile(rb"\s*{"), re.compile(rb"\n[^{\s]")


def open_json(stored: Stored, reading: Reading) -> Source:
    file = TextFile(stored, reading.encoding)
    start = next(file.pieces(MEGABYTE)).lstrip()
    if not start:
        raise InputError(f"{stored.name} is empty")
    if start.startswith(b"[") and (stored.suffix == ".json" or re.match(rb"\[\s*[\[{\]]", start)):
        return JsonSource(stored, file, partial(record_blocks, is_array=True))
    if stored.suffix == ".json" and _is_one_value(stored.name, start):
        if stored.size > LARGEST_DOCUMENT:
            raise InputError(
                f"{stored.name} is one JSON object of more than {LARGEST_DOCUMENT // MEGABYTE} MB, which is the limit. "
                "Save it as JSON Lines."
            )
        text = b"".join(file.pieces(MEGABYTE))
        if start.startswith(b"{") and _is_one_value(stored.name, text):
            return document_source(stored, parsed(file, text))
    first_line = start.partition(b"\n")[0].rstrip()
    if first_line == b"{" or b"\r" in first_line:
        return JsonSource(stored, file, partial(record_blocks, is_array=False))
    is_plain = not stored.is_packed and file.encoding == UTF_8 and start.startswith(b"{")
    return (JsonLinesSource if is_plain else JsonSource)(stored, file, line_blocks)


def _is_one_value(name: str, start: bytes) -> bool:
    return bool((brackets(name, start)[1][:-1] > 0).all())


class JsonSource(Source):
    """Read twice, because a key may first appear, or change its type, in the last record."""

    def __init__(self, stored: Stored, file: TextFile, blocks: Callable[[TextFile], Iterator[Block]]) -> None:
        self.name, self.paths, self.estimated_bytes = stored.name, [stored.path], stored.size
        self._file, self._blocks = file, blocks
        self._schema: dict[str, pl.DataType] = {}
        for block in blocks(file):
            for key, dtype in self._read(block, None).schema.items():
                self._schema[key] = _common_type(self._schema.get(key, dtype), dtype)
            require_few_columns(self.name, len(self._schema))
        if not self._schema:
            raise InputError(f"{self.name} has no data rows")
        self.head = next(self.batches(HEAD_ROWS)).drop(LINE)

    def batches(self, rows: int, numbers: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        for block in self._blocks(self._file):
            frame = self._read(block, self._schema)
            frame.columns = column_names(frame.columns)
            yield from frame.hstack([pl.Series(LINE, block.lines, pl.UInt32)]).iter_slices(rows)

    def _read(self, block: Block, schema: dict[str, pl.DataType] | None) -> pl.DataFrame:
        with suppress(pl.exceptions.PolarsError):
            if OBJECT_START.match(block.text) and not OTHER_START.search(block.text):
                frame = pl.read_ndjson(block.text, schema=schema, infer_schema_length=None)
                if frame.height == len(block.lines):
                    return frame
        return pl.read_ndjson(block.mended(self._file).text, schema=schema, infer_schema_length=None)


class JsonLinesSource(JsonSource):
    """A plain UTF-8 file with an object on each line, which can be copied as text."""


def _common_type(one: pl.DataType, other: pl.DataType) -> pl.DataType:
    if one == other:
        return one
    with suppress(pl.exceptions.PolarsError):
        if one.is_nested() == other.is_nested() or pl.Null in (one, other):
            empty = [pl.DataFrame(schema={"value": each}) for each in (one, other)]
            return pl.concat(empty, how="vertical_relaxed").dtypes[0]
    return pl.String()
