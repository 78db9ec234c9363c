"""From predictions under both ways of splitting to the scores, the interval and their breakdowns."""

import math
from collections.abc import Iterator

import numpy as np

from leakcheck.arrays import Ints, Mask
from leakcheck.data.dataset import Dataset, shown
from leakcheck.evidence.labels import levels_of
from leakcheck.reference.impact import Impact, Scores
from leakcheck.reference.interval import spread_of
from leakcheck.reference.leaks import ScoredSplit
from leakcheck.reference.metrics import Metric
from leakcheck.reference.predictions import Predictions, Repeats
from leakcheck.reference.units import clusterings

DEFAULT_TOLERANCE = 0.05  # of the metric's scale
UNSEEN_ROWS = 3  # by the rule of three, so many rows may differ though none was seen to
MOST_SUBGROUPS = 12


def compare(
    data: Dataset,
    given: ScoredSplit,
    metric: Metric,
    model: str,
    ways: tuple[Predictions, Repeats],
    tolerance: float | None,
    allowance: float = 1.0,
) -> Impact:
    """`ways` are the predictions as split and leak-free. `allowance` widens the margin."""
    as_split, leak_free = ways
    every = [as_split, *leak_free]
    bounds = np.cumsum([len(each) for each in every])[:-1]

    def inflation(kept: Mask) -> float:
        first, *others = (each[mask] for each, mask in zip(every, np.split(kept, bounds), strict=True))
        return metric.score(first) - metric.mean_score(others)

    rows = np.concatenate([each.rows for each in every])
    spread = spread_of(inflation, clusterings(data, given.ties, rows))
    scale, scores = _scale(metric, as_split), (metric.score(as_split), metric.mean_score(leak_free))
    margin = max(allowance * spread.margin, scale * UNSEEN_ROWS / max(min(map(len, every)), 1))
    gap, limit = scores[0] - scores[1], 1.0 if metric.is_share else math.inf
    is_known = math.isfinite(gap)
    return Impact(
        metric=metric.name,
        model=model,
        as_split=scores[0],
        leak_free=scores[1],
        interval=(max(gap - margin, -limit), min(gap + margin, limit)) if is_known else (-limit, limit),
        tolerance=DEFAULT_TOLERANCE * scale if tolerance is None else tolerance,
        obstacle="" if is_known else f"{metric.name} is not defined on the {given.name} rows",
        split=given.name,
        units=spread.units,
        by_leak=list(_scored(metric, ways, {"leaked": given.leaked, "clean": given.held_out & ~given.leaked})),
        by_subgroup=[
            (name, list(_scored(metric, ways, _subgroups(data, name, as_split.rows)))) for name in data.columns.subgroup
        ],
    )


def _scale(metric: Metric, predictions: Predictions) -> float:
    """1 for a score, and for a loss, that of always guessing the average."""
    if not metric.is_loss:
        return 1.0
    truth, classes, count = metric.target.of(predictions.rows), metric.target.class_count, len(predictions)
    if not classes:
        return abs(metric.score(Predictions(predictions.rows, np.full(count, truth.mean()))))
    shares = np.bincount(truth, minlength=classes) / count
    guess = Predictions(predictions.rows, np.full(count, shares.argmax()), np.tile(shares, (count, 1)))
    return abs(metric.score(guess))


def _subgroups(data: Dataset, name: str, rows: Ints) -> dict[str, Mask]:
    """The largest among these rows."""
    levels = levels_of(data, name)
    counts = np.bincount(levels.of_row[rows] + 1, minlength=len(levels) + 1)[1:]
    largest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_SUBGROUPS)]
    values = data.table.fetch(levels.first_rows[largest], [name])[name]
    found = {shown(value): levels.of_row == level for value, level in zip(values, largest, strict=True)}
    return found | {"(others)": ~np.isin(levels.of_row, largest)}


def _scored(metric: Metric, ways: tuple[Predictions, Repeats], sets: dict[str, Mask]) -> Iterator[Scores]:
    as_split, leak_free = ways
    for name, among in sets.items():
        if count := int(np.count_nonzero(among[as_split.rows])):
            yield Scores(name, metric.mean_score([as_split], among), metric.mean_score(leak_free, among), count)
