"""`leakcheck.split`."""

import os
import shlex
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from leakcheck.data.dataset import Dataset
from leakcheck.data.formats.source import Source
from leakcheck.data.opening import ARRAY_ROLES, open_dataset
from leakcheck.data.splits.assignment import Assignment
from leakcheck.data.splits.loaded import Loaded
from leakcheck.files import local_path, protect
from leakcheck.settings import Roles
from leakcheck.splitting.checking import checked
from leakcheck.splitting.drops import warn_of_drops
from leakcheck.splitting.frames import like_given
from leakcheck.splitting.labelled import LabelledRows
from leakcheck.splitting.old_split import old_split
from leakcheck.splitting.plan import Plan
from leakcheck.splitting.planning import solved
from leakcheck.splitting.repairing import repaired
from leakcheck.splitting.settings import SplitSettings
from leakcheck.splitting.sizes import sizes_of
from leakcheck.splitting.summary import Summary, periods_of, shortfalls
from leakcheck.splitting.writing import require_writable, write
from leakcheck.wording import listed


def split(data: Any, output: str | os.PathLike[str] | None = None, **options: Any) -> Any:
    """Split a dataset so that nothing leaks.

    `data` is whatever `audit` takes, and the options are the command's flags, with underscores. Returns the same kind
    of table with a `split` column (with `folds`, a `fold` column), and warns if rows are dropped. With `output`, it
    writes that file instead and returns a summary. Raises `InputError` for bad input, and where no split exists.
    """
    settings = SplitSettings.of(options)
    shares = settings.shares()
    path = None if output is None else local_path(output)
    if path:
        require_writable(path, settings.force)
    sources: list[Source] = []

    def assign(loaded: Loaded) -> Assignment:
        sources.extend(each.source for each in loaded.inputs)  # the output is copied from these
        return old_split(loaded, settings)

    with open_dataset(data, settings, assign) as dataset:
        solve = partial(repaired, dataset) if settings.repair else partial(solved, shares=shares, seed=settings.seed)
        plan = checked(dataset, solve)
        if path is None:
            rows = LabelledRows(sources, [*dataset.assignment.columns, *_array_columns(settings, dataset)], plan)
            warn_of_drops(plan)
            return like_given(data, rows, dataset.origins)
        protect(path, dataset.inputs)
        rows = LabelledRows(sources, dataset.assignment.columns, plan)
        write(rows, path)
        return _summary(dataset, plan, shares, path, rows.column)


def _array_columns(settings: SplitSettings, data: Dataset) -> list[str]:
    """The columns that stand for roles given as arrays, and so are not the user's own."""
    changed = [role for role in ARRAY_ROLES if getattr(settings, role) is not getattr(data.settings, role)]
    given_as_arrays = [role for role in changed if getattr(settings, role) is not None and role != "split"]
    return data.columns.named_by(*given_as_arrays)


def _summary(data: Dataset, plan: Plan, shares: Mapping[str, float], path: Path, column: str) -> Summary:
    notes = list(shortfalls(data, plan, shares))
    if old := data.assignment.columns:
        notes.append(f"The new split takes the place of the old one in {listed(map(repr, old))}.")
    words = ["leakcheck audit", shlex.quote(str(path)), data.settings.flags(Roles)]
    if plan.has_folds and plan.is_in_time_order:
        words.append("--cv forward")
    return Summary(
        output=str(path),
        column=column,
        rows=len(data),
        splits=dict(zip(plan.names, sizes_of(plan.split_of_row, len(plan.names)).tolist(), strict=True)),
        asked=shares,
        periods=periods_of(data, plan),
        dropped=sum(plan.dropped.values()),
        causes=plan.dropped,
        notes=notes,
        assumptions=data.assumptions,
        audit=" ".join(filter(None, words)),
    )
