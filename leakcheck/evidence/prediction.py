"""How well one column predicts the target, on rows and groups that the mapping was not fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.evidence.problem import FEWEST_ROWS, FOLDS, Problem
from leakcheck.evidence.ranking import codes_of, ranks_of
from leakcheck.evidence.significance import binomial_tail, normal_tails

PROMISING, NEARLY_CERTAIN = 0.25, 0.9
MOST_TRIED, RUNNERS_UP = 50, 10
LEAST_FILLED, RECURRING = 0.1, 0.5  # shares of the rows
STRETCHES, ROWS_IN_STRETCH = 20, 5
EXACT_SCORE, EXACT_CORRELATION = 0.995, 0.9999
FUNCTION_SCORE, FUNCTION_COVERAGE = 0.7, 0.9  # asked of a column that gives each of its values one target


@dataclass(frozen=True)
class Skill:
    score: float = 0.0  # the share of a blind guess's error that is removed: 0 for none, 1 for all
    p_value: float = 1.0
    is_exact: bool = False
    is_by_order: bool = False  # as against by values that recur
    filled_share: float = 1.0  # below 1 if only the rows with a value were judged


def best_skills(problem: Problem, columns: Sequence[pl.Series]) -> dict[str, Skill]:
    """Of the promising columns, and of the next best for comparison. A column is judged where it is filled, too."""
    promises = {values.name: _promise(problem, values) for values in columns}
    promising = sum(each >= PROMISING for each in promises.values())
    count = max(min(promising, MOST_TRIED), sum(each >= NEARLY_CERTAIN for each in promises.values()))
    best = sorted(columns, key=lambda values: -promises[values.name])[: count and count + RUNNERS_UP]
    return {values.name: max(_skills(problem, values), key=_strength) for values in best}


def _skills(problem: Problem, values: pl.Series) -> Iterator[Skill]:
    yield skill_of(problem, values)
    if values.null_count() and (share := values.count() / len(values)) >= LEAST_FILLED:
        filled = problem.among(values.is_not_null().to_numpy())
        yield replace(skill_of(filled, values.drop_nulls()), filled_share=share)


def _strength(skill: Skill) -> tuple[bool, bool, float]:
    return skill.is_exact, skill.is_exact and not skill.is_by_order, skill.score


def _promise(problem: Problem, values: pl.Series) -> float:
    """How alike the targets of rows are that lie side by side in the column's order, from about 0 to 1.

    It takes one sort, and is high for every column with much skill, in all its rows or in the filled ones.
    """
    numbers = (values.rank("dense") if values.dtype == pl.String else values.to_physical()).to_numpy()
    target = problem.target[np.argsort(numbers)]  # blanks are NaN, which comes last
    filled = values.count()
    return max(_likeness(problem, each) for each in ([target, target[:filled]] if filled < len(target) else [target]))


def _likeness(problem: Problem, target: Floats) -> float:
    if len(target) < FEWEST_ROWS:
        return 0.0
    steps = target[1:] - target[:-1]
    if problem.classes:
        shares = np.bincount(target.astype(np.intp)) / len(target)
        found, by_chance = float(np.mean(steps != 0)), 1 - float(np.sum(shares**2))
    else:
        found, by_chance = float(np.mean(steps**2)), 2 * float(target.var())
    return 1 - found / by_chance if by_chance > 1e-12 else 0.0


def skill_of(problem: Problem, values: pl.Series) -> Skill:
    """The best of looking the value up, looking its neighbourhood up, and for regression, following its order."""
    if len(values) < FEWEST_ROWS or not np.ptp(problem.target):
        return Skill()
    codes, is_ordered = codes_of(values), values.dtype != pl.String
    skills = [_lookup(problem, codes + 1, is_ordered)]
    if is_ordered and codes.max() >= STRETCHES:
        skills.append(trend_skill(problem, values))
    if is_ordered and not problem.classes and not values.null_count():
        skills.append(_monotone(problem, codes))
    return max(skills, key=_strength)


def trend_skill(problem: Problem, values: pl.Series) -> Skill:
    """Of looking up which stretch of the column's order a value is in."""
    stretches = np.floor(ranks_of(codes_of(values)) * min(STRETCHES, len(values) // ROWS_IN_STRETCH))
    return _lookup(problem, np.nan_to_num(stretches + 1).astype(np.intp), is_ordered=True)


def _lookup(problem: Problem, codes: Ints, is_ordered: bool) -> Skill:
    """Predict each fold by what the others hold at the same code, or at the nearest one. Blanks are code 0."""
    guess, is_covered = np.zeros(len(codes)), np.zeros(len(codes), bool)
    size = int(codes.max()) + 1
    for fold in range(FOLDS):
        is_held = problem.folds == fold
        if is_held.all():
            return Skill()
        table = _fit(problem, codes[~is_held], problem.target[~is_held], size)
        is_covered[is_held] = ~np.isnan(table[codes[is_held]])
        known = np.flatnonzero(~np.isnan(table[1:])) + 1
        if is_ordered and len(known):
            table[1:] = table[known[np.searchsorted((known[1:] + known[:-1]) / 2, np.arange(1, size))]]
        guess[is_held] = np.nan_to_num(table[codes[is_held]], nan=problem.blind_guess)
    if is_ordered and is_covered.mean() < RECURRING and not _has_few_runs(problem, codes):
        return Skill()  # a timestamp's neighbours know any target that changes slowly
    score, p_value = _class_score(problem, guess) if problem.classes else _rank_score(problem, guess)
    is_function = score >= FUNCTION_SCORE and _is_function(problem, codes, is_ordered, is_covered)
    return Skill(score, p_value, is_function or (problem.classes > 0 and score >= EXACT_SCORE))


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


def _has_few_runs(problem: Problem, codes: Ints) -> bool:
    """Whether, but for stray rows, each class takes up a stretch or two of the column's order."""
    target = problem.target[np.argsort(codes, kind="stable")]
    settled = target[1:-1][(target[1:-1] == target[:-2]) & (target[1:-1] == target[2:])]
    return bool(np.count_nonzero(np.diff(settled)) < 2 * problem.classes)


def _is_function(problem: Problem, codes: Ints, is_ordered: bool, is_covered: Mask) -> bool:
    """Whether each code has one target, in a way that any all-distinct column would not achieve as well."""
    table = np.full(codes.max() + 1, np.nan)
    table[codes] = problem.target
    if not np.array_equal(table[codes], problem.target):
        return False
    steps = np.count_nonzero(np.diff(table[~np.isnan(table)]))
    # Covering the commonest target proves little, as where most of it is zero.
    is_usual = problem.target == (problem.blind_guess if problem.classes else np.median(problem.target))
    return bool(is_covered[~is_usual].mean() >= FUNCTION_COVERAGE or (is_ordered and 0 < steps <= problem.classes))


def _rank_score(problem: Problem, guess: Floats) -> tuple[float, float]:
    score = max(1 - float(np.mean((guess - problem.target) ** 2) / problem.target.var()), 0.0)
    return score, _correlation_p_value(score, problem.count_units())


def _class_score(problem: Problem, guess: Floats) -> tuple[float, float]:
    is_rare, is_right = problem.target != problem.blind_guess, guess == problem.target
    score = max(1 - np.count_nonzero(~is_right) / np.count_nonzero(is_rare), 0.0)
    # Getting the commonest class right proves little, so the evidence is in the others.
    trials = problem.count_units(is_rare)
    shares = np.bincount(guess.astype(np.intp), minlength=problem.classes) / len(guess)
    chance = float(shares[problem.outcomes[is_rare]].mean())
    return score, binomial_tail(float(is_right[is_rare].mean()) * trials, trials, chance)


def _monotone(problem: Problem, codes: Ints) -> Skill:
    """Exactness is judged on distinct pairs, since a mass of zeros makes ranks agree without saying much."""
    target = codes_of(pl.Series(problem.target))
    fit = _rank_fit(codes, target)
    firsts = np.unique(codes * len(codes) + target, return_index=True)[1]
    is_exact = len(firsts) >= FEWEST_ROWS / 2 and _rank_fit(codes[firsts], target[firsts]) >= EXACT_CORRELATION
    return Skill(fit, _correlation_p_value(fit, problem.count_units()), is_exact, is_by_order=True)


def _rank_fit(codes: Ints, others: Ints) -> float:
    """Spearman's correlation, squared."""
    return float(np.corrcoef(ranks_of(codes), ranks_of(others))[0, 1] ** 2) if codes.any() else 0.0


def _correlation_p_value(r_squared: float, units: int) -> float:
    return normal_tails(float(np.arctanh(min(np.sqrt(r_squared), 1 - 1e-12)) * np.sqrt(max(units - 3, 0))))
