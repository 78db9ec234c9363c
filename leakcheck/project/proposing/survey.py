"""Finds the datasets and the experiment logs below the working folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from leakcheck.data.formats.files import is_table_name, open_file
from leakcheck.data.formats.image_folders import IMAGE_SUFFIXES
from leakcheck.data.splits.labels import records_split
from leakcheck.data.splits.names import TRAIN, split_of_path, standard_name, words_of
from leakcheck.data.values import as_text
from leakcheck.errors import InputError
from leakcheck.logs.sources import LOG_FOLDERS, NEVER_LOGS, reader_of
from leakcheck.paths import matches_of
from leakcheck.settings import Reading

NOT_THE_PROJECTS = {*NEVER_LOGS, "tests", "build", "dist"}
LOOSE_SUFFIXES, LOOSE_LEAST_BYTES = (".txt", ".json"), 10_000  # small files with these endings are seldom data
RESULT_WORDS = {"submission", "submissions", "pred", "preds", "predictions", "results", "metrics", "scores", "log"}
MOST_NAMED_FILES = 6


@dataclass(frozen=True)
class Candidate:
    paths: list[str]
    options: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Survey:
    datasets: list[Candidate]
    unsplit: list[Path]
    logs: list[str]


def survey() -> Survey:
    files = list(_files())
    others = (each for each in files if each.suffix.lower() not in IMAGE_SUFFIXES)
    logs = {_log_root(each) for each in others if reader_of(each)}
    logs |= {_log_root(each) for each in files if "lightning_logs" in each.parts}  # plain tables, which none claims
    logs = {each for each in logs if logs.isdisjoint(each.parents)}
    files = [each for each in files if logs.isdisjoint([each, *each.parents])]
    tables = list(filter(_is_table, files))
    in_files = _split_into_files(tables)
    single = [each for each in tables if not any(each in members for members in in_files.values())]
    datasets = [Candidate(_arguments(members)) for members in in_files.values()]
    datasets += [Candidate([each.as_posix()]) for each in _image_roots(files)]
    split, unsplit = _single_tables(single)
    return Survey(datasets + split, unsplit, sorted(each.as_posix() for each in logs))


def _files() -> Iterator[Path]:
    for above, folders, names in os.walk("."):
        folders[:] = sorted(name for name in folders if _is_the_projects(Path(above, name)))
        paths = (Path(above, name) for name in sorted(names) if not name.startswith("."))
        yield from (each for each in paths if each.is_file() and os.access(each, os.R_OK))


def _is_the_projects(folder: Path) -> bool:
    is_environment = any(os.path.lexists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return not (folder.name.startswith(".") or folder.name in NOT_THE_PROJECTS or is_environment)


def _is_table(file: Path) -> bool:
    suffix = file.suffix.lower()
    if suffix in LOOSE_SUFFIXES and (file.stat().st_size < LOOSE_LEAST_BYTES or not split_of_path(file)):
        return False
    return is_table_name(Path(file.name)) and RESULT_WORDS.isdisjoint(words_of(file.stem))


def _log_root(file: Path) -> Path:
    """The folder that later runs will be written to as well, where its name is a usual one."""
    return next((each for each in reversed(file.parents) if each.name in LOG_FOLDERS), file)


def _split_into_files(tables: list[Path]) -> dict[tuple[Path, str], list[Path]]:
    """Files whose names differ only by split, shard number, or the X and y of features and labels."""
    families: dict[tuple[Path, str], list[Path]] = {}
    for table in filter(split_of_path, tables):
        folder = table.parent.parent if standard_name(table.parent.name) else table.parent
        words = [word for word in words_of(table.stem) if not standard_name(word.removeprefix("data"))]
        rest = [word for word in words if not re.fullmatch(r"[xy]|of|(part|shard|feature|label|target)s?\d*", word)]
        families.setdefault((folder, " ".join(rest) + table.suffix), []).append(table)
    return {key: members for key, members in families.items() if _is_split({*map(split_of_path, members)})}


def _is_split(names: set[str | None]) -> bool:
    return TRAIN in names and len(names - {None}) > 1


def _arguments(members: list[Path]) -> list[str]:
    """Patterns for many shards, so that later ones are audited too."""
    ordered = sorted(members, key=lambda each: split_of_path(each) != TRAIN)
    patterns = list(dict.fromkeys(each.with_name(re.sub(r"\d+", "*", each.name)).as_posix() for each in ordered))
    are_exact = len(members) > MOST_NAMED_FILES and sorted(members) == sorted(chain(*map(matches_of, patterns)))
    return patterns if are_exact else [each.as_posix() for each in ordered]


def _image_roots(files: list[Path]) -> list[Path]:
    """Folders such as images/, with images/train/cat/1.jpg and images/test/cat/2.jpg."""
    splits: dict[Path, set[str | None]] = {}
    for folder in {each.parent for each in files if each.suffix.lower() in IMAGE_SUFFIXES}:
        if inner := next((each for each in (folder, folder.parent) if standard_name(each.name)), None):
            splits.setdefault(inner.parent, set()).add(standard_name(inner.name))
    return sorted(root for root, names in splits.items() if _is_split(names))


def _single_tables(tables: list[Path]) -> tuple[list[Candidate], list[Path]]:
    """Those that have a split column, or a split file beside them, and the rest."""
    shapes = {table: shape for table in tables if (shape := _shape(table))}
    split_files = [table for table, (width, has_split) in shapes.items() if has_split and width <= 2]
    split, unsplit = [], []
    for table, (_, has_split) in shapes.items():
        neighbours = [each for each in shapes if each.parent == table.parent and each != table]
        if table in split_files and neighbours:
            continue
        if has_split:
            split.append(Candidate([table.as_posix()]))
        elif len(neighbours) == 1 and neighbours[0] in split_files:
            split.append(Candidate([table.as_posix()], {"split-file": neighbours[0].as_posix()}))
        else:
            unsplit.append(table)
    return split, unsplit


def _shape(table: Path) -> tuple[int, bool] | None:
    """A table's width, and whether its first rows show a split column. They may all be train."""
    try:
        head = open_file(table, Reading()).head
    except InputError:
        return None
    distinct = {column.name: as_text(column).drop_nulls().unique().to_list() for column in head}
    has_split = any(
        records_split(name, values) or [standard_name(each) for each in values] == [TRAIN]
        for name, values in distinct.items()
    )
    return head.width, has_split
