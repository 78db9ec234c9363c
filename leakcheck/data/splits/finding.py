"""Finds the split: in a split file, the files' names or a column. Failing those, it simulates one."""

import re
from itertools import combinations

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.schema import Kind
from leakcheck.data.splits.assignment import Assignment, of_labels
from leakcheck.data.splits.labels import MOST_LABELS, Label, meanings, records_split
from leakcheck.data.splits.loaded import Loaded
from leakcheck.data.splits.names import TEST, TRAIN, standard_name
from leakcheck.data.splits.split_files import from_split_files
from leakcheck.data.values import as_text
from leakcheck.errors import InputError
from leakcheck.randomness import scramble, spread_sample
from leakcheck.wording import listed

SIMULATED_TEST_SHARE = 0.2
GLANCE_ROWS = 50


def find_assignment(loaded: Loaded) -> Assignment:
    candidates = split_columns(loaded)
    has_named_files = len({each.split for each in loaded.inputs}) > 1
    if loaded.settings.split_file:
        if loaded.split_column or has_named_files:
            raise InputError("the split is given twice: use --split-file with data that is not split otherwise")
        assignment = from_split_files(loaded)
    else:
        if len(candidates) > 1 and not loaded.split_column:
            raise InputError(f"several columns could be the split: {listed(candidates)}. Choose one with --split.")
        column = loaded.split_column or next(iter(candidates), None)
        if has_named_files:
            assignment = _from_files(loaded, column)
        else:
            assignment = _from_column(loaded, column) if column else _simulated(loaded)
    assignment.columns = candidates
    return assignment


def split_columns(loaded: Loaded) -> list[str]:
    """The columns that record a split. Left among the features, they would make every copy differ."""
    taken = loaded.columns.named_by("target", "id", "group", "time", "series", "subgroup", "exclude")
    names = [name for name, kind in loaded.kinds.items() if name not in taken and kind in (Kind.TEXT, Kind.NUMBER)]
    glance = loaded.table.fetch(
        spread_sample(len(loaded.table), GLANCE_ROWS), [name for name in names if loaded.kinds[name] is Kind.TEXT]
    )
    found = [loaded.split_column] if loaded.split_column else []
    for name in names:
        has_split_words = loaded.kinds[name] is Kind.TEXT and any(
            map(standard_name, glance[name].drop_nulls().unique())
        )
        is_plausible = has_split_words or re.search(r"split|fold|^i[sn]", name, re.IGNORECASE)
        if name not in found and is_plausible and records_split(name, as_text(loaded.distinct(name)).to_list()):
            found.append(name)
    return found


def _labelled(loaded: Loaded, column: str) -> tuple[Ints, list[Label]]:
    codes, values = loaded.coded(column)
    labels = meanings(column, values)
    if len(values) > MOST_LABELS + 1 or all(label is None for label in labels):
        raise InputError(
            f"column {column!r} holds {listed(map(repr, values), 4)}, which is no split. "
            f"Its values must be train, validation, test or dropped, or at most {MOST_LABELS} fold numbers."
        )
    return codes, labels


def _from_column(loaded: Loaded, column: str) -> Assignment:
    codes, labels = _labelled(loaded, column)
    return of_labels(
        "column", codes, [[] if label is None else [label] for label in labels], loaded.settings.cv == "forward"
    )


def _from_files(loaded: Loaded, column: str | None) -> Assignment:
    """The files decide. A column may only divide train further, into folds or a split that has no file."""
    names = list(dict.fromkeys(each.split or TRAIN for each in loaded.inputs))
    part_of_row = np.repeat(
        np.array([names.index(each.split or TRAIN) for each in loaded.inputs], np.int32), np.diff(loaded.origins.bounds)
    )
    labels: list[str | int] = list(names)
    if column and TRAIN in names:
        codes, within = _labelled(loaded, column)
        in_train = part_of_row == names.index(TRAIN)
        part_of_row[in_train] = codes[in_train].astype(np.int32) + len(names)
        used = np.bincount(codes[in_train], minlength=len(within))
        labels += [
            TRAIN if label is None or label in names or not rows else label
            for label, rows in zip(within, used, strict=True)
        ]
    assignment = of_labels("files", part_of_row, [[label] for label in labels], loaded.settings.cv == "forward")
    by_file: dict[object, dict[str, str]] = {}
    for each in loaded.inputs:
        if each.source.paths:
            by_file.setdefault(each.source.paths[0].resolve(), {})[each.split or TRAIN] = each.source.name
    assignment.repeated_files = [
        (uses[first], first, second) for uses in by_file.values() for first, second in combinations(uses, 2)
    ]
    return assignment


def _simulated(loaded: Loaded) -> Assignment:
    names = loaded.origins.names
    if len(names) > 1 and not loaded.paths:
        raise InputError('cannot tell which splits the tables are. Name them, as in {"train": a, "test": b}')
    if len({re.sub(r"[0-9a-f-]{8,}|\d+", "", name) for name in names}) > 1:
        raise InputError(
            f"cannot tell which splits {listed(names, 3)} are. Name them, as in train={names[0]} test={names[1]}"
        )
    rows = len(loaded.table)
    if rows < 2:
        raise InputError(f"{names[0]} has one row, so there is nothing to check")
    held_out = max(round(rows * SIMULATED_TEST_SHARE), 1)
    part_of_row = np.zeros(rows, np.uint8)
    part_of_row[np.argpartition(scramble(np.arange(rows)), held_out)[:held_out]] = 1
    return of_labels("simulated", part_of_row, [[TRAIN], [TEST]], forward=False)
