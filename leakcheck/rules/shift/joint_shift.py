from collections.abc import Iterator
from typing import TYPE_CHECKING

from leakcheck.data.splits.names import TRAIN
from leakcheck.errors import NotChecked
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.wording import listed

if TYPE_CHECKING:
    from leakcheck.reference.study import Study


@rule("shift", command="verify")
def joint_shift(study: "Study", *, min_auc: float = 0.6, alpha: float = 0.001) -> Iterator[Finding]:
    """A classifier can tell the splits apart.

    ## Why it matters
    Held-out rows that can be told from training rows come from another population, so their score describes that one.
    Columns can shift together while each looks the same alone.

    ## Example
    Height and weight have the same spread in both splits, but rise together in train and not in test.

    ## How to fix it
    Find out how the splits came to differ. If the difference is not one that the model will meet in use, split again.

    ## Method
    Gradient boosting is fitted to tell up to 3,000 rows of train from as many held-out rows, and scored on linked sets
    and stretches of time that it was not fitted on, so that a correct grouped split raises no alarm. It is a warning
    if the ROC AUC reaches `min-auc` and is above one half at `alpha`, resampling those sets. No label is read.
    """
    from leakcheck.reference.separability import MOST_ROWS_A_SIDE, separation

    study.require_training()
    comparisons = [each for each in study.data.comparisons if each.train.name == TRAIN]
    found = [(each, result) for each in comparisons if (result := separation(study, each, min_auc, alpha))]
    if not found:
        raise NotChecked("too few rows or groups to fit a classifier on")
    if any(each.train.size > MOST_ROWS_A_SIDE or each.held_out.size > MOST_ROWS_A_SIDE for each, _ in found):
        study.data.assume(f"joint-shift looks at up to {MOST_ROWS_A_SIDE:,} rows of each split.")
    for comparison, result in found:
        if result.is_shown:
            mostly = f", mostly by {listed(result.columns)}" if result.columns else ""
            yield Finding(
                Severity.WARNING,
                f"A classifier tells {comparison.held_out.name} rows from train rows with AUC "
                f"{result.auc:.2f}{mostly}.",
                "Find out why the splits differ, and split again unless the model will meet that change in use.",
                splits=comparison.names,
                columns=tuple(result.columns),
                details={"auc": result.auc, "sampled_rows": result.rows},
            )
