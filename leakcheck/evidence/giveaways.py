"""Ways of giving part of the target away, which a column's score does not show."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, Mask
from leakcheck.evidence.problem import Problem
from leakcheck.evidence.ranking import codes_of
from leakcheck.evidence.significance import binomial_tail, hypergeometric_tail

IMPURITY = 0.1  # of what the other outcomes' share would be by chance
WIDEST_SET = 0.6  # the share of the rows that several outcomes may cover and still say something
MOST_BANDS, GLANCE_ROWS = 20, 200
FEWEST_UNITS, MOST_CHOSEN = 5, 0.9  # or else it does not show how the chosen rows are scattered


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


@dataclass(frozen=True)
class Agreement:
    """A column's values stand for the classes, one each, and mostly for the right one."""

    share: float
    by_chance: float
    p_value: float

    @property
    def kappa(self) -> float:
        return (self.share - self.by_chance) / (1 - self.by_chance)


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
            size = int(last) + 1
            is_implied = np.isin(problem.outcomes, order[:size])
            # Where there is no exception, the furthest row sets the cut, so that only the direction was chosen.
            cuts = 2 if purity[last] == 1 else 2 * len(order)
            tries = min(math.comb(len(order), size), 10**300) if problem.classes else cuts
            p_value = _overlap_p_value(problem, is_chosen, is_implied) * tries
            examples = np.flatnonzero(is_chosen & is_implied)
            yield Implication(state, int(counts.sum()), size, purity[last], usual[last], p_value, examples)


def _overlap_p_value(problem: Problem, is_chosen: Mask, is_implied: Mask) -> float:
    """Rows of one unit count as one, unless the chosen rows are scattered over the units."""
    worth = max(problem.count_units(is_chosen) / is_chosen.sum(), 1 / _clustering(problem, is_chosen, is_implied))
    draws, population = worth * is_chosen.sum(), max(worth * len(is_chosen), problem.count_units())
    return hypergeometric_tail(draws * is_implied[is_chosen].mean(), draws, population * is_implied.mean(), population)


def _clustering(problem: Problem, is_chosen: Mask, among: Mask) -> float:
    """How many times more the units' counts of chosen rows vary than they would if each row were chosen alone."""
    sizes, chosen = np.bincount(problem.units[among]), np.bincount(problem.units[among], is_chosen[among])
    sizes, chosen, share = sizes[sizes > 0], chosen[sizes > 0], float(is_chosen[among].mean())
    if len(sizes) < FEWEST_UNITS or share > MOST_CHOSEN:
        return math.inf
    return max(float(np.sum((chosen - sizes * share) ** 2 / sizes)) / (share * (1 - share) * (len(sizes) - 1)), 1.0)


def agreement(problem: Problem, values: pl.Series) -> Agreement | None:
    """Of a column that has a value for each class, and no other."""
    if not problem.classes or values.head(GLANCE_ROWS).n_unique() > problem.classes + 1:
        return None
    codes = codes_of(values)
    if codes.max() + 1 != problem.classes or problem.classes > MOST_BANDS:
        return None
    codes, outcomes = codes[codes >= 0], problem.outcomes[codes >= 0]
    counts = np.bincount(codes * problem.classes + outcomes, minlength=problem.classes**2).reshape(problem.classes, -1)
    class_of = (counts / np.maximum(counts.sum(axis=0), 1)).argmax(axis=1)
    if len(set(class_of)) < problem.classes or 2 * len(codes) < len(values):
        return None
    is_right = class_of[codes] == outcomes
    share, by_chance = (
        float(is_right.mean()),
        float(counts.sum(axis=1) @ counts.sum(axis=0)[class_of]) / len(codes) ** 2,
    )
    units = problem.count_units(values.is_not_null().to_numpy())
    p_value = binomial_tail(share * units, units, by_chance) * math.factorial(problem.classes)
    return Agreement(share, by_chance, p_value)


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
