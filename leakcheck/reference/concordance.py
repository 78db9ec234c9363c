"""The chance that two rows with different outcomes are ranked in the right order, which is the ROC AUC."""

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask


def ordered_pairs(scores: Floats, is_positive: Mask, strata: Ints | None = None) -> Floats:
    """How many pairs within a stratum are in the right order, ties counting half, and how many there are."""
    strata = np.zeros(len(scores), np.int64) if strata is None else strata.astype(np.int64)
    ranks = np.unique(scores, return_inverse=True)[1]
    keys = strata * len(scores) + ranks
    negatives, own, floors = np.sort(keys[~is_positive]), keys[is_positive], strata[is_positive] * len(scores)
    starts, ends = np.searchsorted(negatives, floors), np.searchsorted(negatives, floors + len(scores))
    below = (np.searchsorted(negatives, own, "left") + np.searchsorted(negatives, own, "right")) / 2
    return np.array([(below - starts).sum(), (ends - starts).sum()])


def concordance(pairs: Floats) -> float:
    return float(pairs[0] / pairs[1]) if pairs[1] else np.nan
