"""The timeline that the time rules show."""

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.timeline import clock_of, times
from leakcheck.results.chart import Axis, Chart, Series

BINS = 48


def timeline_chart(data: Dataset, comparison: Comparison, embargo: float | None = None) -> Chart:
    """Each side's rows over time. The overlap is shaded, or else this much before the held-out start."""
    clock, time = clock_of(data), times(data)
    train, held_out = (time[side.mask & ~np.isnan(time)] for side in (comparison.train, comparison.held_out))
    span = (min(train.min(), held_out.min()), max(train.max(), held_out.max()))
    edges = np.linspace(span[0], max(span[1], span[0] + 1), BINS + 1)
    middles = ((edges[1:] + edges[:-1]) / 2).tolist()
    counts = (np.histogram(each, edges)[0] for each in (train, held_out))
    series = [Series(name, "bars", middles, rows.tolist()) for name, rows in zip(comparison.names, counts, strict=True)]
    start = float(held_out.min())
    shaded = (start, float(train.max()), "overlap") if embargo is None else (start - embargo, start, "too close")
    axis = Axis("+".join(clock.columns), "time" if clock.is_calendar else "number")
    return Chart("Rows over time", axis, Axis("rows"), series, shaded)
