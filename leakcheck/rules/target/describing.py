"""The examples and the chart of a `target-proxy` finding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset, shown
from leakcheck.data.schema import Kind
from leakcheck.evidence.features import target_of
from leakcheck.evidence.histograms import bins_of
from leakcheck.evidence.problem import problem_of
from leakcheck.evidence.sample import fitting_sample
from leakcheck.evidence.spellings import respelled
from leakcheck.execution.table import ROW
from leakcheck.randomness import spread_sample
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.rules.findings import EXAMPLES

MOST_POINTS, MOST_BARS, MOST_CLASSES = 200, 21, 4
STATES = ("filled", "blank")


def proxy_finding(
    data: Dataset,
    names: Sequence[str],
    severity: Severity,
    message: str,
    kind: str,
    telling: Ints | None = None,
    **details: Any,
) -> Finding:
    """`telling` are the rows of the fitting sample from which to take examples."""
    rows = fitting_sample(data)[[*names, target_of(data), ROW]]
    rows = rows.with_columns(respelled(data, rows[target_of(data)]))
    examples = rows.drop_nulls() if telling is None else rows[telling]
    examples = examples.unique(target_of(data), keep="first", maintain_order=True).head(EXAMPLES)
    return Finding(
        severity,
        message,
        f"Unless {' and '.join(names)} can be known before the outcome, "
        f"leave {'it' if len(names) == 1 else 'them'} out of the model.",
        splits=("train",),
        columns=tuple(names),
        details={"kind": kind, **details},
        examples=tuple(map(Example, data.excerpts(examples[ROW], [*names, target_of(data)]))),
        charts=(_chart(data, rows.drop(ROW), kind),),
    )


def _chart(data: Dataset, rows: pl.DataFrame, kind: str) -> Chart:
    values, *_, target = rows.get_columns()
    is_regression = not problem_of(data).classes
    if kind == "sum" or (kind not in STATES and is_regression and {values.dtype, target.dtype} == {Kind.NUMBER.value}):
        return _scatter(rows)
    bins: Ints
    if kind in STATES:
        labels, bins = list(STATES), values.is_null().to_numpy().astype(np.intp)
    else:
        cut = bins_of(values, as_levels=False, spellings={})
        labels, bins = [cut.label(position) for position in range(len(cut))], cut.assign(rows)
    return _bars(values.name, labels, bins, _outcomes(target, is_regression))


def _scatter(rows: pl.DataFrame) -> Chart:
    """The target against a column, or against the weighted sum of two that fits it."""
    *names, target = rows.columns
    numbers = rows.to_numpy()
    numbers = numbers[np.isfinite(numbers).all(axis=1)]
    numbers = numbers[spread_sample(len(numbers), MOST_POINTS)]
    x, y, label = numbers[:, 0], numbers[:, -1], names[0]
    if len(names) > 1:
        addends = np.column_stack([numbers[:, :-1], np.ones(len(y))])
        x, label = addends @ np.linalg.lstsq(addends, y)[0], f"weighted sum of {' and '.join(names)}"
    return Chart(f"{target} by {label}", Axis(label), Axis(target), [Series(target, "points", x.tolist(), y.tolist())])


def _outcomes(target: pl.Series, is_regression: bool) -> pl.Series:
    """The class, or the half of the range that a row is in."""
    if not is_regression:
        return target
    return (target.rank() > (len(target) + 1) / 2).replace_strict({True: "upper half", False: "lower half"})


def _bars(name: str, labels: Sequence[str], bins: Ints, outcomes: pl.Series) -> Chart:
    """The shares of the commonest outcomes in the fullest bins."""
    totals = np.bincount(bins, minlength=len(labels))
    fullest = np.sort(np.argsort(-totals, kind="stable")[: min(MOST_BARS, np.count_nonzero(totals))])
    commonest = outcomes.alias("outcome").value_counts().sort("count", "outcome", descending=True)["outcome"]
    series = []
    for outcome in commonest.head(MOST_CLASSES):
        shares = np.bincount(bins, (outcomes == outcome).to_numpy(), len(labels))[fullest] / totals[fullest]
        series.append(Series(shown(outcome), "bars", [labels[each] for each in fullest], shares.tolist()))
    return Chart(f"{outcomes.name} by {name}", Axis(name, "category"), Axis("share of rows", "percent"), series)
