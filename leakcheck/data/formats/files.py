"""Opens a file with the reader that its name calls for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from leakcheck.data.formats.delimited import DelimitedSource
from leakcheck.data.formats.frames import FrameSource, from_numpy
from leakcheck.data.formats.json_lines import JsonLinesSource
from leakcheck.data.formats.layout import SEPARATORS
from leakcheck.data.formats.source import Source
from leakcheck.errors import InputError, unknown
from leakcheck.settings import Reading
from leakcheck.wording import shortened


def _parquet(path: Path) -> Source:
    return FrameSource(str(path), pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False), path)


def _arrow(path: Path) -> Source:
    is_file_format = _start(path, 6) == b"ARROW1"  # Hugging Face's .arrow files are streams
    frame = (
        pl.scan_ipc(path.absolute(), glob=False, hive_partitioning=False)
        if is_file_format
        else pl.read_ipc_stream(path)
    )
    return FrameSource(str(path), frame, path)


def _json(path: Path) -> Source:
    is_array = _start(path, 1024).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
    return (
        FrameSource(str(path), pl.read_json(path, infer_schema_length=None), path)
        if is_array
        else JsonLinesSource(path)
    )


def _npy(path: Path) -> Source:
    return FrameSource(str(path), from_numpy(np.load(path, allow_pickle=False)), path)


READERS: dict[str, Callable[[Path], Source]] = {
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys((".arrow", ".feather", ".ipc"), _arrow),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json),
    ".npy": _npy,
}
TABLE_SUFFIXES = {*READERS, ".csv", ".tsv", ".tab", ".txt", ".data"}


def open_file(path: Path, reading: Reading, separators: str = SEPARATORS) -> Source:
    require_file(path)
    with reading_errors(str(path)):
        reader = READERS.get(path.suffix.lower())
        return reader(path) if reader else DelimitedSource(path, reading, separators)


def require_file(path: Path) -> None:
    if not path.exists():
        neighbours = sorted(str(each) for each in path.parent.glob("*") if each.suffix in TABLE_SUFFIXES)
        raise unknown("file", str(path), neighbours)
    if not path.is_file():
        raise InputError(f"{path} is not a regular file. Data is read more than once, so save it to a file first.")


@contextmanager
def reading_errors(name: str) -> Iterator[None]:
    """Say which file a library could not read."""
    try:
        yield
    except InputError:
        raise
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError, EOFError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot read {name}: {shortened(cause, 200)}") from error


def _start(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)
