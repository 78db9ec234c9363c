"""Tells a change of units from two series that merely rise together."""

import numpy as np
import polars as pl

from leakcheck.arrays import Floats

LINEAR_FIT, STEADY_SHARE = 0.9999, 0.85
COARSE_POINTS = 20  # far enough apart that rounding does not show


def is_formula(values: pl.Series, target: pl.Series) -> bool:
    """Of two columns in the same order: whether they lie on a line, or on a curve that keeps bending one way."""
    pairs = np.column_stack([values.to_physical().to_numpy(), target.to_physical().to_numpy()])
    pairs = np.unique(pairs[np.isfinite(pairs).all(axis=1)], axis=0)
    with np.errstate(all="ignore"):
        is_linear = np.corrcoef(pairs.T)[0, 1] ** 2 >= LINEAR_FIT
        return bool(is_linear or _bends_steadily(pairs) or _bends_steadily(pairs[:: len(pairs) // COARSE_POINTS + 1]))


def _bends_steadily(pairs: Floats) -> bool:
    run, rise = np.diff(pairs, axis=0).T
    bends = np.sign(np.diff(rise / run))
    return bool(np.count_nonzero(bends[1:] == bends[:-1]) >= STEADY_SHARE * (len(bends) - 1))
