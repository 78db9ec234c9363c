"""Lays a chart out in percent of its box, so that the page can draw it at any width without a script."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from leakcheck.output.scales import Scale
from leakcheck.results.chart import Chart, Series

MOST_POINTS, MOST_CATEGORIES = 500, 24


@dataclass(frozen=True)
class Mark:
    """One value of a series."""

    x: float
    y: float
    text: str
    interval: tuple[float, float] | None  # along the value's own axis


@dataclass(frozen=True)
class Plot:
    """Series against two continuous axes. `y` runs downwards, as in SVG."""

    x: Scale
    y: Scale
    marks: list[list[Mark]]  # for each series
    bar_width: float
    zero: float
    shaded: tuple[float, float, str] | None
    segments: list[tuple[float, float, float, float]]


@dataclass(frozen=True)
class Ranking:
    """A row of horizontal bars for each category, which leaves room for long names."""

    rows: dict[str, list[tuple[int, Mark]]]  # each mark with the number of its series
    zero: float


def laid_out(chart: Chart) -> Plot | Ranking:
    has_bars = any(series.mark == "bars" for series in chart.series)
    heights = [value for series in chart.series for value in (*series.y, *sum(map(tuple, series.intervals), ()))]
    y = Scale.around(chart.y.kind, heights, from_zero=has_bars or chart.x.kind == "category")
    return _ranking(chart, y) if chart.x.kind == "category" else _plot(chart, y)


def _values(series: Series) -> Iterator[tuple[float | str, float, tuple[float, float] | None]]:
    every = len(series.y) // MOST_POINTS + 1
    for position in range(0, len(series.y), every):
        x, y = series.x[position], series.y[position]
        if math.isfinite(y) and (isinstance(x, str) or math.isfinite(x)):
            interval = series.intervals[position] if series.intervals else None
            yield x, y, interval if interval and all(map(math.isfinite, interval)) else None


def _ranking(chart: Chart, scale: Scale) -> Ranking:
    rows: dict[str, list[tuple[int, Mark]]] = {}
    for number, series in enumerate(chart.series):
        for name, value, interval in _values(series):
            ends = interval and (scale.at(interval[0]), scale.at(interval[1]))
            rows.setdefault(str(name), []).append((number, Mark(scale.at(value), 0, scale.label(value), ends)))
    return Ranking(dict(list(rows.items())[:MOST_CATEGORIES]), scale.at(0))


def _plot(chart: Chart, y: Scale) -> Plot:
    x = Scale.around(chart.x.kind, [float(value) for series in chart.series for value in series.x])

    def down(value: float) -> float:
        return round(100 - y.at(value), 2)

    marks = [
        [
            Mark(x.at(float(across)), down(value), y.label(value), ends and (down(ends[0]), down(ends[1])))
            for across, value, ends in _values(series)
        ]
        for series in chart.series
    ]
    places = sorted({mark.x for series in marks for mark in series})
    bar_width = min((right - left for left, right in pairwise(places)), default=10) * 0.85 / len(marks or [0])
    shaded = chart.shaded and (x.at(chart.shaded[0]), x.at(chart.shaded[1]), chart.shaded[2])
    segments = [(x.at(x1), down(y1), x.at(x2), down(y2)) for x1, y1, x2, y2 in chart.segments[:MOST_POINTS]]
    return Plot(x, y, marks, round(min(bar_width, 10), 2), down(0), shaded, segments)
