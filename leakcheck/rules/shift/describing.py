"""What `feature-shift` and `label-shift` say about a shift."""

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.histograms import Bins
from leakcheck.evidence.sample import sample
from leakcheck.evidence.shift import Shift
from leakcheck.execution.table import ROW
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.wording import percent

MOST_BARS, CURVE_POINTS, FEWEST_CUTS = 21, 24, 10
GLANCE_ROWS = 2_000


def shift_finding(data: Dataset, comparison: Comparison, bins: Bins, shift: Shift, fix: str) -> Finding:
    train, held_out = comparison.names
    before, after = shift.shares
    if shift.measure == "missing rate":
        message = (
            f"{bins.name} is blank in {percent(after[-1])} of {held_out}, and in {percent(before[-1])} of {train}."
        )
    else:
        message = (
            f"{bins.name} is distributed differently in {held_out} than in {train} ({shift.measure} {shift.size:.2f})."
        )
    return Finding(
        Severity.WARNING,
        message,
        fix,
        splits=comparison.names,
        columns=(bins.name,),
        details={"measure": shift.measure, "size": shift.size, "p_value": shift.p_value},
        examples=_example(data, comparison, bins, shift),
        charts=(_overlaid(data, comparison, bins, shift) or _bars(comparison, bins, shift),),
    )


def _example(data: Dataset, comparison: Comparison, bins: Bins, shift: Shift) -> tuple[Example, ...]:
    """A held-out row from the bin that grew most."""
    before, after = shift.shares
    grown = int(np.argmax(after - before))
    rows = comparison.held_out.rows
    rows = rows[:: len(rows) // GLANCE_ROWS + 1]
    inside = rows[bins.assign(data.table.fetch(rows, [bins.name])) == grown][:1]
    values = "values like this" if grown < len(bins) - 1 else "blanks"
    remark = (
        f"{values} are {percent(after[grown])} of {comparison.held_out.name} and {percent(before[grown])} of "
        f"{comparison.train.name}"
    )
    return tuple(
        Example(excerpt, remark=remark) for excerpt in data.excerpts(inside, [bins.name], comparison.held_out.name)
    )


def _overlaid(data: Dataset, comparison: Comparison, bins: Bins, shift: Shift) -> Chart | None:
    """Both sides' distributions of a measurement, in the sample. None for anything else."""
    if (
        bins.cuts is None
        or len(bins.cuts) < FEWEST_CUTS
        or shift.measure == "missing rate"
        or data.kinds[bins.name] is not Kind.NUMBER
    ):
        return None
    values, parts = sample(data)[bins.name].to_numpy(), data.assignment.part_of_row[sample(data)[ROW].to_numpy()]
    sides = [values[side.parts[parts] & np.isfinite(values)] for side in (comparison.train, comparison.held_out)]
    if min(map(len, sides)) < CURVE_POINTS:
        return None
    ends = np.quantile(sides[0], (0.005, 0.995)), np.quantile(sides[1], (0.005, 0.995))
    edges = np.linspace(np.min(ends), np.max(ends), CURVE_POINTS + 1)
    middles = ((edges[1:] + edges[:-1]) / 2).tolist()
    series = [
        Series(name, "line", middles, (np.histogram(side, edges)[0] / len(side)).tolist())
        for name, side in zip(comparison.names, sides, strict=True)
    ]
    return Chart(f"{bins.name} in each split", Axis(bins.name), Axis("share of rows", "percent"), series)


def _bars(comparison: Comparison, bins: Bins, shift: Shift) -> Chart:
    before, after = shift.shares
    used = np.flatnonzero(before + after)
    shown = np.sort(used[np.argsort(-np.abs(after - before)[used], kind="stable")[:MOST_BARS]])
    labels = [bins.label(int(position)) for position in shown]
    series = [
        Series(name, "bars", labels, shares[shown].tolist())
        for name, shares in zip(comparison.names, shift.shares, strict=True)
    ]
    return Chart(f"{bins.name} in each split", Axis(bins.name, "category"), Axis("share of rows", "percent"), series)
