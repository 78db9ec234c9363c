"""A column as the order of its values, which no outlier or change of units disturbs."""

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.evidence.links.link import NONE


def codes_of(values: pl.Series) -> Ints:
    """Each value's place among the distinct values, from 0, or NONE for a blank."""
    return values.rank("dense").fill_null(0).to_numpy().astype(np.intp) + NONE


def ranks_of(codes: Ints) -> Floats:
    """From 0 to 1, with ties at their mean, and NaN for NONE."""
    counts = np.bincount(codes - NONE)[1:]
    return np.append((counts.cumsum() - counts / 2) / max(counts.sum(), 1), np.nan)[codes]
