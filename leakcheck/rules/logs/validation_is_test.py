from collections.abc import Iterator

from leakcheck.errors import NotChecked
from leakcheck.logs.evaluations import excerpt
from leakcheck.logs.history import History
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.wording import counted


@rule("logs", command="logs")
def validation_is_test(history: History) -> Iterator[Finding]:
    """Validation and test are the same data.

    ## Why it matters
    Early stopping, the choice of checkpoint and the search then all saw the test set, under another name.

    ## Example
    `Trainer(eval_dataset=data["test"])`, or `model.fit(X, y, validation_data=(X_test, y_test))`.

    ## How to fix it
    Carve a validation split out of the training data, and choose again with it. `leakcheck split` writes all three.

    ## Method
    The evidence is one of these: equal dataset digests; parameters that name one file for both; scores that are equal
    at every step, or in every run, over at least five different values; or a final test loss that equals a validation
    loss to more digits than chance allows. The last is only a warning when most other runs do not show it. Accuracy
    that is equal at a few steps is chance.
    """
    found = [(held_out, held_out.sameness) for held_out in history.sets if held_out.sameness]
    if not found and not any(trial.validation for held_out in history.test_sets() for trial in held_out.trials):
        raise NotChecked("no validation score")
    for held_out, same in found:
        verb = "are" if same.is_certain else "may be"
        matches = history.evaluations.of(same.trials)
        yield Finding(
            Severity.ERROR if same.is_certain else Severity.WARNING,
            held_out.sentence(
                f"Validation and test {verb} the same data in {counted(len(same.trials), 'run')}: {same.evidence}."
            ),
            "Carve a validation split out of the training data, choose again, and score a fresh test set once.",
            splits=("validation", "test"),
            rows=len(matches),
            details={"test_set": held_out.name, "runs": len(same.trials), "evidence": same.evidence},
            examples=(Example(excerpt(same.trials[0])),),
            matches=matches,
        )
