"""Reads from the digits of two near rows whether one was computed from the other."""

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask

MOST_DIGITS = 12
RECORDED_DIGITS, COMPUTED_DIGITS = 7, 11
TELLING_CELLS = 3


def decimals(values: Floats) -> Ints:
    """How many decimal places each value is written with, up to its twelfth digit. 300 has -2."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    return _digits(values) - 1 - _magnitudes(values)


def differ_in_precision(ours: Floats, theirs: Floats) -> tuple[Mask, Mask]:
    """For each pair of rows: whether one is the other rounded, and whether one has noise beyond the other's digits."""
    ours, theirs = (np.nan_to_num(each, posinf=0, neginf=0) for each in (ours, theirs))
    return _is_rounded(ours, theirs) | _is_rounded(theirs, ours), _is_refined(ours, theirs) | _is_refined(theirs, ours)


def _is_rounded(coarse: Floats, fine: Floats) -> Mask:
    differs, places = coarse != fine, decimals(coarse)
    fits = (places < decimals(fine)) & (np.abs(coarse - fine) <= 0.5000001 * 10.0**-places)
    return np.asarray((fits | ~differs).all(axis=1) & ((differs & (coarse != 0)).sum(axis=1) >= TELLING_CELLS))


def _is_refined(recorded: Floats, computed: Floats) -> Mask:
    is_short = (_digits(recorded) <= RECORDED_DIGITS) & (recorded != 0)
    return np.asarray((is_short & (_digits(computed) >= COMPUTED_DIGITS)).sum(axis=1) >= TELLING_CELLS)


def _magnitudes(values: Floats) -> Ints:
    return np.floor(np.log10(np.abs(np.where(values == 0, 1, values)))).clip(-250, None).astype(np.int64)


def _digits(values: Floats) -> Ints:
    whole = np.rint(values * 10.0 ** (MOST_DIGITS - 1 - _magnitudes(values))).astype(np.int64)
    zeros = sum((whole % 10**power == 0 for power in range(1, MOST_DIGITS)), np.zeros_like(whole))
    return np.asarray(MOST_DIGITS - zeros)
