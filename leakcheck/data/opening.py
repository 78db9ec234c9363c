"""The way from what the user gave to a Dataset."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from leakcheck.data.conversion import Schema
from leakcheck.data.dataset import Dataset
from leakcheck.data.decimal_marks import decimal_assumptions
from leakcheck.data.formats.image_folders import LABEL, PATH, ImageFolder
from leakcheck.data.formats.source import Source
from leakcheck.data.inputs import Input, holds_dask_frames, open_inputs, paired_label, with_column
from leakcheck.data.loading import load
from leakcheck.data.parts import common_spellings, parts_of
from leakcheck.data.role_validation import require_roles_filled, require_roles_present
from leakcheck.data.roles import ColumnFinder, Columns, resolve_roles
from leakcheck.data.schema import LOSSLESS_READING, TEXT, TIME_READING, ValueReading, spelled_time_reading
from leakcheck.data.splits.assignment import Assignment
from leakcheck.data.splits.finding import find_assignment
from leakcheck.data.splits.loaded import Loaded
from leakcheck.data.time_validation import require_readable_times
from leakcheck.data.times import clock_from
from leakcheck.errors import InputError
from leakcheck.execution.choosing import choose_executor, cluster_executor
from leakcheck.execution.executor import Executor
from leakcheck.execution.table import Table
from leakcheck.settings import DataSettings
from leakcheck.wording import listed

ARRAY_ROLES = ("target", "id", "group", "time", "split")


@contextmanager
def open_dataset(
    data: Any, settings: DataSettings, assign: Callable[[Loaded], Assignment] = find_assignment
) -> Iterator[Dataset]:
    """Load and validate. Whatever was spilled to disk is removed on the way out."""
    with (
        cluster_executor(settings, holds_dask_frames(data)) as cluster,
        _opened(data, settings, assign, cluster) as dataset,
    ):
        yield dataset


@contextmanager
def _opened(
    data: Any, settings: DataSettings, assign: Callable[[Loaded], Assignment], cluster: Executor | None
) -> Iterator[Dataset]:
    assumptions: list[str] = []
    inputs, settings = _with_role_arrays(open_inputs(data, settings, assumptions, cluster), settings)
    sources = [each.source for each in inputs]
    if isinstance(sources[0], ImageFolder):
        settings = replace(
            settings, image=PATH, target=settings.target or (LABEL if LABEL in sources[0].columns else None)
        )
    if settings.target is None:
        settings = replace(settings, target=paired_label(data, sources))
    where = listed(dict.fromkeys(source.name for source in sources), 3)
    if not any(source.head.height for source in sources):
        raise InputError(f"{where} has no data rows")
    spellings = common_spellings(sources)
    names = list(dict.fromkeys(name for spelling in spellings for name in spelling.values()))
    columns = resolve_roles(settings, names, where)
    split_column = None if settings.split is None else ColumnFinder(names, where).column(settings.split)
    require_roles_present(columns, inputs, spellings)
    parts = parts_of(inputs, spellings)
    schema = Schema(
        [part.head for part in parts], _readings_by_role(columns, split_column, settings), settings.time_format
    )
    executor = cluster or choose_executor(settings, sum(source.estimated_bytes for source in sources))
    try:
        table, origins = load(sources, parts, schema, executor)
        paths = [path for source in sources for path in source.paths]
        assumptions += [
            *_about_files(sources),
            *schema.assumptions(),
            *decimal_assumptions([part.marks for part in parts]),
        ]
        loaded = Loaded(table, schema.kinds, columns, inputs, origins, settings, split_column, paths, assumptions)
        in_all = set.intersection(*(set(spelling.values()) for spelling in spellings))
        clock = clock_from(columns.time, schema.kinds, partial(_highest, table)) if columns.time else None
        shared = [name for name in names if name in in_all]
        dataset = Dataset(
            table, schema.kinds, shared, columns, clock, assign(loaded), origins, settings, paths, assumptions
        )
        require_roles_filled(dataset)
        require_readable_times(dataset, schema.ambiguous_dates)
        yield dataset
    finally:
        executor.clear()


def _highest(table: Table, name: str) -> float:
    return max(table.gather([name], pl.col(name).max()).drop_nulls().to_list(), default=0.0)


def _about_files(sources: Sequence[Source]) -> list[str]:
    """What was assumed of many shards is said once."""
    names_by_remark: dict[str, list[str]] = {}
    for source in sources:
        for assumption in source.assumptions:
            is_own = assumption.startswith(f"{source.name}: ")
            name, remark = (source.name, assumption[len(source.name) + 2 :]) if is_own else assumption.split(": ", 1)
            names_by_remark.setdefault(remark, []).append(name)
    return [f"{listed(names, 3)}: {remark}" for remark, names in names_by_remark.items()]


def _readings_by_role(
    columns: Columns, split_column: str | None, settings: DataSettings
) -> dict[str, Sequence[ValueReading]]:
    readings: dict[str, Sequence[ValueReading]] = dict.fromkeys(
        columns.named_by("id", "group", "series", "text", "link", "relation", "image"), (TEXT,)
    )
    readings.pop(columns.target or "", None)
    readings = (
        dict.fromkeys(filter(None, [split_column, *columns.named_by("coords", "time")]), LOSSLESS_READING) | readings
    )
    time = spelled_time_reading(settings.time_format) if settings.time_format else TIME_READING
    return readings | dict.fromkeys([*columns.time[:1], *columns.named_by("label_end")], time)


def _with_role_arrays(inputs: list[Input], settings: DataSettings) -> tuple[list[Input], DataSettings]:
    """A role given as an array, as scikit-learn takes `y` and `groups`, becomes a column."""
    for role in ARRAY_ROLES:
        given = getattr(settings, role)
        values = given[0] if role == "group" and len(given) == 1 else given
        if hasattr(values, "__array__") and hasattr(values, "__len__") and not isinstance(values, str):
            if len(inputs) > 1:
                raise InputError(f"with several tables, {role} must name a column")
            inputs = [replace(inputs[0], source=with_column(inputs[0].source, role, values))]
            name = inputs[0].source.columns[-1]
            named: dict[str, Any] = {role: (name,) if role == "group" else name}
            settings = replace(settings, **named)
    return inputs, settings
