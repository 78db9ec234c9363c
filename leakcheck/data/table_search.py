"""Finds the tables that a path, a pattern, a folder, an archive or an address stands for."""

import glob
import re
from pathlib import Path
from typing import Any

from leakcheck.data.formats.files import holds_tables, is_table_name, tables_in
from leakcheck.data.formats.remote import paths_at
from leakcheck.data.formats.stored import Stored, public, unpacked_name
from leakcheck.data.splits.names import split_of_path
from leakcheck.errors import InputError
from leakcheck.wording import is_url, listed


def find_tables(pattern: str, split: str | None, assumptions: list[str]) -> list[tuple[str | None, Stored]]:
    """Each with its split: the one given, or else the one in its name."""
    files = _files(pattern, split, assumptions)
    return [each for named, path in files for each in _tables(path, named, split, assumptions)]


def _files(pattern: str, split: str | None, assumptions: list[str]) -> list[tuple[str | None, Path]]:
    files = []
    for path in sorted(paths_at(pattern) if is_url(pattern) else _local_paths(pattern), key=_natural_order):
        files += _folder(path, split, assumptions) if path.is_dir() else [(split or split_of_path(public(path)), path)]
    return files


def _local_paths(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    if path.exists() or not glob.has_magic(pattern):
        return [path]
    if not (found := glob.glob(str(path), recursive=True)):  # noqa: PTH207
        raise InputError(f"no file matches {pattern!r}")
    return list(map(Path, found))


def _folder(folder: Path, split: str | None, assumptions: list[str]) -> list[tuple[str | None, Path]]:
    paths = sorted((path for path in folder.rglob("*") if is_table_in(path, folder)), key=_natural_order)
    if not paths:
        raise InputError(f"{folder} holds no CSV, TSV, JSON, Excel, Parquet, Arrow or .npy file")
    plain = {name for path in paths if unpacked_name(path) == path for name in (path, path.with_suffix(""))}
    if twins := [path for path in paths if path != unpacked_name(path) in plain]:
        assumptions.append(f"Not read, because it is also there unpacked: {listed(map(str, twins))}.")
    return _named_only(
        [(split or split_of_path(path, folder), path) for path in paths if path not in twins], assumptions
    )


def _tables(
    path: Path, split: str | None, given: str | None, assumptions: list[str]
) -> list[tuple[str | None, Stored]]:
    """An archive of several tables is read as a folder is."""
    tables = {Path(table.name): table for table in tables_in(path)}
    if len(tables) == 1:
        (table,) = tables.values()
        return [(split or (split_of_path(Path(table.member.filename)) if table.member else None), table)]
    members = sorted(tables, key=_natural_order)
    named = [(given or split_of_path(Path(*member.parts[-2:])) or split, member) for member in members]
    return [(name, tables[member]) for name, member in _named_only(named, assumptions)]


def _named_only(files: list[tuple[str | None, Path]], assumptions: list[str]) -> list[tuple[str | None, Path]]:
    if any(name for name, _ in files) and (others := [str(path) for name, path in files if not name]):
        assumptions.append(f"Not read, because no split is in the name: {listed(others)}.")
        return [(name, path) for name, path in files if name]
    return files


def is_table_in(path: Path, folder: Path) -> bool:
    name = path.relative_to(folder)
    if path.suffix.lower() == ".zip":
        return is_table_name(name.with_suffix(".csv")) and holds_tables(path)
    return is_table_name(name) and path.is_file()


def _natural_order(path: Path | str) -> list[Any]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path))]
