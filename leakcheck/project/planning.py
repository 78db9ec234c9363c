"""Decides which checks a command stands for. This module imports no data library."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from leakcheck.errors import InputError, unknown
from leakcheck.files import local_path
from leakcheck.paths import is_address, matches_of, parted, title_of
from leakcheck.project.check import Check, Kind, only
from leakcheck.project.configuration import OWN_FILE, PYPROJECT, Configuration
from leakcheck.settings import Choice, OutputSettings
from leakcheck.wording import without_secrets


def configured(configuration: Configuration | None, kinds: Sequence[Kind], flags: Mapping[str, Any]) -> list[Check]:
    """Every configured check of these kinds, or the one that `--name` picks."""
    if configuration is None:
        raise InputError(
            f"no files are named, and no {OWN_FILE} or [tool.leakcheck] in {PYPROJECT} lists any. "
            "Name the files to check, or run `leakcheck init`."
        )
    checks = [each for each in configuration.checks if each.kind in kinds]
    if not checks:
        raise InputError(f"{configuration.path} lists no {' or '.join(kind.key for kind in kinds)}")
    flags = dict(flags)
    if (name := flags.pop("name", None)) is not None:
        titles = [each.title for each in checks]
        if name not in titles:
            raise unknown("check named", name, titles, str(configuration.path))
        checks = [checks[titles.index(name)]]
    checks = [each.with_flags(flags) for each in checks]
    return _with_own_files(_with_own_files(checks, "html"), "rows")


def named(configuration: Configuration | None, kind: Kind, paths: Sequence[str], flags: Mapping[str, Any]) -> Check:
    """The check of these paths. It takes all the options of the one entry for the same files, if there is one.

    Other files get the project's choice of rules, but no roles, which describe columns that they may not have.
    """
    options: dict[str, Any] = {}
    if configuration is not None:
        files = _files(paths)
        entries = [each for each in configuration.checks if each.kind.key == kind.key]
        same = [each for each in entries if files and _files(each.paths) == files]
        same = [each for each in same if each.title == flags.get("name")] or same
        options = same[0].options if len(same) == 1 else only(configuration.shared, Choice, OutputSettings)
    title = flags.get("name") or options.get("name") or title_of(paths)
    configured_in = str(configuration.path) if configuration and options else ""
    return Check(kind, paths, options, title, configured_in).with_flags(flags)


def _files(paths: Sequence[str]) -> set[Path | str]:
    """An address is known without its signature, which is renewed from time to time."""
    addresses = [without_secrets(parted(each)[1]) for each in paths if is_address(each)]
    return {*addresses, *(path.resolve() for each in paths if not is_address(each) for path in matches_of(each))}


def _with_own_files(checks: list[Check], option: str) -> list[Check]:
    """Checks that would all write report.html write report-NAME.html instead."""
    wanted = [each.options.get(option) for each in checks]
    words = [re.sub(r"\W+", "-", each.title).strip("-")[-60:] for each in checks]
    renamed = list(checks)
    for position, (check, file, word) in enumerate(zip(checks, wanted, words, strict=True)):
        if file and wanted.count(file) > 1:
            is_distinct = word and [each.casefold() for each in words].count(word.casefold()) == 1
            path = local_path(file)
            path = path.with_stem(f"{path.stem}-{word if is_distinct else position + 1}")
            renamed[position] = replace(check, options=check.options | {option: str(path)})
    return renamed
