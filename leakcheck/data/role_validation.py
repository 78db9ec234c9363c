"""Refuses data in which a declared role cannot be checked. Passing it would hide leaks."""

from collections.abc import Mapping, Sequence

import polars as pl

from leakcheck.arrays import Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.inputs import Input
from leakcheck.data.roles import Columns
from leakcheck.data.splits.names import is_test
from leakcheck.errors import InputError

FILLED_FLAGS = (
    *("--target", "--time", "--label-end", "--link", "--relation"),
    *("--coords", "--image", "--embedding", "--subgroup"),
)


def require_roles_present(columns: Columns, inputs: Sequence[Input], spellings: Sequence[Mapping[str, str]]) -> None:
    for each, spelling in zip(inputs, spellings, strict=True):
        optional = ("--exclude", "--target", "--label-end") if is_test(each.split) else ("--exclude",)
        for flag, names in columns.by_flag().items():
            absent = [name for name in names if name not in spelling.values()]
            # Files may name their texts differently, so one of them is enough.
            if absent and flag not in optional and (flag != "--text" or absent == names):
                raise InputError(f"{each.source.name} has no column {absent[0]!r}, which {flag} names")


def require_roles_filled(data: Dataset) -> None:
    columns = data.columns
    keys = [("--id", columns.id), ("--series", columns.series), *(("--group", key) for key in columns.group)]
    for flag, key in keys:
        if key:
            _require_some(data, flag, key.spec, data.table.array(key.columns, key.is_filled))
    for flag in FILLED_FLAGS:
        for name in columns.by_flag()[flag]:
            _require_some(data, flag, name, data.table.gather([name], pl.col(name).is_not_null()).to_numpy())


def _require_some(data: Dataset, flag: str, spec: str, is_filled: Mask) -> None:
    if is_filled.all():
        return
    for split in data.assignment.splits:
        rows = data.assignment.rows_of(split)
        is_optional = (flag in ("--target", "--label-end") and is_test(split)) or data.assignment.source == "simulated"
        if len(rows) and not is_filled[rows].any() and not (is_optional and is_filled.any()):
            raise InputError(f"{flag} {spec} is blank throughout {split}, so it cannot be checked")
