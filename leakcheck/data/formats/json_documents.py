"""The single JSON objects in which pandas and web services wrap a table."""

from typing import Any

import polars as pl

from leakcheck.data.formats.frames import FrameSource
from leakcheck.data.formats.objects import from_columns, from_records
from leakcheck.data.formats.source import Source, column_names
from leakcheck.data.formats.stored import Stored
from leakcheck.errors import InputError


def document_source(stored: Stored, document: Any) -> Source:
    lists = [key for key, value in document.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) > 1:
        raise InputError(f"{stored.name} holds several lists of records. Save each as a file of its own.")
    source = FrameSource(stored.name, from_records(document[lists[0]]) if lists else _table(document), stored.path)
    if lists and len(document) > 1:
        source.assume(f"only the records under {lists[0]!r} are read.")
    return source


def _table(document: dict[str, Any]) -> pl.DataFrame:
    """Rows under their column names, a list or an object for each column, or else a single record."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return from_records(
            [dict(zip(column_names(document["columns"]), row, strict=True)) for row in document["data"]]
        )
    if values and all(isinstance(each, dict) for each in values):
        if all(key.isdecimal() for key in document) and not all(key.isdecimal() for key in values[0]):
            return from_records(values)
        rows = dict.fromkeys(row for each in values for row in each)
        return from_columns({name: [column.get(row) for row in rows] for name, column in document.items()})
    return from_columns(document) if all(isinstance(each, list) for each in values) else from_records([document])
