from collections.abc import Iterator

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison, Side
from leakcheck.data.splits.names import TRAIN
from leakcheck.errors import NotChecked
from leakcheck.evidence.labels import Levels, categorical_columns, levels_of
from leakcheck.evidence.links.keyed import count_distinct
from leakcheck.evidence.links.link import NONE, Links
from leakcheck.evidence.significance import binomial_tail
from leakcheck.evidence.spellings import respellings
from leakcheck.evidence.units import coarsest_units, entities_kept_apart
from leakcheck.results.finding import Finding, Matches, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import about_rows
from leakcheck.wording import counted, percent

NO_ROWS = np.arange(0)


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

    Values that train has in another case or spacing, in quotes, or with a closing full stop are named as that. For the
    target, one such row is enough.
    """
    names = categorical_columns(data)
    if not names:
        raise NotChecked("no column holds categories")
    comparisons = [each for each in data.comparisons if each.train.name == TRAIN]
    for name in names:
        levels, is_target = levels_of(data, name, as_spelled=True), name == data.columns.target
        for comparison in comparisons:
            rows = _unseen_rows(levels, comparison)
            if not len(rows) or (not is_target and len(rows) < min_share * comparison.held_out.size):
                continue
            expected, p_value = _by_chance(data, levels, comparison)
            respelled = _respelled_rows(data, name, comparison, rows)
            if p_value >= alpha / len(names) / len(comparisons):
                if is_target and respelled:
                    yield _spelling_finding(data, comparison, name, respelled)
            elif len(respelled) == len(rows):
                yield _spelling_finding(data, comparison, name, respelled)
            elif not _names_entities(data, comparison, name):
                yield _unseen_finding(data, comparison, name, levels, rows, expected, len(respelled))


def _unseen_rows(levels: Levels, comparison: Comparison) -> Ints:
    is_unseen = np.append(levels.counts(comparison.train) == 0, False)
    return np.flatnonzero(comparison.held_out.mask & is_unseen[levels.of_row]) if is_unseen.any() else NO_ROWS


def _by_chance(data: Dataset, levels: Levels, comparison: Comparison) -> tuple[float, float]:
    """The share of new values that sampling explains, and the chance of as many as there are."""
    seen, held_out = (_sightings(data, levels, side) for side in (comparison.train, comparison.held_out))
    new, once = int(held_out[seen == 0].sum()), int(np.count_nonzero(seen == 1))
    expected, share = once / max(seen.sum(), 1), held_out.sum() / (held_out.sum() + seen.sum())
    return expected, binomial_tail(new, new + once, share) if new >= 2 * expected * held_out.sum() else 1.0


def _respelled_rows(data: Dataset, name: str, comparison: Comparison, rows: Ints) -> Matches:
    """Those of the rows whose value train has in another spelling, each with such a training row."""
    if not respellings(data, name):
        return Matches(comparison.held_out.name, NO_ROWS)
    matches = Links((name,), levels_of(data, name).of_row).crossing(comparison)
    return matches[np.isin(matches.rows, rows)]


def _names_entities(data: Dataset, comparison: Comparison, name: str) -> bool:
    """New patients are what a split by patient is for."""
    apart = entities_kept_apart(data, comparison)
    return any(each.key.spec == name and each.is_evident_without(data.columns.target) for each in apart)


def _spelling_finding(data: Dataset, comparison: Comparison, name: str, matches: Matches) -> Finding:
    return about_rows(
        data,
        comparison,
        matches,
        Severity.WARNING,
        f"has|have a {name} that differs from train's only in spelling: case, spacing or punctuation.",
        f"Spell {name} alike in every split. To a model, each spelling is a different value.",
        columns=[name],
        other_spellings=len(matches),
    )


def _unseen_finding(
    data: Dataset, comparison: Comparison, name: str, levels: Levels, rows: Ints, expected: float, respelled: int
) -> Finding:
    values = count_distinct(levels.of_row[rows])
    spelling = f" In {counted(respelled, 'row')}, only the spelling differs." if respelled else ""
    return about_rows(
        data,
        comparison,
        Matches(comparison.held_out.name, rows),
        Severity.WARNING,
        f"has|have a {name} that train lacks ({counted(values, 'value')}); "
        f"sampling explains about {percent(expected)}.{spelling}",
        "Spell the values alike in every split, stratify, or merge rare ones.",
        columns=[name],
        values=values,
        expected_share=expected,
        other_spellings=respelled,
    )


def _sightings(data: Dataset, levels: Levels, side: Side) -> Ints:
    """For each level, the groups or rows that have it."""
    if not data.columns.group:
        return levels.counts(side)
    rows = side.rows
    rows = rows[levels.of_row[rows] != NONE]
    pairs = np.unique(coarsest_units(data)[rows].astype(np.int64) * len(levels) + levels.of_row[rows])
    return np.bincount(pairs % len(levels), minlength=len(levels))
