"""`leakcheck.audit` and `leakcheck.audit_cv`."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from leakcheck.baseline.comparing import less_baseline, with_baseline
from leakcheck.baseline.subjects import DataRows
from leakcheck.data.dataset import Dataset
from leakcheck.data.opening import open_dataset
from leakcheck.data.splits.assignment import Assignment
from leakcheck.data.splits.finding import find_assignment
from leakcheck.data.splits.loaded import Loaded
from leakcheck.data.splits.names import is_fold
from leakcheck.data.splits.splitter import from_splitter
from leakcheck.errors import InputError
from leakcheck.report import Report
from leakcheck.results.finding import Severity
from leakcheck.results.outcome import Judgements
from leakcheck.rules.engine import choose, judge
from leakcheck.rules.registry import rule_named
from leakcheck.settings import AuditSettings, DataSettings, Reading, Roles
from leakcheck.wording import counted, listed, without_secrets

MENDED_BY_SPLITTING = ("duplicates", "groups", "time", "graph")


def audit(data: Any, **options: Any) -> Report:
    """Check a dataset and its split for leaks.

    `data` is a path, a list of paths, a table (pandas, Polars, Arrow or NumPy), or a mapping from split names to
    these or to `(X, y)` pairs. The options are the command's flags, with underscores. Bad input raises `InputError`.
    """
    return _audit(data, AuditSettings.of(options), find_assignment)


def audit_cv(splitter: Any, data: Any, y: Any = None, *, groups: Any = None, **options: Any) -> Report:
    """Check every fold that a scikit-learn splitter, or a list of `(train, test)` positions, makes of one table.

    The splitter is given the target and the first group. `y` and `groups` may be arrays, as in `cross_val_score`.
    """
    arrays = {role: value for role, value in (("target", y), ("group", groups)) if value is not None}
    arrays = {
        role: value if isinstance(value, str) or hasattr(value, "shape") else np.asarray(value)
        for role, value in arrays.items()
    }
    return _audit(data, AuditSettings.of(options | arrays), partial(from_splitter, splitter, data))


def _audit(data: Any, settings: AuditSettings, assign: Callable[[Loaded], Assignment]) -> Report:
    rules = choose(settings, "audit")
    with open_dataset(data, settings, assign) as dataset:
        return report_on(dataset, judge(rules, dataset), data, settings)


def report_on(
    dataset: Dataset, judgements: Judgements, data: Any, settings: AuditSettings, command: str = "audit"
) -> Report:
    """`data` is what the user gave, so that the report can spell out commands."""
    source, sizes = dataset.assignment.source, dataset.assignment.sizes
    paths = _path_arguments(data)
    if source == "simulated":  # a split that nobody made proves no leak
        capped = [
            replace(each, severity=Severity.WARNING) if each.severity is Severity.ERROR else each
            for each in judgements.findings
        ]
        judgements = replace(judgements, findings=capped)
        if settings.update_baseline:
            raise InputError("the data has no split, so there is nothing to record in a baseline")
    else:
        judgements = less_baseline(judgements, settings, DataRows(paths, dataset))
    needs_new_split = source == "simulated" or any(
        each.severity is Severity.ERROR and rule_named(each.rule).family in MENDED_BY_SPLITTING
        for each in judgements.findings
    )
    arguments = shlex.join(paths)
    return Report(
        judgements=judgements,
        subject=arguments or listed(dataset.origins.names, 3),
        extent=_extent(sizes),
        command=arguments and without_secrets(f"leakcheck {command} {arguments} {settings.flags()}".strip()),
        remedy=_split_command(arguments, settings, sizes) if needs_new_split else "",
        fail_on=Severity(settings.fail_on),
        splits=sizes,
        split_source=source,
        assumptions=dataset.assumptions,
        origins=dataset.origins,
        inputs=with_baseline(dataset.inputs, settings),
    )


def _extent(sizes: Mapping[str, int]) -> str:
    folds = [size for name, size in sizes.items() if is_fold(name)]
    named = [f"{size:,} {name}" for name, size in sizes.items() if not is_fold(name)]
    return ", ".join(([listed(named) + " rows"] if named else []) + ([counted(len(folds), "fold")] if folds else []))


def _path_arguments(data: Any) -> list[str]:
    """The data as it is typed in a shell, or nothing if it is not all files."""
    items: Sequence[tuple[str, Any]]
    if isinstance(data, Mapping):
        items = [
            (f"{name}=", item)
            for name, value in data.items()
            for item in (value if isinstance(value, list) else [value])
        ]
    else:
        items = [("", item) for item in (data if isinstance(data, list | tuple) else [data])]
    if not all(isinstance(item, str | os.PathLike) for _, item in items):
        return []
    return [prefix + without_secrets(os.fspath(item)) for prefix, item in items]


def _split_command(arguments: str, settings: DataSettings, sizes: Mapping[str, int]) -> str:
    if not arguments:
        return "leakcheck.split(data, ...) with the same roles"
    old_column = shlex.join(["--split", settings.split]) if isinstance(settings.split, str) else ""
    folds = f"--folds {len(sizes)}" if len(sizes) > 1 and all(map(is_fold, sizes)) else ""
    options = [settings.flags(Roles), settings.flags(Reading), old_column, folds]
    return " ".join(filter(None, ["leakcheck split", arguments, *options, "-o fixed.csv"]))
