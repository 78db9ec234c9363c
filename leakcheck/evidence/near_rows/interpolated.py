"""Rows that oversampling, such as SMOTE, placed on the line between two others.

Seen from a row, all the rows on one line through it lie in the same direction. So sorting its neighbours by direction
brings them together, and three rows are then checked in every column, to the precision that they are written with.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask, mask_of
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.labels import class_columns, classes
from leakcheck.evidence.near_rows.curves import CURVES, along_curve, main_curve, stretches
from leakcheck.evidence.near_rows.gauges import Gauge, distinct_rows, gauged_rows, names_of, places_of, unrelated_gauges
from leakcheck.evidence.near_rows.pairs import Pairs
from leakcheck.evidence.near_rows.precision import decimals
from leakcheck.randomness import spread_sample, uniform

HOW = "interpolated, as by SMOTE"
FEWEST_COLUMNS, MOST_COLUMNS = 3, 12
FINE, FLOAT32 = 2e-3, 2e-7  # the coarsest useful step, in standard deviations; a float32's relative error
READ_ROWS = 1_000
PROBES, PROBE_WINDOW, FEWEST_LINES = 128, 2_048, 3
ALL_PAIRS, WINDOW, TRIED = 20_000_000, 256, 4
EVIDENCE = 12.0  # the log of the odds against a line by chance, beyond the number of triples tried
SIMPLE_FRACTIONS = np.arange(1, 13)


def interpolated_rows(data: Dataset) -> Iterator[Pairs]:
    chosen, steps = _fine_columns(data)
    if len(chosen) < FEWEST_COLUMNS or len(distinct_rows(data)) < 2 * TRIED:
        return
    order = _by_class(data, main_curve(data))
    lines = _lines(data, chosen, steps, order, order[spread_sample(len(order), PROBES)], PROBE_WINDOW)
    if not len(lines):
        return
    is_open = mask_of(order, len(data))
    found = []
    window = min(max(ALL_PAIRS // len(order), WINDOW), 2 * PROBE_WINDOW)
    for curve in range(CURVES if window < len(order) else 1):
        order = _by_class(data, along_curve(data, curve)) if curve else order
        found.append(_lines(data, chosen, steps, order, np.flatnonzero(is_open), window))
        is_open[found[-1][:, 1]] = False
        if not is_open.any() or len(found[-1]) < FEWEST_LINES:
            break
    lines = np.concatenate([lines, *found])
    # The two ends may both be real rows, which are no copies of each other.
    middles, count = np.tile(lines[:, 1], 2), len(np.unique(lines[:, 1]))
    if count > 1:
        yield Pairs(HOW, middles, np.concatenate([lines[:, 0], lines[:, 2]]), count >= FEWEST_LINES, hops=1)


def _by_class(data: Dataset, order: Ints) -> Ints:
    """Oversampling joins rows of one class, so the other classes need not come between them."""
    if len(order) > PROBE_WINDOW and class_columns(data):
        return order[np.argsort(classes(data).of_row[order], kind="stable")]
    return order


def _fine_columns(data: Dataset) -> tuple[list[Gauge], Floats]:
    """The columns written finely enough to show a line, and their steps in standard deviations."""
    rows = gauged_rows(data)[spread_sample(len(gauged_rows(data)), READ_ROWS)]
    steps = ((gauge, _step(gauge, rows)) for gauge in unrelated_gauges(data) if gauge.deviation)
    fine = dict(islice(((gauge, step) for gauge, step in steps if step <= FINE), MOST_COLUMNS))
    return list(fine), np.array(list(fine.values()))


def _step(gauge: Gauge, rows: pl.DataFrame) -> float:
    written = 10.0 ** -int(decimals(rows[gauge.name].to_numpy()).max())
    return max(written, FLOAT32 * abs(gauge.centre)) / gauge.deviation + FLOAT32


def _lines(data: Dataset, chosen: Sequence[Gauge], steps: Floats, order: Ints, probes: Ints, window: int) -> Ints:
    """Triples of rows on a line, in their order along it."""
    found = []
    for stretch in stretches(data, order, probes, window, names_of(chosen)):
        places = _places(chosen, stretch.frame)
        views = np.einsum("vc,cr->vr", uniform(3 * len(chosen)).reshape(3, -1) - 0.5, places)
        triples = np.concatenate([_aligned(views, *batch) for batch in stretch.batches])
        along = np.take_along_axis(triples, np.argsort(views[0][triples], axis=1), axis=1)
        triples_tried = len(order) * float(min(window, len(order))) ** 2
        found.append(stretch.rows[along[_is_line(places.T[along], steps, EVIDENCE + np.log(triples_tried) / 2)]])
    return np.concatenate(found)


def _places(chosen: Sequence[Gauge], frame: pl.DataFrame) -> Floats:
    """A blank lies at the centre, where it adds nothing."""
    return places_of(chosen, frame.with_columns(pl.col(gauge.name).fill_null(gauge.centre) for gauge in chosen))


def _aligned(views: Floats, own: Ints, others: Ints) -> Ints:
    """For each probe, the few pairs of neighbours whose directions agree best in two projections."""
    across, first, second = (view.take(others) - view[own, None] for view in views)
    across[across == 0] = np.nan
    slopes = first / across
    order = np.argsort(np.nan_to_num(slopes, nan=np.finfo(float).max), axis=1)
    slopes, checks = (np.take_along_axis(each, order, axis=1) for each in (slopes, second / across))
    mismatch = (np.abs(np.diff(slopes)) + np.abs(np.diff(checks))) / (1 + np.abs(slopes[:, 1:]) + np.abs(checks[:, 1:]))
    best = np.argpartition(np.nan_to_num(mismatch, nan=np.inf), TRIED, axis=1)[:, :TRIED]
    one, other = (np.take_along_axis(others, np.take_along_axis(order, best + side, axis=1), axis=1) for side in (0, 1))
    return np.column_stack([np.repeat(own, TRIED), one.ravel(), other.ravel()])


def _is_line(points: Floats, steps: Floats, needed: float) -> Mask:
    """`points` has, for each triple, its three rows in order."""
    span, offset = points[:, 2] - points[:, 0], points[:, 1] - points[:, 0]
    length = np.maximum((span**2).sum(axis=1), 1e-300)
    share = (span * offset).sum(axis=1) / length
    tolerance = steps + steps.max()
    is_line = (np.abs(offset - share[:, None] * span) <= tolerance).all(axis=1)
    # Each column that moves is evidence, except that one of them only fixes the place on the line.
    evidence = np.log(np.maximum(np.minimum(np.abs(offset), np.abs(span - offset)) / tolerance, 1))
    is_line &= (evidence.sum(axis=1) - evidence.max(axis=1) >= needed) & ((evidence > 0).sum(axis=1) >= FEWEST_COLUMNS)
    # Rows on a grid, and gaps filled in evenly, divide a line in simple fractions.
    multiples = share[:, None] * SIMPLE_FRACTIONS
    slack = 2 * tolerance.max() / np.sqrt(length)[:, None] * SIMPLE_FRACTIONS
    return np.asarray(is_line & (np.abs(multiples - np.rint(multiples)) > slack).all(axis=1))
