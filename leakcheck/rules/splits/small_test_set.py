from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.names import TRAIN, is_test
from leakcheck.errors import NotChecked
from leakcheck.evidence.links.keyed import count_distinct
from leakcheck.evidence.units import coarsest_units
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.wording import counted

WIDEST_MARGIN = 1.96 * 0.5  # of a 95% interval around a share, times the root of the sample size


@rule("splits")
def small_test_set(data: Dataset, *, max_margin: float = 0.1) -> Iterator[Finding]:
    """The margin of error that the size of the test set allows.

    ## Why it matters
    A score is an estimate. On a small test set, differences between models are mostly luck.

    ## Example
    With 50 test rows, an accuracy of 0.80 may well be 0.69 or 0.91.

    ## How to fix it
    Hold out more rows or groups, or cross-validate, and report an interval with the score.

    ## Method
    The margin is that of a 95% interval around a share of one half, which is the widest. With `--group` the groups are
    counted, as if their rows were alike. Above `max-margin` the finding is a warning, and otherwise a note. Without a
    test split, validation or the pooled folds are judged.
    """
    sides = [side for side in data.assignment.pooled_sides if side.size and side.name != TRAIN]
    if not sides:
        raise NotChecked("no rows are held out")
    for side in [side for side in sides if is_test(side.name)] or sides:
        groups = count_distinct(coarsest_units(data)[side.mask]) if data.columns.group else None
        margin = min(WIDEST_MARGIN / (groups or side.size) ** 0.5, 0.5)
        size = counted(side.size, "row") + (f" from {counted(groups, 'group')}" if groups else "")
        yield Finding(
            Severity.WARNING if margin > max_margin else Severity.NOTE,
            f"With {size} in {side.name}, a score such as accuracy is uncertain by up to ±{100 * margin:.2g} points.",
            f"Hold out more {'groups' if groups else 'rows'} or cross-validate, and report an interval.",
            splits=(side.name,),
            rows=side.size,
            details={"margin": margin, "groups": groups},
        )
