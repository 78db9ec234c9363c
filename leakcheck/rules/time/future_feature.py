from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.errors import NotChecked
from leakcheck.evidence.features import features_of_kind
from leakcheck.evidence.timeline import clock_of, times
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import about_rows, in_each_split

DAY = 86_400e6


@rule("time")
def future_feature(data: Dataset) -> Iterator[Finding]:
    """A date feature that is later than the row's own time.

    ## Why it matters
    A value that was recorded after the moment of prediction is not there when the model is used, and often follows
    from the outcome.

    ## Example
    A table of orders, timed by `ordered_on`, has `refunded_on` among its features.

    ## How to fix it
    Leave the column out with `--exclude`, and out of the model. A date that is known in advance, such as a due date,
    is fine.

    ## Method
    Where the time is a whole day, a feature on the same day is not later. Each split gets its own finding.
    """
    clock = clock_of(data)
    if not clock.is_calendar:
        raise NotChecked("the time is not a date")
    if not (names := features_of_kind(data, Kind.DATE)):
        return
    time = times(data)
    later_from = time + (1 if (time % DAY > 0).any() else DAY)
    for name in names:
        for matches in in_each_split(data, data.numbers(name) >= later_from):
            yield about_rows(
                data,
                None,
                matches,
                Severity.WARNING,
                f"has|have a {name} later than the row's {'+'.join(clock.columns)}.",
                f"Unless {name} is known in advance, leave it out of the model.",
                columns=[name],
                shown=[*clock.columns, name],
            )
