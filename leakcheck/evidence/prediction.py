"""How well one column predicts the target, on rows and groups that the mapping was not fitted on."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.features import is_classification, target_of
from leakcheck.evidence.links.equal_rows import copies
from leakcheck.evidence.sample import fitting_sample
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.significance import binomial_tail, normal_tails
from leakcheck.evidence.units import group_units, own_unit_if_none
from leakcheck.execution.table import ROW
from leakcheck.randomness import scramble

FOLDS, FEWEST_ROWS, COARSE_BINS = 5, 20, 20


@dataclass(frozen=True)
class Skill:
    score: float  # the share of a blind guess's error that is removed: 0 for none, 1 for all
    p_value: float
    is_exact: bool = False


@dataclass(frozen=True, eq=False)
class Problem:
    """The target of the sampled rows outside test: class numbers, or ranks from 0 to 1."""

    rows: pl.DataFrame
    target: Floats
    classes: int  # 0 for regression
    units: Ints  # rows that hang together share a unit, and so a fold
    folds: Ints

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1


@shared
def problem_of(data: Dataset) -> Problem:
    name, rows = target_of(data), fitting_sample(data)
    if len(rows) < FEWEST_ROWS or rows[name].n_unique() < 2:
        raise NotChecked(f"needs {FEWEST_ROWS} labelled rows outside test, with differing labels")
    if is_classification(data):
        target, classes = rows[name].rank("dense").to_numpy() - 1.0, rows[name].n_unique()
    else:
        target, classes = ranks(rows[name]), 0
    units = _units(data, rows[ROW].to_numpy())
    folds = np.argsort(np.argsort(scramble(np.arange(units.max() + 1)))) % FOLDS
    return Problem(rows, target, classes, units, folds[units])


def ranks(values: pl.Series) -> Floats:
    return np.asarray((values.rank("average").to_numpy() - 0.5) / values.count())


def _units(data: Dataset, rows: Ints) -> Ints:
    """Groups where there are enough of them, and otherwise sets of copies."""
    for units in group_units(data):
        if (numbered := np.unique(units[rows], return_inverse=True)[1]).max() + 1 >= FEWEST_ROWS:
            return numbered
    try:
        return np.unique(own_unit_if_none(copies(data).nodes)[rows], return_inverse=True)[1]
    except NotChecked:
        return np.arange(len(rows))


def skill_of(problem: Problem, values: pl.Series) -> Skill:
    """The best of looking the value up, looking its neighbourhood up, and for regression, following its order."""
    codes = values.rank("dense").fill_null(0).to_numpy().astype(np.intp)  # blanks are level 0
    is_ordered = values.dtype != pl.String
    skills = [_lookup(problem, codes, is_ordered)]
    if is_ordered and codes.max() > COARSE_BINS:
        skills.append(trend_skill(problem, values))
    if is_ordered and not problem.classes:
        skills.append(_monotone(problem, values))
    return max(skills, key=lambda skill: (skill.is_exact, skill.score))


def trend_skill(problem: Problem, values: pl.Series) -> Skill:
    """Of looking up which stretch of the column's order a value is in."""
    bins = np.nan_to_num(np.floor(ranks(values) * min(COARSE_BINS, len(values) // 5)) + 1).astype(np.intp)
    return _lookup(problem, bins, is_ordered=True)


def _lookup(problem: Problem, codes: Ints, is_ordered: bool) -> Skill:
    """Predict each fold by what the others hold at the same code, or at the nearest one."""
    guess, is_covered = np.zeros(len(codes)), np.zeros(len(codes), bool)
    size = int(codes.max()) + 1
    for fold in range(FOLDS):
        is_held = problem.folds == fold
        if is_held.all():
            return Skill(0.0, 1.0)
        table = _fit(problem, codes[~is_held], problem.target[~is_held], size)
        is_covered[is_held] = ~np.isnan(table[codes[is_held]])
        known = np.flatnonzero(~np.isnan(table[1:])) + 1
        if is_ordered and len(known):
            wanted = np.arange(1, size)
            table[1:] = table[known[np.searchsorted((known[1:] + known[:-1]) / 2, wanted)]]
        guess[is_held] = np.nan_to_num(table[codes[is_held]], nan=_blind_guess(problem))
    return _scored(problem, guess, _is_function(problem, codes, is_ordered, is_covered))


def _fit(problem: Problem, codes: Ints, target: Floats, size: int) -> Floats:
    """The commonest class or the mean rank at each code, and NaN at an unseen code."""
    if not problem.classes:
        counts = np.bincount(codes, minlength=size)
        return np.where(counts > 0, np.bincount(codes, target, size) / np.maximum(counts, 1), np.nan)
    cells, counts = np.unique(codes * problem.classes + target.astype(np.intp), return_counts=True)
    commonest_last = cells[np.argsort(counts, kind="stable")]
    table = np.full(size, np.nan)
    table[commonest_last // problem.classes] = commonest_last % problem.classes
    return table


def _is_function(problem: Problem, codes: Ints, is_ordered: bool, is_covered: Mask) -> bool:
    """Whether each code has one target, in a way that any all-distinct column would not achieve as well."""
    table = np.full(codes.max() + 1, np.nan)
    table[codes] = problem.target
    if not np.array_equal(table[codes], problem.target):
        return False
    steps = np.count_nonzero(np.diff(table[~np.isnan(table)]))
    return bool(is_covered.mean() >= 0.9 or (is_ordered and 0 < steps <= problem.classes))


def _blind_guess(problem: Problem) -> float:
    return float(np.bincount(problem.target.astype(np.intp)).argmax() if problem.classes else problem.target.mean())


def _scored(problem: Problem, guess: Floats, is_function: bool) -> Skill:
    target = problem.target
    if not problem.classes:
        score = max(1 - float(np.mean((guess - target) ** 2) / target.var()), 0.0)
        return Skill(score, _correlation_p_value(score, problem.unit_count), is_function and score > 0.8)
    is_rare = target != _blind_guess(problem)
    score = max(1 - np.count_nonzero(guess != target) / np.count_nonzero(is_rare), 0.0)
    # Getting the commonest class right proves little, so the evidence is in the others.
    trials = len(np.unique(problem.units[is_rare]))
    shares = np.bincount(guess.astype(np.intp), minlength=problem.classes) / len(guess)
    chance = float(shares[target[is_rare].astype(np.intp)].mean())
    p_value = binomial_tail(float(np.mean(guess[is_rare] == target[is_rare])) * trials, trials, chance)
    return Skill(score, p_value, score >= 0.995 or (is_function and score > 0.6))


def _monotone(problem: Problem, values: pl.Series) -> Skill:
    is_filled = values.is_not_null().to_numpy()
    own, target = ranks(values)[is_filled], problem.target[is_filled]
    if len(own) < FEWEST_ROWS or not own.std() or not target.std():
        return Skill(0.0, 1.0)
    fit = float(np.corrcoef(own, ranks(pl.Series(target)))[0, 1] ** 2)
    p_value = _correlation_p_value(fit, len(np.unique(problem.units[is_filled])))
    # Where most values are tied, such as zeros, ranks agree without the values saying much.
    is_varied = len(np.unique(own)) >= FEWEST_ROWS / 2 and own.var() > 0.06
    return Skill(fit * float(is_filled.mean()), p_value, fit >= 0.9999 and is_varied and is_filled.mean() >= 0.5)


def _correlation_p_value(r_squared: float, units: int) -> float:
    return normal_tails(float(np.arctanh(min(np.sqrt(r_squared), 1 - 1e-12)) * np.sqrt(max(units - 3, 0))))
