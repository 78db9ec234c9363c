"""A seeded sample, for estimates that do not need every row."""

import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.sharing import shared
from leakcheck.randomness import spread_sample

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 20_000, 2_000, 4_000_000


def sample_size(data: Dataset) -> int:
    return min(MOST_ROWS, max(MOST_CELLS // max(len(data.kinds) - len(data.assignment.columns), 1), FEWEST_ROWS))


@shared
def sample(data: Dataset) -> pl.DataFrame:
    """Rows from every split. Of a small table, all."""
    return data.table.fetch(spread_sample(len(data), sample_size(data)), data.kinds)


@shared
def fitting_sample(data: Dataset) -> pl.DataFrame:
    """Labelled rows from train and validation only: leakcheck must not choose on test either."""
    rows = data.assignment.fitting.rows
    chosen = data.table.fetch(rows[spread_sample(len(rows), sample_size(data))], data.kinds)
    if len(chosen) < len(rows):
        data.assume(f"What predicts the target is judged on {len(chosen):,} of the {len(rows):,} rows outside test.")
    return chosen.drop_nulls(data.columns.target) if data.columns.target else chosen
