"""Opens a file with the reader that it calls for."""

import csv
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import polars as pl

from leakcheck.data.formats.arrays import ArrowStreamSource, NpySource
from leakcheck.data.formats.delimited import DelimitedSource
from leakcheck.data.formats.json_lines import open_json
from leakcheck.data.formats.layout import SEPARATORS
from leakcheck.data.formats.scanned import ScannedSource
from leakcheck.data.formats.source import Source
from leakcheck.data.formats.stored import Stored, public, unpacked_name
from leakcheck.data.formats.workbooks import SheetSource
from leakcheck.errors import InputError, unknown
from leakcheck.settings import Reading
from leakcheck.wording import is_url, listed, shortened

LIBRARY_ERRORS = (
    *(pl.exceptions.PolarsError, csv.Error, TokenError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(OSError, ValueError, TypeError, IndexError, EOFError, RuntimeError),
)
ZIP_MARK = b"PK\x03\x04"
NOT_DATA = ("readme", "license", "dataset_info", "dataset_dict", "state")


def _parquet(stored: Stored, reading: Reading) -> Source:
    return ScannedSource(stored, pl.scan_parquet)


def _arrow(stored: Stored, reading: Reading) -> Source:
    if stored.start(6) != b"ARROW1":
        return ArrowStreamSource(stored)
    return ScannedSource(stored, pl.scan_ipc)


WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
READERS: dict[str, Callable[[Stored, Reading], Source]] = {
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys((".arrow", ".feather", ".ipc"), _arrow),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), open_json),
    **dict.fromkeys(WORKBOOK_SUFFIXES, SheetSource),
    ".npy": lambda stored, reading: NpySource(stored),
}
TABLE_SUFFIXES = {*READERS, ".csv", ".tsv", ".tab", ".txt", ".data"}


def open_file(path: Path, reading: Reading, separators: str = SEPARATORS) -> Source:
    first, *others = tables = tables_in(path)
    if others:
        raise InputError(
            f"{path} holds several tables: {listed(each.name for each in tables)}. Unpack the one to read."
        )
    return open_stored(first, reading, separators)


def open_stored(stored: Stored, reading: Reading, separators: str = SEPARATORS) -> Source:
    with reading_errors(stored.name):
        if not stored.size:  # measuring also refuses what would expand too far
            raise InputError(f"{stored.name} is empty")
        if stored.suffix in (".tar", ".tgz"):
            raise InputError(f"{stored.name} is a tar archive. Unpack it, and give its folder.")
        reader = READERS.get(stored.suffix)
        return reader(stored, reading) if reader else DelimitedSource(stored, reading, separators)


def tables_in(path: Path) -> list[Stored]:
    """The file itself, or the tables in it if it is a zip archive."""
    if not is_url(path):
        require_file(path)
    with reading_errors(str(path)):
        if not _is_archive(path):
            return [Stored(path)]
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            files = [each for each in archive.infolist() if not each.is_dir() and not _is_hidden(Path(each.filename))]
    members = [each for each in files if is_table_name(Path(each.filename))] or (files if len(files) == 1 else [])
    if not members:
        raise InputError(f"{path} is a zip archive with no table in it. If it is a workbook, name it .xlsx.")
    return [Stored(path, member, is_alone=len(members) == 1) for member in members]


def _is_archive(path: Path) -> bool:
    if is_url(path):  # a look inside would cost a request for every shard
        return public(path).suffix.lower() == ".zip"
    with path.open("rb") as file:
        return path.suffix.lower() not in WORKBOOK_SUFFIXES and file.read(len(ZIP_MARK)) == ZIP_MARK


def holds_tables(archive: Path) -> bool:
    """Whether a zip file that was found in a folder is data. One that is damaged may be, so it is not passed over."""
    with reading_errors(str(archive)), archive.open("rb") as file, zipfile.ZipFile(file) as opened:
        return any(is_table_name(Path(name)) for name in opened.namelist())


def is_table_name(path: Path) -> bool:
    """Whether a file that was found in a folder or an archive, at this relative path, is to be read."""
    name = unpacked_name(path)
    return name.suffix.lower() in TABLE_SUFFIXES and name.stem.lower() not in NOT_DATA and not _is_hidden(path)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "_", "~$")) for part in path.parts)  # ~$ marks a workbook that is open


def require_file(path: Path) -> None:
    if not path.exists():
        neighbours = sorted(str(each) for each in path.parent.glob("*") if is_table_name(Path(each.name)))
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
    except pl.exceptions.PanicException as error:  # Polars has printed it, and its words would help no user
        raise InputError(f"cannot read {name}: it seems to be damaged. Save or copy the file again.") from error
    except LIBRARY_ERRORS as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot read {name}: {shortened(cause, 200)}") from error
