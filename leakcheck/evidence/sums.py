"""Pairs of columns that add up to the target."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from leakcheck.arrays import Floats
from leakcheck.evidence.problem import FEWEST_ROWS

MOST_ADDENDS, MOST_PAIRS = 400, 20
WORTH_FITTING, UNEXPLAINED = 0.4, 1e-6  # shares of the target's variance


def summing_pairs(rows: pl.DataFrame, names: Sequence[str], target: str) -> Iterator[tuple[str, str]]:
    """Pairs of numeric columns of which the target is a weighted sum, though of neither alone."""
    if len(names) < 2:
        return
    numbers = rows[[*names, target]].to_numpy()
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    standard = _standardised(numbers)
    with_target = standard[:, :-1].T @ standard[:, -1]
    chosen = np.argsort(-np.abs(with_target), kind="stable")[:MOST_ADDENDS]
    r, between = with_target[chosen], standard[:, chosen].T @ standard[:, chosen]
    explained = (r[:, None] ** 2 + r**2 - 2 * np.outer(r, r) * between) / np.maximum(1 - between**2, 1e-9)
    first, second = np.triu_indices(len(chosen), 1)
    # Blanks blur the ranking, so the best few pairs are fitted again on their complete rows.
    for pair in np.argsort(-explained[first, second], kind="stable")[:MOST_PAIRS]:
        if explained[first[pair], second[pair]] < WORTH_FITTING:
            return
        one, other = sorted((chosen[first[pair]], chosen[second[pair]]))
        complete = numbers[:, [one, other, -1]]
        complete = complete[~np.isnan(complete).any(axis=1)]
        if 2 * len(complete) >= len(rows) and _is_sum(complete):
            yield names[one], names[other]


def _is_sum(columns: Floats) -> bool:
    standard = _standardised(columns)
    addends, total = standard[:, :2], standard[:, 2]
    residuals = total - addends @ np.linalg.lstsq(addends, total)[0]
    # Measured against the bulk of the rows too, since one outlier makes any line fit.
    is_exact = (
        residuals @ residuals < UNEXPLAINED
        and np.median(np.abs(residuals))
        <= np.sqrt(UNEXPLAINED) * 10 * np.median(np.abs(total - np.median(total))) + 1e-12
    )
    needs_both = (1 - (addends.T @ total) ** 2).min() > 100 * UNEXPLAINED
    return bool(is_exact and needs_both and len(np.unique(columns, axis=0)) >= FEWEST_ROWS / 2)


def _standardised(numbers: Floats) -> Floats:
    """Centred columns of length 1, with blanks at the mean."""
    counts = np.maximum((~np.isnan(numbers)).sum(axis=0), 1)
    centred = np.nan_to_num(numbers - np.nansum(numbers, axis=0) / counts)
    centred /= np.maximum(np.abs(centred).max(axis=0), 1e-300)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300))
