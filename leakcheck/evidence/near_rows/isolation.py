"""Measures how much nearer a row's nearest neighbours are than all the others."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.near_rows.curves import Stretch, main_curve, stretches
from leakcheck.evidence.near_rows.gauges import Gauge, gauges, names_of, places_of
from leakcheck.evidence.near_rows.precision import compare_precision

MEASURED_COLUMNS, PARTNERS = 24, 4
CHANGED = 0.3  # standard deviations
CROWD_REACH = 3  # a row's copies lie at about the same distance from it


@dataclass(frozen=True, eq=False)
class Isolation:
    """For each probe. Its crowd is the neighbours that come before the widest gap in distance."""

    rows: Ints
    partners: Ints  # a line for each probe: the nearest of its crowd, and last the crowd's first row, as a hub
    crowd: Ints
    ratio: Floats  # of the distances on the two sides of the gap
    changed: Ints  # how many cells of the nearest partner are far off
    moved: Ints  # how many of the other cells differ at all
    drift: Floats  # the most that one of those differs by, in standard deviations
    is_unequal: Mask  # in precision; see `Precision`
    is_rounded: Mask
    is_refined: Mask

    @classmethod
    def joined(cls, parts: Sequence["Isolation"]) -> "Isolation":
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))


def isolate(data: Dataset, probes: Ints, partners: Ints, window: int) -> Isolation:
    parts = stretches(data, main_curve(data), probes, window, names_of(gauges(data)), partners)
    return Isolation.joined(list(map(partial(_measured, gauges(data)), parts)))


def _measured(chosen: Sequence[Gauge], stretch: Stretch) -> Isolation:
    numeric = [gauge.name for gauge in chosen if gauge.deviation][:MEASURED_COLUMNS]
    places = places_of(chosen, stretch.frame)
    rough = places[:MEASURED_COLUMNS].astype(np.float32)
    own, nearest, crowd, inside, outside = map(
        np.concatenate, zip(*(_crowds(rough, *batch) for batch in stretch.batches), strict=True)
    )
    apart = np.abs(places[:, own] - places[:, nearest[:, 0]])
    slight = np.where(apart > CHANGED, 0, apart)
    values = (stretch.frame[numeric][rows].to_numpy() for rows in (own, nearest[:, 0]))
    return Isolation(
        stretch.rows[own],
        stretch.rows[nearest],
        crowd,
        outside / np.maximum(inside, slight.max(axis=0)),  # of a wide table, distances leave out some columns
        np.count_nonzero(apart > CHANGED, axis=0),
        np.count_nonzero(slight, axis=0),
        slight.max(axis=0),
        *compare_precision(*values),
    )


def _crowds(places: Floats, own: Ints, others: Ints) -> tuple[Ints, Ints, Ints, Floats, Floats]:
    """The probes, their nearest partners, their crowds, and the distances on the two sides of the gap."""
    distances = _distances(places, own, others)
    ranked = np.argsort(distances, axis=1)[:, :-2]  # the last two are the row itself, and its partner's second entry
    rising = np.take_along_axis(distances, ranked, axis=1).clip(1e-9, 1e3)
    within_reach = rising[:, :-1] <= CROWD_REACH * rising[:, :1] * np.arange(1, rising.shape[1]) ** 0.25
    ratios = np.where(within_reach, rising[:, 1:] / rising[:, :-1], 0)
    crowd = ratios.argmax(axis=1) + 1
    by_distance = np.take_along_axis(others, ranked, axis=1)
    in_crowd = np.where(np.arange(ranked.shape[1]) < crowd[:, None], by_distance, by_distance[:, :1])
    nearest = in_crowd.take(np.arange(PARTNERS - 1), axis=1, mode="clip")
    inside, outside = np.take_along_axis(rising, crowd[:, None] + [-1, 0], axis=1).T
    return own, np.column_stack([nearest, in_crowd.min(axis=1)]), crowd, inside, outside


def _distances(places: Floats, own: Ints, others: Ints) -> Floats:
    """No cell counts for more than one deviation. Where the partner has one changed cell, that column is left out."""
    squares = np.zeros(others.shape, np.float32)
    is_changed = np.abs(places[:, own] - places[:, others[:, -1]]) > CHANGED
    reaches = np.where(is_changed & (is_changed.sum(axis=0) == 1), 0, 1).astype(np.float32)
    for column, reach in zip(places, reaches, strict=True):
        apart = np.abs(column.take(others) - column[own, None])
        squares += np.square(np.minimum(apart, reach[:, None], out=apart), out=apart)
    squares[others == own[:, None]] = np.inf
    squares[:, :-1][others[:, :-1] == others[:, -1:]] = np.inf
    return np.sqrt(squares)
