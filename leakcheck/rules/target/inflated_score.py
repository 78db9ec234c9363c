from collections.abc import Iterator
from typing import TYPE_CHECKING

from leakcheck.errors import NotChecked
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import RESPLIT
from leakcheck.wording import listed

if TYPE_CHECKING:
    from leakcheck.reference.study import Study


@rule("target", command="verify")
def inflated_score(study: "Study") -> Iterator[Finding]:
    """The split as given scores better than a leak-free one.

    ## Why it matters
    The difference is what the model gains from the leak. It will not gain it in use.

    ## Example
    Leaves are split at random, and a model names their species with accuracy 0.95. On trees that it has not seen, the
    same model reaches 0.50.

    ## How to fix it
    Split again without the leak, choose and fit the model on that split, and report its score.

    ## Method
    One model, fixed in advance, is scored under both ways of splitting with equal training sizes. The finding is an
    error when the 95% interval of the difference lies above zero and a demonstrated leak crosses the split. Where the
    links are only suspected it is a warning, unless the interval lies below `--tolerance`. With too little data to
    tell, the rule is not checked.
    """
    impact = study.impact
    if impact.obstacle:
        raise NotChecked(f"inconclusive: {impact.obstacle}")
    if not impact.is_inflated:
        if not impact.is_within_tolerance:
            raise NotChecked("inconclusive: too little data to show a gap, or to rule one out")
        return
    drift = " Drift over time is part of that." if impact.includes_drift else ""
    yield Finding(
        Severity.ERROR if impact.has_certain_cause else Severity.WARNING,
        f"The split overstates the {impact.metric} of {impact.model} by {impact.figure(impact.inflation)}, "
        f"through {listed(cause.rule for cause in impact.causes)}.{drift}",
        f"Choose, fit and score the model on a split without the leak. {RESPLIT}",
        splits=("train", impact.split),
        details={
            "metric": impact.metric,
            "inflation": impact.inflation,
            "interval": impact.interval,
            "causes": [cause.rule for cause in impact.causes],
        },
    )
