from collections.abc import Iterator

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison, Side
from leakcheck.data.splits.names import TRAIN
from leakcheck.errors import NotChecked
from leakcheck.evidence.labels import Levels, categorical_columns, levels_of
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.significance import binomial_tail
from leakcheck.evidence.units import coarsest_units
from leakcheck.results.finding import Finding, Matches, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import about_rows
from leakcheck.wording import counted, percent


@rule("shift")
def unseen_values(data: Dataset, *, min_share: float = 0.01, alpha: float = 0.005) -> Iterator[Finding]:
    """Classes or categories that train lacks, beyond what sampling explains.

    ## Why it matters
    A model cannot predict a class that it never saw, and has learned nothing about a new category. Often the splits
    just spell a value differently.

    ## Example
    Train writes `Male` and `Female`, and test writes `M` and `F`.

    ## How to fix it
    Spell the values alike, stratify the split, or merge rare categories.

    ## Method
    Any sample brings some new values: about as many, in proportion, as train has values that occur once (the
    Good-Turing rate). A finding needs twice that, significant at `alpha` for all columns together, and for a feature
    at least `min-share` of the held-out rows. With `--group`, a value counts once for each group.
    """
    names = categorical_columns(data)
    if not names:
        raise NotChecked("no column holds categories")
    comparisons = [each for each in data.comparisons if each.train.name == TRAIN]
    for name in names:
        levels = levels_of(data, name)
        for comparison in comparisons:
            least = 0 if name == data.columns.target else min_share
            if finding := _judge(data, comparison, name, levels, least, alpha / len(names) / len(comparisons)):
                yield finding


def _judge(
    data: Dataset, comparison: Comparison, name: str, levels: Levels, least: float, alpha: float
) -> Finding | None:
    is_unseen = levels.counts(comparison.train) == 0
    rows = comparison.held_out.rows
    rows = rows[np.append(is_unseen, False)[levels.of_row[rows]]]
    if not len(rows) or len(rows) < least * comparison.held_out.size:
        return None
    seen, held_out = (_sightings(data, levels, side) for side in (comparison.train, comparison.held_out))
    new, once = int(held_out[is_unseen].sum()), int(np.count_nonzero(seen == 1))
    share = held_out.sum() / (held_out.sum() + seen.sum())
    expected = once / max(seen.sum(), 1)
    if new < 2 * expected * held_out.sum() or binomial_tail(new, new + once, share) >= alpha:
        return None
    values = int(np.count_nonzero(held_out[is_unseen]))
    return about_rows(
        data,
        comparison,
        Matches(comparison.held_out.name, rows),
        Severity.WARNING,
        f"has|have a {name} that train lacks ({counted(values, 'value')}); "
        f"sampling explains about {percent(expected)}.",
        "Spell the values alike in every split, stratify, or merge rare ones.",
        columns=[name],
        values=values,
        expected_share=expected,
    )


def _sightings(data: Dataset, levels: Levels, side: Side) -> Ints:
    """For each level, the groups or rows that have it."""
    if not data.columns.group:
        return levels.counts(side)
    rows = side.rows
    rows = rows[levels.of_row[rows] != NONE]
    pairs = np.unique(coarsest_units(data)[rows].astype(np.int64) * len(levels) + levels.of_row[rows])
    return np.bincount(pairs % len(levels), minlength=len(levels))
