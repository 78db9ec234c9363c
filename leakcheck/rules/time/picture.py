"""The timeline that the time rules show."""

import numpy as np

from leakcheck.arrays import Floats
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison, Side
from leakcheck.evidence.timeline import clock_of, times
from leakcheck.results.chart import Axis, Chart, Series

BINS = 48


def timeline_chart(data: Dataset, comparison: Comparison, embargo: float | None = None) -> Chart:
    """Each side's rows over time. The overlap is shaded, or else this much before the held-out start."""
    clock, time = clock_of(data), times(data)
    sides = (comparison.train, comparison.held_out)
    (first, last), (start, end) = (_extent(time, side) for side in sides)
    edges = np.linspace(min(first, start), max(last, end, min(first, start) + 1), BINS + 1)
    middles = ((edges[1:] + edges[:-1]) / 2).tolist()
    counts = [np.sum([np.histogram(time[rows], edges)[0] for rows in side.in_blocks()], axis=0) for side in sides]
    series = [Series(name, "bars", middles, rows.tolist()) for name, rows in zip(comparison.names, counts, strict=True)]
    shaded = (start, last, "overlap") if embargo is None else (start - embargo, start, "too close")
    axis = Axis("+".join(clock.columns), "time" if clock.is_calendar else "number")
    return Chart("Rows over time", axis, Axis("rows"), series, shaded)


def _extent(time: Floats, side: Side) -> tuple[float, float]:
    parts = (time[rows] for rows in side.in_blocks() if len(rows))
    ends = [(np.fmin.reduce(own), np.fmax.reduce(own)) for own in parts]
    return float(np.nanmin(ends)), float(np.nanmax(ends))
