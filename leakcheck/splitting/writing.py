"""Writes labelled rows, a batch at a time, in the format that the file's name calls for."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from leakcheck.data.formats.json_lines import JsonLinesSource
from leakcheck.errors import InputError
from leakcheck.files import atomically
from leakcheck.splitting.labelled import LabelledRows
from leakcheck.wording import listed

LABELS_AT_ONCE = 2**16
DECODER = json.JSONDecoder()
MEMBER_START, VALUE_START = re.compile(r'\s*[{,]\s*(?=")'), re.compile(r"\s*:\s*")


def _delimited(separator: str, rows: LabelledRows, path: Path) -> None:
    for name, dtype in rows.schema.items():
        if dtype.is_nested() or dtype in (pl.Binary, pl.Duration):
            raise InputError(f"a text table cannot hold column {name!r} ({dtype}) unchanged. Write a .parquet file.")
    with path.open("wb") as file:
        for number, batch in enumerate(rows.batches()):
            batch.write_csv(file, separator=separator, include_header=not number)


def _parquet(rows: LabelledRows, path: Path) -> None:
    _lazily(rows).sink_parquet(path)


def _arrow(rows: LabelledRows, path: Path) -> None:
    _lazily(rows).sink_ipc(path, compat_level=pl.CompatLevel.oldest())


def _lazily(rows: LabelledRows) -> pl.LazyFrame:
    return register_io_source(lambda *_: rows.batches(), schema=rows.schema)


def _json_lines(rows: LabelledRows, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{record}\n" for record in _records(rows))


def _json(rows: LabelledRows, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{',' if number else '['}\n{record}" for number, record in enumerate(_records(rows)))
        file.write("\n]\n")


def _records(rows: LabelledRows) -> Iterator[str]:
    """JSON Lines are copied as text: parsing would respell their numbers and fill in absent keys."""
    if binary := [name for name, dtype in rows.schema.items() if "Binary" in str(dtype)]:
        raise InputError(f"JSON cannot hold the bytes in column {binary[0]!r}. Write a .parquet file.")
    is_spelled_alike = all(name == common for spelling in rows.spellings for name, common in spelling.items())
    if is_spelled_alike and all(isinstance(source, JsonLinesSource) for source in rows.sources):
        return _copied_records(rows)
    return (record for batch in rows.batches() for record in batch.write_ndjson().split("\n")[:-1])


def _copied_records(rows: LabelledRows) -> Iterator[str]:
    members = {label: json.dumps({rows.column: label})[1:] for label in rows.names}
    labels = (
        label for start in range(0, len(rows), LABELS_AT_ONCE) for label in rows.labels(start, start + LABELS_AT_ONCE)
    )
    for line in _lines(source.paths[0] for source in rows.sources):
        label = next(labels, None)
        rows.require_unchanged(label is not None)
        kept = ", ".join(_members(line, rows)) if rows.left_out else line.strip()[1:-1].strip()
        yield "{" + kept + (", " if kept else "") + members[label]
    rows.require_unchanged(next(labels, None) is None)


def _lines(paths: Iterable[Path]) -> Iterator[str]:
    for path in paths:
        with path.open(encoding="utf-8-sig", newline="\n") as file:
            yield from (line for line in file if not line.isspace())


def _members(line: str, rows: LabelledRows) -> Iterator[str]:
    """The text of each member of an object that is not left out."""
    end = 0
    while start := MEMBER_START.match(line, end):
        name, end = DECODER.raw_decode(line, start.end())
        if value := VALUE_START.match(line, end):
            end = DECODER.raw_decode(line, value.end())[1]
        if name.strip() not in rows.left_out:
            yield line[start.end() : end]


WRITERS: dict[str, Callable[[LabelledRows, Path], None]] = {
    ".csv": partial(_delimited, ","),
    **dict.fromkeys((".tsv", ".tab"), partial(_delimited, "\t")),
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys((".arrow", ".feather", ".ipc"), _arrow),
    **dict.fromkeys((".jsonl", ".ndjson"), _json_lines),
    ".json": _json,
}


def require_writable(path: Path, force: bool) -> None:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"cannot tell which format {path} should have. End it in one of {listed(WRITERS, 12)}.")
    if path.exists() and not force:
        raise InputError(f"{path} exists. Choose another name, or give --force to overwrite it.")


def write(rows: LabelledRows, path: Path) -> None:
    with atomically(path) as scratch:
        WRITERS[path.suffix.lower()](rows, scratch)
