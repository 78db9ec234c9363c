"""Builds the findings that count rows, so that they all read and point alike."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from leakcheck.arrays import Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.results.chart import Chart
from leakcheck.results.finding import Example, Finding, Matches, Severity
from leakcheck.wording import portion

EXAMPLES = 3
RESPLIT = "`leakcheck split` writes such a split."


def about_rows(
    data: Dataset,
    comparison: Comparison | None,
    matches: Matches,
    severity: Severity,
    predicate: str,
    fix: str,
    *,
    columns: Sequence[str] = (),
    shown: Iterable[str] = (),
    charts: Iterable[Chart] = (),
    telling: Matches | None = None,
    **details: Any,
) -> Finding:
    """A finding that reads '37 of 200 test rows (18.5%) PREDICATE'.

    Examples are the first of `telling`, or else of the matches, and show `shown`, or else `columns`.
    Write a verb that must agree with the count as `has|have`, at the start of the predicate.
    """
    sides = (comparison.train, comparison.held_out) if comparison else ()
    size = (
        next((side.size for side in sides if side.name == matches.split), None) or data.assignment.sizes[matches.split]
    )
    verb, _, rest = predicate.partition(" ")
    verb = verb.split("|")[0 if len(matches) == 1 else -1]
    return Finding(
        severity,
        f"{portion(len(matches), size, matches.split)} {verb} {rest}",
        fix,
        splits=comparison.names if comparison else (matches.split,),
        columns=tuple(columns),
        rows=len(matches),
        details=details,
        examples=examples_of(data, telling or matches, list(shown) or columns),
        charts=tuple(charts),
        matches=matches,
    )


def in_each_split(data: Dataset, is_chosen: Mask) -> Iterator[Matches]:
    """The chosen rows of every split that has any."""
    for split in data.assignment.splits if is_chosen.any() else ():
        rows = data.assignment.rows_of(split)
        if matches := Matches(split, rows[is_chosen[rows]]):
            yield matches


def examples_of(data: Dataset, matches: Matches, columns: Sequence[str]) -> tuple[Example, ...]:
    first = matches[:EXAMPLES]
    subjects = data.excerpts(first.rows, columns, first.split)
    if first.partners is None:
        return tuple(map(Example, subjects))
    partners = data.excerpts(first.partners, columns, first.partner_split or "")
    similarities = [None] * len(first) if first.similarity is None else list(map(_rounded, first.similarity.tolist()))
    return tuple(map(Example, subjects, partners, similarities))


def _rounded(similarity: float) -> float:
    """Only what is the same reads as 1."""
    return min(round(similarity, 4), 0.9999) if similarity < 1 else 1.0
