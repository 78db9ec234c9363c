from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.names import TRAIN, is_test
from leakcheck.errors import NotChecked
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule


@rule("splits")
def missing_validation(data: Dataset) -> Iterator[Finding]:
    """No validation split or folds to choose models on.

    ## Why it matters
    Every choice that is made by the test score, from the model to the epoch, fits the test set a little.

    ## Example
    With only train.csv and test.csv, twenty models are compared on test, and the best score is reported.

    ## How to fix it
    Set a validation split aside, or cross-validate within train. Score test once, at the end.
    """
    if data.assignment.source == "simulated":
        raise NotChecked("the data has no split")
    if all(name == TRAIN or is_test(name) for name in data.assignment.splits):
        yield Finding(
            Severity.NOTE,
            "There is no validation split. Choose models within train, and score test once.",
            "Set a validation split aside, or cross-validate within train.",
        )
