"""Reads from the digits of two near rows whether one was computed from the other."""

from typing import NamedTuple

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask

MOST_DIGITS = 12
RECORDED_DIGITS, COMPUTED_DIGITS = 7, 11
TELLING_CELLS = 3
DIVISORS = 7 * 9  # a mean of a few readings has endless decimals too, but times this it has not


def decimals(values: Floats) -> Ints:
    """How many decimal places each value is written with, up to its twelfth digit. 300 has -2."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    return _digits(values) - 1 - _magnitudes(values)


class Precision(NamedTuple):
    """For each pair of rows."""

    is_unequal: Mask  # wherever they differ, the same row has more decimals
    is_rounded: Mask  # one is the other, rounded in several cells
    is_refined: Mask  # in several cells, one has noise far beyond the other's last digit


def compare_precision(ours: Floats, theirs: Floats) -> Precision:
    ours, theirs = (np.nan_to_num(each, posinf=0, neginf=0) for each in (ours, theirs))
    return Precision(*map(np.logical_or, _is_coarser(ours, theirs), _is_coarser(theirs, ours)))


def _is_coarser(coarse: Floats, fine: Floats) -> Precision:
    is_equal, places = coarse == fine, decimals(coarse)
    is_quotient = _digits(fine * DIVISORS) < _digits(fine) - 2
    is_telling = ~is_equal & (coarse != 0)
    rounds_to = np.abs(coarse - fine) <= 0.5000001 * 10.0**-places
    # One decimal fewer is often just a last digit of zero.
    is_shorter = decimals(fine) - places >= np.where(rounds_to, 1, 2)
    is_recorded = _digits(coarse) <= RECORDED_DIGITS
    is_unequal = (is_equal | is_recorded & is_shorter & ~is_quotient).all(axis=1)
    is_noisy = is_telling & ~is_quotient & is_recorded & (_digits(fine) >= COMPUTED_DIGITS)
    return Precision(
        is_unequal,
        is_unequal & rounds_to.all(axis=1) & (is_telling.sum(axis=1) >= TELLING_CELLS),
        is_noisy.sum(axis=1) >= TELLING_CELLS,
    )


def _magnitudes(values: Floats) -> Ints:
    return np.floor(np.log10(np.abs(np.where(values == 0, 1, values)))).clip(-250, None).astype(np.int64)


def _digits(values: Floats) -> Ints:
    whole = np.rint(values * 10.0 ** (MOST_DIGITS - 1 - _magnitudes(values))).astype(np.int64)
    digits = np.full(whole.shape, MOST_DIGITS)
    for zeros in (4, 4, 2, 1):
        shorter = whole // 10**zeros
        ends_so = shorter * 10**zeros == whole
        whole, digits = np.where(ends_so, shorter, whole), digits - zeros * ends_so
    return digits
