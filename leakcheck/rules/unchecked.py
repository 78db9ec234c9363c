"""Names the rows that a rule could not look at, so that they never pass silently."""

from collections.abc import Iterator, Sequence

import numpy as np

from leakcheck.arrays import Mask
from leakcheck.data.dataset import Dataset
from leakcheck.errors import InputError
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.findings import about_rows, in_each_split


def unchecked_rows(
    data: Dataset,
    is_unchecked: Mask,
    predicate: str,
    fix: str,
    columns: Sequence[str],
    severity: Severity = Severity.WARNING,
) -> Iterator[Finding]:
    """A finding for each split with such rows. `predicate` is written as for `about_rows`."""
    for matches in in_each_split(data, is_unchecked):
        yield about_rows(data, None, matches, severity, predicate, fix, columns=columns)


def require_some_checked(data: Dataset, is_unchecked: Mask, lack: str, fix: str, columns: Sequence[str]) -> None:
    """Refuse a split in which no row can be checked."""
    for comparison in data.comparisons if is_unchecked.any() else ():
        for side in (comparison.train, comparison.held_out):
            if np.all(is_unchecked[side.rows]):
                (first,) = data.excerpts(side.rows[:1], columns)
                held = "".join(f", {name}={value!r}" for name, value in first.cells.items())
                raise InputError(f"no {side.name} row has {lack} (the first is {first.place}{held}). {fix}")
