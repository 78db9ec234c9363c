"""Sets of two or three columns that give the target away together, though none does alone.

Coarse tables of every pair, and of the best pairs with every third column, pick a few candidates. Each is then
combined into one column in several ways, and judged as a single column is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import polars as pl
from sklearn.linear_model import LinearRegression, LogisticRegression

from leakcheck.arrays import Floats, Ints, sorted_positions
from leakcheck.evidence.prediction import Skill, skill_of
from leakcheck.evidence.problem import Problem
from leakcheck.evidence.ranking import codes_of, ranks_of
from leakcheck.randomness import spread_sample

MOST_COLUMNS, SCREENED_ROWS, EXTENDED_PAIRS, CANDIDATES = 50, 4_000, 10, 3
BINS, MOST_LEVELS = 6, 32
LEAST_PROMISE = 0.4
Names = tuple[str, ...]


@dataclass(frozen=True)
class ColumnSet:
    names: Names
    form: str  # how the columns are combined
    skill: Skill  # its p-value allows for the search
    is_boundary: bool  # whether weights were fitted to part two classes, as an honest model's are

    @property
    def determines(self) -> bool:
        return self.skill.is_exact and not self.is_boundary


def telling_sets(problem: Problem, table: pl.DataFrame) -> Iterator[ColumnSet]:
    """The best combination of each promising set, pairs first. The table's last column is the target."""
    *names, target = table.columns
    rows = spread_sample(len(table), SCREENED_ROWS)
    screen = _Screen(problem, rows, {name: _codes(table[name][rows]) for name in names})
    names = [name for (name,) in screen.best([(name,) for name in names], MOST_COLUMNS)]
    pairs = screen.best(list(combinations(sorted(names), 2)), EXTENDED_PAIRS)
    extended = {tuple(sorted({*pair, name})) for pair, name in product(pairs, names) if name not in pair}
    tries = len(screen.codes) ** 3
    for chosen in (*pairs[:CANDIDATES], *screen.best(sorted(extended), CANDIDATES)):
        if screen.promise(chosen) < LEAST_PROMISE:
            continue
        found = [
            ColumnSet(chosen, form, skill_of(problem, values), is_fitted and bool(problem.classes))
            for form, is_fitted, values in _forms(problem, table[list(chosen)], table[target])
        ]
        best = max(found, key=lambda each: (each.determines, each.skill.score))
        yield replace(best, skill=replace(best.skill, p_value=best.skill.p_value * tries))


@dataclass(frozen=True, eq=False)
class _Screen:
    problem: Problem
    rows: Ints
    codes: dict[str, Ints]

    def best(self, sets: Sequence[Names], count: int) -> list[Names]:
        return sorted(sets, key=lambda names: -self.promise(names))[:count]

    def promise(self, names: Names) -> float:
        """The share of the target's variance that the other rows of a row's cell explain."""
        cells = np.ravel_multi_index([self.codes[name] for name in names], [MOST_LEVELS + 1] * len(names))
        target, others = self.problem.target[self.rows], np.bincount(cells)[cells] - 1
        if self.problem.classes:
            labels = target.astype(np.intp)
            both = np.unique(cells * self.problem.classes + labels, return_inverse=True)[1]
            by_chance = float(np.mean(np.bincount(labels)[labels])) / len(labels)
            agreement = np.where(others > 0, (np.bincount(both)[both] - 1) / np.maximum(others, 1), by_chance)
            return float(agreement.mean() - by_chance) / max(1 - by_chance, 1e-9)
        guess = np.where(others > 0, (np.bincount(cells, target)[cells] - target) / np.maximum(others, 1), 0.5)
        return 1 - float(np.mean((guess - target) ** 2) / max(target.var(), 1e-9))


def _codes(values: pl.Series) -> Ints:
    """Few values as they are, many numbers by quantile, and many words by how common they are. Blanks are 0."""
    levels = codes_of(values) + 1
    if values.dtype == pl.String:
        return np.asarray(sorted_positions(-np.bincount(levels))[levels].clip(0, MOST_LEVELS))
    if levels.max() <= 2 * BINS:
        return levels
    return np.asarray(np.nan_to_num(np.floor(ranks_of(levels - 1) * BINS) + 1), np.intp)


def _forms(problem: Problem, table: pl.DataFrame, target: pl.Series) -> Iterator[tuple[str, bool, pl.Series]]:
    """Each way of combining the columns: its description, whether weights were fitted, and the result."""
    names = tuple(table.columns)
    yield "their values together", False, table.hash_rows().cast(pl.String)
    if any(each.dtype == pl.String for each in table):
        return
    numbers = np.column_stack([each.to_physical().cast(pl.Float64).to_numpy() for each in table])
    for signs in ((1, *rest) for rest in product((1, -1), repeat=len(names) - 1)):
        yield _formula(names, signs, "+-"), False, _column(numbers @ signs)
        yield _formula(names, signs, "*/"), False, _column(np.prod(numbers ** np.array(signs, float), axis=1))
    if problem.classes <= 2:
        outcome = problem.target if problem.classes else target.to_physical().cast(pl.Float64).to_numpy()
        yield "a weighted sum", True, _weighted(problem, numbers, outcome)
        if not (numbers <= 0).any() and (problem.classes or outcome.min() > 0):
            logarithms = outcome if problem.classes else np.log(outcome)
            yield "a product of powers", True, _weighted(problem, np.log(numbers), logarithms)


def _weighted(problem: Problem, numbers: Floats, outcome: Floats) -> pl.Series:
    """So few weights cannot memorise the rows, so they are fitted on all."""
    is_complete = np.isfinite(numbers).all(axis=1) & np.isfinite(outcome)
    if len(np.unique(outcome[is_complete])) < 2:
        return _column(numbers[:, 0])
    known = numbers[is_complete]
    scaled = (numbers - known.mean(axis=0)) / np.maximum(known.std(axis=0), 1e-300)
    model = LogisticRegression(C=1e4) if problem.classes else LinearRegression()
    return _column(scaled @ model.fit(scaled[is_complete], outcome[is_complete]).coef_.ravel())


def _formula(names: Names, signs: Sequence[int], operators: str) -> str:
    return names[0] + "".join(f" {operators[sign < 0]} {name}" for name, sign in zip(names[1:], signs[1:], strict=True))


def _column(values: Floats) -> pl.Series:
    """Rounded, so that equal results stay equal whatever the last bits."""
    return pl.Series(np.where(np.isfinite(values), values, np.nan), nan_to_null=True).round_sig_figs(12)
