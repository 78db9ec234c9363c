"""Finds and reads the configuration. Every later release must read what this one does."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import Field, dataclass, fields
from pathlib import Path
from typing import Any

from leakcheck.errors import InputError, unknown
from leakcheck.files import local_path
from leakcheck.logs.settings import LogSettings
from leakcheck.paths import is_address, moved, parted, relative, title_of
from leakcheck.project.check import KINDS, Check, Kind, Options, is_path, merged, several
from leakcheck.settings import AuditSettings, OutputSettings, Settings, checked

OWN_FILE, PYPROJECT = "leakcheck.toml", "pyproject.toml"
TEXT_TYPES = (str | None, tuple[str, ...])


@dataclass(frozen=True)
class Configuration:
    path: Path
    shared: Options  # the top-level keys
    checks: Sequence[Check]  # with the shared options merged in


def find(given: str | Path | None = None, start: Path | None = None) -> Configuration | None:
    """The file given, or else the nearest configuration from `start` up to the top of the repository."""
    if given is not None:
        path = local_path(given)
        if (found := _load(path)) is None:
            raise InputError(f"{path} has no [tool.leakcheck] table")
        return found
    here = (start or Path.cwd()).resolve()
    for folder in (here, *here.parents):
        paths = [Path(relative(folder / name, Path())) for name in (OWN_FILE, PYPROJECT) if (folder / name).is_file()]
        present = list(filter(None, map(_load, paths)))
        if len(present) > 1:
            raise InputError(f"both {paths[0]} and {paths[1]} configure leakcheck. Keep one, or choose with --config.")
        if present or (folder / ".git").exists():
            return next(iter(present), None)
    return None


def _load(path: Path) -> Configuration | None:
    content = path.read_bytes()
    if path.name == PYPROJECT and b"leakcheck" not in content:
        return None  # another tool's mistakes are not ours to report
    try:
        table = _own_table(path, tomllib.loads(content.decode("utf-8-sig")))
        return None if table is None else _configuration(path, table)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _own_table(path: Path, document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    if path.name == OWN_FILE and tools is not None:
        raise InputError("leave out the prefix tool.leakcheck in this file, as in [[datasets]]")
    if path.name == PYPROJECT or tools is not None:
        return tools.get("leakcheck") if isinstance(tools, dict) else None
    return document


def _configuration(path: Path, table: Any) -> Configuration:
    if not isinstance(table, dict):
        raise InputError("tool.leakcheck must be a table")
    lists = [kind.key for kind in KINDS]
    shared = _options(table, path.parent, (AuditSettings, LogSettings), "the top-level table", lists, refused="name")
    checks: list[Check] = []
    for kind in KINDS:
        for where, entry in _entries(table, kind):
            own = _options(entry, path.parent, (kind.settings,), where, [kind.paths_key], refused="format")
            written = _paths(entry.get(kind.paths_key), kind, where)
            title = _distinct(own.get("name"), title_of(written), [each.title for each in checks])
            if title != title_of(written):
                own["name"] = title
            paths = [_from_here(each, path.parent) for each in written]
            checks.append(Check(kind, paths, merged(kind.own(shared), own), title))
    return Configuration(path, shared, checks)


def _entries(table: Mapping[str, Any], kind: Kind) -> Iterator[tuple[str, Mapping[str, Any]]]:
    entries = table.get(kind.key, [])
    if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        raise InputError(f"{kind.key} must be a list of tables: start each with double brackets, as in [[{kind.key}]]")
    yield from ((f"{kind.key} entry {number}", entry) for number, entry in enumerate(entries, 1))


def _options(
    table: Mapping[str, Any], folder: Path, kinds: Sequence[type[Settings]], where: str, own: list[str], refused: str
) -> Options:
    """The table's options, checked, and with their paths as they hold in the working folder."""
    declared = {each.name: each for kind in (*kinds, OutputSettings) for each in fields(kind)}
    options = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if key in own:
            continue
        if name in (refused, "update_baseline"):
            raise InputError(f"{key} cannot be set in {where}")
        if name not in declared:
            raise unknown("key", key, [*own, *(each.replace("_", "-") for each in declared)], where)
        options[name] = _value(declared[name], key, value, folder)
    return options


def _value(declared: "Field[Any]", key: str, written: Any, folder: Path) -> Any:
    is_one_ignore = declared.name == "ignore" and isinstance(written, dict) and "rule" in written
    value = checked(declared, [written] if is_one_ignore else written)
    names_files = is_path(declared.name, value)
    items = value if isinstance(value, tuple) else [value]
    if (names_files or declared.type in TEXT_TYPES) and not all(isinstance(each, str) for each in items):
        raise InputError(f"{key} takes text in quotes, not {written!r}")
    if not names_files:
        return value
    return tuple(_from_here(each, folder) for each in value) if isinstance(value, tuple) else _from_here(value, folder)


def _from_here(argument: str, folder: Path) -> str:
    is_anchored = is_address(argument) or Path(parted(argument, folder)[1]).expanduser().is_absolute()
    return argument if is_anchored or folder == Path() else moved(argument, folder, Path())


def _paths(value: Any, kind: Kind, where: str) -> list[str]:
    """One path, a list, or a table from the names of splits to either."""
    by_prefix = {f"{name}=": each for name, each in value.items()} if isinstance(value, dict) else {"": value}
    pairs = [(key, each) for key, items in by_prefix.items() for each in several(items)]
    if not pairs or not all(isinstance(path, str) and path for _, path in pairs):
        raise InputError(f"{where} needs {kind.paths_key}, which is a path or a list of paths")
    return [prefix + path for prefix, path in pairs]


def _distinct(name: str | None, default: str, taken: list[str]) -> str:
    if name in taken:
        raise InputError(f"two entries are named {name!r}")
    titles = (default, *(f"{default} ({number})" for number in range(2, len(taken) + 2)))
    return name or next(title for title in titles if title not in taken)
