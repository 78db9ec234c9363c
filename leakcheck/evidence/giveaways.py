"""Ways of giving part of the target away, which a column's score does not show."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, Mask
from leakcheck.evidence.problem import Problem
from leakcheck.evidence.significance import binomial_tail

IMPURITY = 0.1  # of what the other outcomes' share would be by chance
WIDEST_SET = 0.6  # the share of the rows that several outcomes may cover and still say something
MOST_BANDS, GLANCE_ROWS = 20, 200


@dataclass(frozen=True)
class Implication:
    """Being filled, or being blank, all but settles that the outcome is one of a few."""

    state: str
    rows: int
    outcomes: int
    purity: float  # those outcomes' share of these rows
    usual: float  # and of all rows
    p_value: float
    examples: Ints  # among the problem's rows


def implication(problem: Problem, values: pl.Series) -> Implication | None:
    """The most significant one."""
    if not 0 < values.null_count() < len(values):
        return None
    is_blank = values.is_null().to_numpy()
    found = [*_implications(problem, "filled", ~is_blank), *_implications(problem, "blank", is_blank)]
    return min(found, key=lambda each: each.p_value, default=None)


def _implications(problem: Problem, state: str, is_chosen: Mask) -> Iterator[Implication]:
    totals = np.bincount(problem.outcomes)
    counts = np.bincount(problem.outcomes[is_chosen], minlength=len(totals))
    ascending = np.flatnonzero(totals)
    likeliest_first = ascending[np.argsort(-counts[ascending] / totals[ascending], kind="stable")]
    for order in [likeliest_first] if problem.classes else [ascending, ascending[::-1]]:
        purity, usual = counts[order].cumsum() / counts.sum(), totals[order].cumsum() / totals.sum()
        is_narrow = (usual <= WIDEST_SET) | (np.arange(len(order)) == 0)
        for last in np.flatnonzero(is_narrow & (1 - purity <= IMPURITY * (1 - usual))):
            units, size = problem.count_units(is_chosen), int(last) + 1
            tries = min(math.comb(len(order), size), 10**300) if problem.classes else 2 * len(order)
            p_value = binomial_tail(purity[last] * units, units, usual[last]) * tries
            examples = np.flatnonzero(is_chosen & np.isin(problem.outcomes, order[:size]))
            yield Implication(state, int(counts.sum()), size, purity[last], usual[last], p_value, examples)


def coarsening_p_value(problem: Problem, values: pl.Series) -> float:
    """Of a column that is the target with classes merged, or cut into bands. It is 1 for any other column."""
    if values.head(GLANCE_ROWS).n_unique() > (problem.classes or MOST_BANDS):
        return 1.0
    ordered, target = values.gather(problem.order), problem.target[problem.order]
    changes = ordered[1:].ne_missing(ordered[:-1]).to_numpy()
    if (changes & (target[1:] == target[:-1])).any():
        return 1.0
    shares = ordered.unique_counts().to_numpy() / len(ordered)
    steps = problem.classes or len(shares)
    if len(shares) < 2 or (not problem.classes and changes.sum() >= min(steps, MOST_BANDS)):
        return 1.0
    # But for the first of each step, every unit had to match the one before it.
    return float(np.sum(shares**2) ** max(problem.count_units() - steps, 0))
