"""Reads the user's own predictions, and finds the row that each belongs to."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.formats.frames import object_source
from leakcheck.data.formats.side_files import read_side_table
from leakcheck.data.formats.source import column_names
from leakcheck.data.keys import Key
from leakcheck.data.roles import ColumnFinder
from leakcheck.data.splits.names import TRAIN
from leakcheck.data.values import as_rounded_number, as_text, as_truth
from leakcheck.errors import InputError
from leakcheck.evidence.identifiers import identifiers
from leakcheck.files import local_path
from leakcheck.reference.leaks import ScoredSplit
from leakcheck.reference.predictions import Predictions
from leakcheck.reference.target import Target
from leakcheck.wording import counted, listed

HEADING = re.compile(r"(?i).*(pred|prob|score|y_?hat).*")
CLASS_PREFIX = re.compile(r"(?i)^(p|prob|proba|probability|class|score)[_ .-]")


def read_predictions(data: Dataset, given: ScoredSplit, target: Target, source: Any) -> Predictions:
    """Those of the labelled held-out rows, every one of which must have a prediction."""
    is_file = isinstance(source, str | os.PathLike)
    where = os.fspath(source) if is_file else "predictions"
    table = _from_file(data, target, local_path(source)) if is_file else _from_object(source)
    wanted = np.flatnonzero(given.held_out & target.is_labelled)
    if joined := _by_id(data, table, wanted, where):
        lines, table = joined
    else:
        lines = _by_position(data, given, len(table), wanted, where)
    return _read(_prediction_columns(data, target, table, where)[lines], target, wanted, where)


def _from_object(source: Any) -> pl.DataFrame:
    is_table = hasattr(source, "columns")
    return object_source("predictions", source if is_table else np.asarray(source)).whole()


def _from_file(data: Dataset, target: Target, path: Path) -> pl.DataFrame:
    """The first line is taken as a header if it names predictions or the classes, or holds no prediction."""
    data.inputs.append(path)
    table = read_side_table(path, data.kinds)
    if table.is_empty() or table.columns[0] != "column_1" or set(table.dtypes) != {pl.String}:
        return table
    first = as_text(pl.Series(table.row(0), dtype=pl.String))
    is_value = as_rounded_number(first).is_not_null().to_numpy() | ~np.isnan(_class_positions(first, target))
    names_the_classes = table.width > 1 and sorted(_class_positions(first, target)) == list(range(table.width))
    is_heading = first.fill_null("").str.contains(HEADING.pattern).to_numpy() & ~is_value
    if is_value.any() and not is_heading.any() and not names_the_classes:
        return table
    return table.slice(1).rename(dict(zip(table.columns, column_names(first.fill_null("").to_list()), strict=True)))


def _by_id(data: Dataset, table: pl.DataFrame, wanted: Ints, where: str) -> tuple[Ints, pl.DataFrame] | None:
    """The line of each wanted row and the table's other columns, if the table names its rows."""
    key, find = data.columns.id or _shared_key(data, table), ColumnFinder(table.columns, where)
    if key is None or not all(names := [find.match(name) or "" for name in key.columns]):
        return None
    ids = key.values(pl.DataFrame({own: as_text(table[name]) for own, name in zip(key.columns, names, strict=True)}))
    if (repeated := ids.drop_nulls().filter(ids.drop_nulls().is_duplicated())).len():
        raise InputError(f"{where} has several predictions for the ID {repeated[0]!r}. Keep one for each row.")
    asked = key.values(data.table.fetch(wanted, key.columns))
    lines = asked.replace_strict(ids.drop_nulls(), ids.is_not_null().arg_true(), default=None)
    if lines.has_nulls():
        raise InputError(
            f"{where} has no prediction for {counted(lines.null_count(), 'held-out row')}, "
            f"such as the ID {asked.filter(lines.is_null())[0]!r}."
        )
    return lines.to_numpy(), table.drop(names)


def _shared_key(data: Dataset, table: pl.DataFrame) -> Key | None:
    """A detected row ID that the table has too: its lines could be in any order."""
    find = ColumnFinder(table.columns, "")
    return next((each.key for each in identifiers(data) if find.match(each.key.spec)), None)


def _by_position(data: Dataset, given: ScoredSplit, lines: int, wanted: Ints, where: str) -> Ints:
    held_out = [side.mask for side in data.assignment.pooled_sides if side.name != TRAIN]
    for covered in (given.held_out, np.ones(len(data), bool), np.any(held_out, axis=0)):
        if np.count_nonzero(covered) == lines and covered[wanted].all():
            return np.asarray(np.cumsum(covered)[wanted] - 1)
    raise InputError(
        f"{where} has {counted(lines, 'prediction')}, for {counted(int(given.held_out.sum()), given.name + ' row')} "
        f"among {len(data):,}. Give one for each {given.name} row or for every row, or an ID column and --id."
    )


def _prediction_columns(data: Dataset, target: Target, table: pl.DataFrame, where: str) -> pl.DataFrame:
    """One column, or one for each class in the classes' order."""
    if table.width == 1:
        return table
    headings = pl.Series([CLASS_PREFIX.sub("", name) for name in table.columns])
    by_class = dict(zip(_class_positions(headings, target), table.columns, strict=True))
    if target.class_count > 1 and all(place in by_class for place in range(target.class_count)):
        return table.select(table[by_class[place]] for place in range(target.class_count))
    if table.width == target.class_count and all(name.startswith("column_") for name in table.columns):
        return table
    others = [name for name in table.columns if name not in data.kinds]
    named = [name for name in others if HEADING.fullmatch(name)]
    labels = [name for name in named if "pred" in name.lower() and "prob" not in name.lower()]
    candidates = labels or named or others or [name for name in table.columns if name == data.columns.target]
    if len(candidates) != 1:
        raise InputError(f"{where} has the columns {listed(table.columns)}. Name the one to score `prediction`.")
    return table[candidates]


def _read(columns: pl.DataFrame, target: Target, rows: Ints, where: str) -> Predictions:
    if columns.width > 1:
        probabilities = np.column_stack([_numbers(each, where, "probability", 0, 1) for each in columns])
        return Predictions(
            rows, probabilities.argmax(axis=1), probabilities / probabilities.sum(axis=1, keepdims=True).clip(1e-12)
        )
    values = columns.to_series()
    if not target.class_count:
        return Predictions(rows, _numbers(values, where, "number", -np.inf, np.inf))
    positions = _class_positions(values, target)
    if not np.isnan(positions).any():
        return Predictions(rows, positions)
    if target.class_count > 2 or as_rounded_number(as_text(values)).is_null().all():
        raise _misfit(values, np.isnan(positions), where, "class of the target")
    positive = _numbers(values, where, "class of the target, nor a probability", 0, 1)
    return Predictions(rows, (positive > 0.5) * 1.0, np.column_stack([1 - positive, positive]))


def _class_positions(values: pl.Series, target: Target) -> Floats:
    """NaN for what is no class."""
    if target.classes is None:
        return np.full(len(values), np.nan)
    read = as_truth(as_text(values)) if target.classes.dtype == pl.Float64 else as_text(values)
    classes = target.classes if target.classes.dtype == pl.Float64 else as_text(target.classes)
    return read.replace_strict(classes, range(len(classes)), default=None, return_dtype=pl.Float64).to_numpy()


def _numbers(values: pl.Series, where: str, kind: str, least: float, most: float) -> Floats:
    numbers = as_rounded_number(as_text(values)).to_numpy()
    is_wrong = ~(np.isfinite(numbers) & (numbers >= least) & (numbers <= most))
    if is_wrong.any():
        raise _misfit(values, is_wrong, where, kind)
    return numbers


def _misfit(values: pl.Series, is_wrong: Mask, where: str, kind: str) -> InputError:
    value = values[int(is_wrong.argmax())]
    return InputError(f"{where} holds {'a blank' if value is None else repr(str(value))}, which is no {kind}.")
