"""Assignments kept apart from the data: a table of splits, or a list of IDs or positions for each split."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Ints
from leakcheck.data.formats.files import reading_errors, require_file
from leakcheck.data.formats.layout import SEPARATORS
from leakcheck.data.formats.side_files import read_side_table
from leakcheck.data.inputs import named_path
from leakcheck.data.keys import Key
from leakcheck.data.roles import ColumnFinder
from leakcheck.data.splits.assignment import Assignment, of_memberships
from leakcheck.data.splits.labels import meanings, records_split
from leakcheck.data.splits.loaded import Loaded
from leakcheck.data.splits.names import given_name, split_of_path
from leakcheck.data.values import as_text
from leakcheck.errors import InputError
from leakcheck.execution.table import ROW
from leakcheck.files import local_path
from leakcheck.wording import counted

Members = Iterator[tuple[str | int, Ints]]


def from_split_files(loaded: Loaded) -> Assignment:
    members: dict[str | int, Ints] = {}
    for argument in loaded.settings.split_file:
        name, file = named_path(os.fspath(argument))
        path = local_path(file)
        require_file(path)
        loaded.paths.append(path)
        with reading_errors(file):
            for label, rows in _members(loaded, name, path):
                members[label] = np.concatenate([members[label], rows]) if label in members else rows
    if not any(len(rows) for rows in members.values()):
        raise InputError("the split file names none of the data's rows. Check that --id names the same IDs.")
    return of_memberships("split-file", len(loaded.table), members, loaded.settings.cv == "forward")


def _members(loaded: Loaded, name: str | None, path: Path) -> Members:
    suffix = path.suffix.lower()
    content: Any = None
    if suffix == ".json":
        content = json.loads(path.read_bytes())
    if isinstance(content, dict) and all(isinstance(items, list) for items in content.values()):
        for split, items in content.items():
            yield given_name(split), _listed_rows(loaded, _texts(items), path, loaded.columns.id)
        return
    if isinstance(content, dict):
        table = pl.DataFrame({"column_1": _texts(list(content)), "split": _texts(list(content.values()))})
    elif content is not None and not any(isinstance(item, dict) for item in content):
        table = _texts(content).to_frame("column_1")
    else:
        # A list of IDs has one column, and its IDs may hold spaces.
        table = read_side_table(path, loaded.kinds, SEPARATORS if name or split_of_path(path) else SEPARATORS + " ")
    split_column = None if name else _split_column(table)
    if name := name or (None if split_column else split_of_path(path)):
        key = None if suffix == ".npy" and table.dtypes[0] != pl.String else loaded.columns.id
        yield name, _listed_rows(loaded, _ids(table, key), path, key)
    elif split_column or table.width == 1:
        yield from _labelled_rows(loaded, table, split_column or table.columns[0], path)
    else:
        raise InputError(f"{path} has no `split` column. If it lists one split's rows, name it, as in test={path}")


def _texts(items: list[Any]) -> pl.Series:
    return as_text(pl.Series([None if item is None else str(item) for item in items], dtype=pl.String))


def _split_column(table: pl.DataFrame) -> str | None:
    return next((each.name for each in table if records_split(each.name, as_text(each).unique().to_list())), None)


def _ids(table: pl.DataFrame, key: Key | None) -> pl.Series:
    """The IDs in a side table: under the data's own names, or else in its first column."""
    if key:
        names = [ColumnFinder(table.columns, "").match(name) for name in key.columns]
        if all(names):
            return key.values(
                pl.DataFrame({own: as_text(table[str(name)]) for own, name in zip(key.columns, names, strict=True)})
            )
    return as_text(table.to_series())


def _labelled_rows(loaded: Loaded, table: pl.DataFrame, column: str, path: Path) -> Members:
    others = table.drop(column)
    key = _join_key(loaded, others)
    if key is None and table.height != len(loaded.table):
        raise InputError(
            f"{path} has {counted(table.height, 'value')} for {counted(len(loaded.table), 'data row')}. "
            "Give one for each row, or an ID column and --id."
        )
    values = as_text(table[column])
    distinct = values.drop_nulls().unique().sort().to_list()
    labels = meanings(column, distinct)
    if all(label is None for label in labels):
        raise InputError(f"{path} holds no splits. If it lists one split's rows, name it, as in test={path}")
    ids = _ids(others, key) if key else None
    for value, label in zip(distinct, labels, strict=True):
        if label is not None:
            chosen = values == value
            yield (
                label,
                chosen.arg_true().to_numpy() if ids is None else _listed_rows(loaded, ids.filter(chosen), path, key),
            )


def _join_key(loaded: Loaded, others: pl.DataFrame) -> Key | None:
    """--id, or else a column of the data that names each line of the split file. Positions could be shuffled."""
    find = ColumnFinder(list(loaded.kinds), "")
    shared = {name: each for each in others if not each.name.startswith("column_") and (name := find.match(each.name))}
    key = loaded.columns.id
    if key and (set(key.columns) <= set(shared) or others.columns == ["column_1"]):
        return key
    return next((Key.of_column(name) for name, each in shared.items() if each.is_unique().all()), None)


def _listed_rows(loaded: Loaded, listed: pl.Series, path: Path, key: Key | None) -> Ints:
    if key is None:
        return _positions(listed, len(loaded.table), path)

    def named(chunk: pl.DataFrame) -> pl.DataFrame:
        return chunk.select(ROW, id=key.values(chunk)).filter(pl.col("id").is_in(listed.implode()))

    found = pl.concat(loaded.table.summarise(key.columns, named))
    if absent := listed.drop_nulls().n_unique() - found["id"].n_unique():
        loaded.assumptions.append(f"{path} lists {counted(absent, 'ID')} that the data does not have.")
    return found[ROW].to_numpy()


def _positions(listed: pl.Series, rows: int, path: Path) -> Ints:
    if len(listed) == rows and listed.str.to_lowercase().is_in(["true", "false"]).all():
        return (listed.str.to_lowercase() == "true").arg_true().to_numpy()
    positions = listed.cast(pl.Int64, strict=False)
    if (is_wrong := ~positions.is_between(0, rows - 1).fill_null(False)).any():
        raise InputError(
            f"{path} lists {listed.filter(is_wrong)[0]!r}, which is no row position from 0 to {rows - 1}. "
            "If it lists IDs, name their column with --id."
        )
    return positions.to_numpy()
