from collections.abc import Iterator

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.timeline import against_start, clock_of, lead_over_start, times
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import RESPLIT, about_rows
from leakcheck.rules.time.picture import timeline_chart


@rule("time")
def temporal_overlap(data: Dataset) -> Iterator[Finding]:
    """Training rows dated at or after the first held-out row.

    ## Why it matters
    In use, a model knows only the past. One that was trained on later rows has seen the trends and events that it is
    asked to predict.

    ## Example
    House sales are split at random. The model learns each month's price level from the other sales of that month.

    ## How to fix it
    Train on everything before a date, and hold out everything after it. For cross-validation use forward chaining,
    and audit it with `--cv forward`.

    ## Method
    `rows` counts rows of the earlier split. If all of them only tie with the first held-out time, the finding is a
    warning. With `--series`, each series is held against its own held-out start; rows that are late only for another
    series give a warning. Times with a zone are compared as instants, and times without one are taken as UTC.
    """
    clock_of(data)  # skips the rule where no time is given
    for comparison in data.comparisons:
        if finding := _overlap(data, comparison):
            yield finding


def _overlap(data: Dataset, comparison: Comparison) -> Finding | None:
    clock, series, later = clock_of(data), data.columns.series, comparison.held_out.name
    for by_series in (True, False) if series else (False,):
        matches = against_start(data, comparison, by_series)
        lead = lead_over_start(times(data), data, matches)
        if not (late := matches[lead >= 0]):
            continue
        ties, is_across = int(np.count_nonzero(lead == 0)), bool(series) and not by_series
        first = f"the first {later} row" + (
            f" of {'another' if is_across else 'the same'} {series.spec}" if series else ""
        )
        longest = float(np.nanmax(lead))
        if ties == len(late):
            predicate = f"has|have the same {'+'.join(clock.columns)} as {first}."
        else:
            predicate = f"is|are dated at or after {first}, by up to {clock.show_span(longest)}."
        return about_rows(
            data,
            comparison,
            late,
            Severity.WARNING if is_across or ties == len(late) else Severity.ERROR,
            predicate,
            f"Cut between two times: train on what is before, and hold out what is after. {RESPLIT}",
            columns=clock.columns,
            shown=data.columns.named_by("time", "series"),
            charts=[timeline_chart(data, comparison)],
            telling=matches[[np.argmax(lead == longest)]],
            ties=ties,
            across_series=is_across,
        )
    return None
