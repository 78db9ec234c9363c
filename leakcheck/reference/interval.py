"""Confidence intervals by a jackknife that leaves out whole units, and so works for any metric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from leakcheck.arrays import Ints, Mask
from leakcheck.reference.units import effective_count, shared_out

MOST_BLOCKS, FEWEST_BLOCKS = 40, 1.5


@dataclass(frozen=True)
class Spread:
    margin: float  # either side of the estimate; infinite where the rows do not allow one
    units: float  # how many independent units it rests on


def spread_of(statistic: Callable[[Mask], float], clusterings: Sequence[Ints], alpha: float = 0.05) -> Spread:
    """The widest margin that any clustering gives. `statistic` takes a mask of the items that are left in."""
    counts = [effective_count(units) for units in clusterings]
    margins = [_margin(statistic, shared_out(units, MOST_BLOCKS), alpha) for units in clusterings]
    return Spread(max(margins), min(counts))


def _margin(statistic: Callable[[Mask], float], blocks: Ints, alpha: float) -> float:
    if (effective := effective_count(blocks)) < FEWEST_BLOCKS:
        return np.inf
    without = np.array([statistic(blocks != block) for block in range(blocks.max() + 1)])
    error = np.sqrt((len(without) - 1) * without.var())
    return float(stdtrit(max(effective - 1, 1), 1 - alpha / 2) * error) if np.isfinite(error) else np.inf
