"""Turns what the user gave as data into sources, each with the name of its split if it has one."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from leakcheck.data.formats.files import open_stored
from leakcheck.data.formats.frames import object_source
from leakcheck.data.formats.image_folders import image_folders
from leakcheck.data.formats.joined import JoinedSource
from leakcheck.data.formats.partitions import is_dask_frame, partitioned_source
from leakcheck.data.formats.source import Source
from leakcheck.data.splits.names import given_name, split_of_path, words_of
from leakcheck.data.table_search import find_tables, is_table_in
from leakcheck.errors import InputError
from leakcheck.execution.executor import Executor
from leakcheck.execution.local import Local
from leakcheck.settings import DataSettings, Reading
from leakcheck.wording import listed

PAIRED_LABEL = "y"
LABEL_WORDS = {"y", "label", "labels", "target", "targets"}


@dataclass(frozen=True)
class Input:
    split: str | None
    source: Source


def open_inputs(data: Any, settings: DataSettings, assumptions: list[str], cluster: Executor | None) -> list[Input]:
    """With a cluster, its workers open the files."""
    open_table = partial(
        open_stored, reading=Reading.of({each.name: getattr(settings, each.name) for each in fields(Reading)})
    )
    inputs = []
    for name, item in _items(data):
        if not isinstance(item, str | os.PathLike):
            inputs.append(Input(name, _object(name or "data", item)))
        elif images := _images(Path(item), name):
            inputs += images
        else:
            tables = find_tables(os.fspath(item), name, assumptions)
            sources = (cluster or Local).map(open_table, [table for _, table in tables])
            inputs += [Input(split, source) for (split, _), source in zip(tables, sources, strict=True)]
    if not inputs:
        raise InputError("no data given")
    unnamed = [each.source.name for each in inputs if each.split is None]
    if unnamed and len({each.split for each in inputs}) > 1:
        raise InputError(f"cannot tell which split {unnamed[0]} is. Name it, as in train={unnamed[0]}")
    splits = dict.fromkeys(each.split for each in inputs)
    return [
        Input(split, source)
        for split in splits
        for source in _shards([each.source for each in inputs if each.split == split])
    ]


def holds_dask_frames(data: Any) -> bool:
    return any(is_dask_frame(item[0] if isinstance(item, tuple) else item) for _, item in _items(data))


def named_path(argument: str) -> tuple[str | None, str]:
    """Take `train=a.csv` apart, unless a file or folder has just that name."""
    match = re.fullmatch(r"([\w-]+)=(.+)", argument, re.DOTALL)
    return (given_name(match[1]), match[2]) if match and not Path(argument).exists() else (None, argument)


def _items(data: Any) -> Iterator[tuple[str | None, Any]]:
    if isinstance(data, Mapping):
        for name, value in data.items():
            yield from ((given_name(str(name)), item) for item in _several(value))
    else:
        yield from (named_path(item) if isinstance(item, str) else (None, item) for item in _several(data))


def _several(value: Any) -> Sequence[Any]:
    """A list of paths or frames is several tables; a list of records or rows is one, as is an (X, y) pair."""
    is_paths = isinstance(value, list | tuple) and all(isinstance(item, str | os.PathLike) for item in value)
    is_frames = isinstance(value, list) and all(hasattr(item, "columns") for item in value)
    return value if is_paths or is_frames else [value]


def _object(name: str, item: Any) -> Source:
    if isinstance(item, tuple) and len(item) == 2:
        return with_column(_object(name, item[0]), PAIRED_LABEL, item[1])
    return partitioned_source(name, item) if is_dask_frame(item) else object_source(name, item)


def with_column(source: Source, name: str, values: Any) -> Source:
    """The source with an array as its last column, paired by position. A name that is taken gets brackets."""
    values = values.compute() if is_dask_frame(values) else values
    column = object_source(name, values.reset_index(drop=True) if hasattr(values, "iloc") else values).whole()
    if column.width != 1:
        raise InputError(f"{name} must hold one value for each row, not {column.width}")
    free_name = _bracketed(name) if name in source.columns else name
    return JoinedSource(source, column.to_series().alias(free_name).to_frame(), name)


def paired_label(data: Any, sources: Sequence[Source]) -> str | None:
    """The column that the `y` of (X, y) pairs has become, if there are such."""
    if not any(isinstance(item, tuple) and len(item) == 2 for _, item in _items(data)):
        return None
    bracketed = _bracketed(PAIRED_LABEL)
    return bracketed if any(bracketed in source.columns for source in sources) else PAIRED_LABEL


def _bracketed(name: str) -> str:
    return f"({name})"


def _images(folder: Path, split: str | None) -> list[Input]:
    """The images in a folder, unless it holds tables that are named for splits, or just one of another name."""
    tables = [path for path in folder.rglob("*") if is_table_in(path, folder)] if folder.is_dir() else None
    if tables is None or any(path.suffix != ".txt" and split_of_path(Path(path.name)) for path in tables):
        return []
    found = [Input(name, source) for name, source in image_folders(folder, split)]
    return found if not tables or any(each.split for each in found) else []


def _shards(sources: list[Source]) -> list[Source]:
    """The sources of one split: features beside their labels, or shards with the same columns."""
    labels = [each for each in sources if each.paths and LABEL_WORDS & set(words_of(Path(each.name).stem))]
    if len(sources) == 2 and len(labels) == 1:
        (main,) = (each for each in sources if each is not labels[0])
        beside = labels[0].whole()
        if beside.width == 1 and beside.columns[0] in main.columns:  # both sides have default names
            beside = beside.to_series().alias(PAIRED_LABEL).to_frame()
        joined = JoinedSource(main, beside, labels[0].name)
        joined.paths = [*main.paths, *labels[0].paths]
        joined.assumptions = labels[0].assumptions
        return [joined]
    first = sources[0]
    for other in sources[1:]:
        if differing := {name.casefold() for name in first.columns} ^ {name.casefold() for name in other.columns}:
            raise InputError(
                f"{first.name} and {other.name} are not shards of one split: only one has {listed(sorted(differing))}. "
                "Name the files to audit, as in train=a.csv test=b.csv"
            )
    return sources
