"""The records of a CSV, JSON or JSON Lines file, as far as it is whole."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from leakcheck.data.formats.files import open_file, reading_errors
from leakcheck.data.formats.source import LINE
from leakcheck.logs.ledger import Ledger, Row
from leakcheck.logs.metrics import is_score
from leakcheck.logs.readers.columns import Record
from leakcheck.logs.readers.reader import flattened, json_lines, start_of
from leakcheck.settings import Reading

BATCH_ROWS = 2**16
COMPARED_LINES = 5  # before the last, to tell whether that is whole
QUOTED = re.compile(rb'"[^"]*"')


def records_in(path: Path, ledger: Ledger) -> list[Record]:
    return list(_json_records(path, ledger) if is_json(path) else _csv_records(path, ledger))


def is_json(path: Path) -> bool:
    return start_of(path, 64).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[") or path.suffix in (".jsonl", ".ndjson")


def _json_records(path: Path, ledger: Ledger) -> Iterator[Record]:
    try:
        document = json.loads(path.read_bytes()) if path.suffix.lower() == ".json" else None
    except ValueError:
        document = None
    if document is None:
        for position, (line, record) in enumerate(json_lines(path, ledger)):
            yield Row(position, line), flattened(record)
        return
    if isinstance(document, dict) and any(isinstance(value, list) and is_score(key) for key, value in document.items()):
        # A Keras history: a list for each metric.
        lists = {key: value for key, value in document.items() if isinstance(value, list)}
        length = max(map(len, lists.values()))
        document = [
            {"epoch": at} | {key: each[at] for key, each in lists.items() if at < len(each)} for at in range(length)
        ]
    for position, record in enumerate(document if isinstance(document, list) else [document]):
        if isinstance(record, dict):
            yield Row(position, None), flattened(record)


def _csv_records(path: Path, ledger: Ledger) -> Iterator[Record]:
    whole = _without_unfinished_line(path)
    if whole is None:
        yield from _rows(path)
        return
    ledger.cut_short(path)
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(whole)
        yield from _rows(copy)


def _without_unfinished_line(path: Path) -> bytes | None:
    """The file up to a last line that has no line end, and an open quote or fewer fields than those before it."""
    whole, _, last = path.read_bytes().rpartition(b"\n")
    if not whole or not last.strip(b"\0 \t\r"):
        return None

    def fields(line: bytes) -> int:
        return max(map(QUOTED.sub(b"", line).count, b",;\t"))

    is_short = fields(last) < min(map(fields, whole.rsplit(b"\n", COMPARED_LINES)[-COMPARED_LINES:]))
    return whole + b"\n" if is_short or last.count(b'"') % 2 else None


def _rows(path: Path) -> Iterator[Record]:
    position = 0
    with reading_errors(str(path)):
        for batch in open_file(path, Reading()).batches(BATCH_ROWS):
            for values in batch.iter_rows(named=True):
                yield Row(position, values.pop(LINE, None)), values
                position += 1
