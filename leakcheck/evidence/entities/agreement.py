"""How far the rows of one entity agree in another column, by analysis of variance."""

from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.evidence.significance import variance_ratio_tail

TINY = 1e-9
FEWEST_COMPARED = 4  # entities, and rows beyond the first of each


@dataclass(frozen=True)
class Agreement:
    correlation: float = 0.0  # intraclass: the share of the column's variance that lies between entities
    ratio: float = 1.0  # F: about 1 by chance, and near 0 where every entity runs through the same values
    p_value: float = 1.0
    is_constant: bool = False  # within every entity


def agreement(entities: Ints, values: Floats, beyond_adjacent: bool = False) -> Agreement:
    """Entities are numbered from 0, and a blank value is NaN.

    With `beyond_adjacent`, an entity is compared with the next one only. What a quantity such as age explains, the
    adjacent age explains as well; what a patient's number explains, the next number does not.
    """
    if (is_blank := np.isnan(values)).any():
        entities, values = entities[~is_blank], values[~is_blank]
    sizes = np.bincount(entities)
    count, rows = int(np.count_nonzero(sizes)), len(values)
    if min(count, rows - count) < FEWEST_COMPARED or (variance := float(values.var(ddof=1))) < TINY:
        return Agreement()
    sums, sizes = np.bincount(entities, values)[sizes > 0], sizes[sizes > 0]
    means = sums / sizes - sums.sum() / rows
    explained = float(np.sum(means**2 * sizes))
    within = max(variance * (rows - 1) - explained, 0) / (rows - count)
    if beyond_adjacent:
        weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
        between = float(np.mean(np.diff(means) ** 2 * weights))
        size, freedom = 2 * weights.mean(), 2 / 3 * (count - 1)  # successive differences overlap
    else:
        between = explained / (count - 1)
        size, freedom = (rows - sizes @ sizes / rows) / (count - 1), count - 1
    ratio = (between + TINY) / (within + TINY)
    correlation = min((between - within) / size / variance, 1 - within / variance)
    return Agreement(float(correlation), ratio, variance_ratio_tail(ratio, freedom, rows - count), within < TINY)


def without_effect_of(levels: Ints, values: Floats) -> Floats:
    """Each value less the mean at its level."""
    filled = np.maximum(np.bincount(levels, ~np.isnan(values)), 1)
    return np.asarray(values - (np.bincount(levels, np.nan_to_num(values)) / filled)[levels])
