from collections.abc import Iterator

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.timeline import against_start, clock_of, label_ends, lead_over_start, times
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import RESPLIT, about_rows
from leakcheck.rules.time.picture import timeline_chart


@rule("time")
def temporal_gap(data: Dataset) -> Iterator[Finding]:
    """Training rows inside the embargo, or whose label ends in the held-out period.

    ## Why it matters
    A label that takes time to settle describes the days after its row. If those days are held out, training has seen
    them.

    ## Example
    The target is the return over the next five days. The last five training labels overlap the test period.

    ## How to fix it
    Drop the training rows that are within `--gap` of the held-out start, or whose `--label-end` is not before it.

    ## Method
    `rows` counts rows of the earlier split. A row exactly one gap before the start is outside the embargo. Rows at or
    after the start are not in the embargo either: `temporal-overlap` counts those. With `--series`, each series is
    held against its own held-out start.
    """
    clock, ends = clock_of(data), label_ends(data)
    if data.settings.gap is None and ends is None:
        raise NotChecked("no --gap or --label-end given")
    gap = 0.0 if data.settings.gap is None else clock.span(data.settings.gap)
    for comparison in data.comparisons:
        matches = against_start(data, comparison, by_series=True)
        lead = lead_over_start(times(data), data, matches)
        in_embargo = (-gap < lead) & (lead < 0)
        ends_late = np.zeros_like(in_embargo) if ends is None else lead_over_start(ends, data, matches) >= 0
        if close := matches[in_embargo | ends_late]:
            causes = {
                f"lies|lie less than {clock.show_span(gap)} before": in_embargo,
                "has|have a label that ends at or after": ends_late,
            }
            cause = (
                "lies|lie in the embargo before, or with a label that ends after,"
                if in_embargo.any() and ends_late.any()
                else next(text for text, rows in causes.items() if rows.any())
            )
            yield about_rows(
                data,
                comparison,
                close,
                Severity.ERROR,
                f"{cause} the start of {comparison.held_out.name}.",
                f"Drop these rows from {comparison.train.name}. {RESPLIT}",
                columns=data.columns.named_by("time", "label_end"),
                charts=[timeline_chart(data, comparison, float(-lead[in_embargo | ends_late].min()))],
                in_embargo=int(in_embargo.sum()),
                late_labels=int(ends_late.sum()),
            )
