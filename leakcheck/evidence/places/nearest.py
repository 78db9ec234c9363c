"""The nearest training place to each held-out place."""

from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.places.globe import chord_of, metres_of, points_at
from leakcheck.results.finding import Matches


def tree_of(points: Floats) -> Any:
    """The points must be distinct: a tree cannot divide equal ones, and would scan them all."""
    from scipy.spatial import KDTree

    return KDTree(points, leafsize=16, balanced_tree=False)


def located(places: Floats, rows: Ints) -> Ints:
    return rows[~np.isnan(places[rows]).any(axis=1)]


def is_first_of_equals(points: Floats) -> Mask:
    return pl.DataFrame(points, orient="row").select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()


def nearest_within(places: Floats, radius: float, comparison: Comparison) -> Matches:
    """Similarity falls from 1 at the same place to 0 at the radius."""
    train, held_out = located(places, comparison.train.rows), located(places, comparison.held_out.rows)
    known = points_at(places[train])
    is_first = is_first_of_equals(known)
    chords, nearest = tree_of(known[is_first]).query(
        points_at(places[held_out]), distance_upper_bound=chord_of(radius), workers=pl.thread_pool_size()
    )
    is_near = np.isfinite(chords)
    similarity = np.clip(1 - metres_of(chords[is_near]) / (radius or np.inf), 0, 1)
    partners = train[is_first][nearest[is_near]]
    return Matches(comparison.held_out.name, held_out[is_near], comparison.train.name, partners, similarity)
