"""Read-only access to a tracker's SQLite file."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from leakcheck.errors import InputError
from leakcheck.logs.ledger import Ledger
from leakcheck.logs.readers.reader import start_of

MAGIC = b"SQLite format 3\0"
HEADER = struct.Struct(">16xHB9xI")  # the page size, the write version and the number of pages
WRITE_AHEAD = 2


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path, ledger: Ledger):
        self.connection, self.path, self.ledger = connection, path, ledger

    def columns(self, table: str) -> set[str]:
        return {name for (name,) in self.connection.execute("SELECT name FROM pragma_table_info(?)", (table,))}

    def rows(self, table: str, query: str) -> Iterator[Any]:
        """The rows up to the first damaged page. An older schema may lack the table."""
        try:
            rows = self.connection.execute(query) if self.columns(table) else ()
            # The missing end of the last page reads as NULLs.
            yield from (row for row in rows if row[0] is not None) if str(self.path) in self.ledger.damaged else rows
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
                raise
            self.ledger.cut_short(self.path)


@contextmanager
def opened(path: Path, ledger: Ledger) -> Iterator[Database]:
    header = start_of(path, HEADER.size).ljust(HEADER.size, b"\0")
    page_bytes, version, pages = HEADER.unpack(header)
    has_log = Path(f"{path}-wal").exists()
    if path.stat().st_size < page_bytes * pages and not has_log:
        ledger.cut_short(path)
    # Even a reader would create the side files of a write-ahead log that is not there.
    is_at_rest = version == WRITE_AHEAD and not has_log
    address = f"{path.absolute().as_uri()}?mode=ro&immutable={is_at_rest:d}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.execute("PRAGMA writable_schema = ON")  # opens a file that is shorter than its header says
            yield Database(connection, path, ledger)
    except (sqlite3.Error, TypeError, ValueError) as error:  # the last two from a value that is not whole
        raise InputError(f"cannot read {path}: {error}. Try again, or give a whole copy of it.") from error


def has_table(path: Path, table: str, column: str) -> bool:
    if start_of(path, len(MAGIC)) != MAGIC:
        return False
    with opened(path, Ledger()) as database:
        return column in database.columns(table)
