from collections.abc import Iterator

from leakcheck.errors import NotChecked
from leakcheck.logs.cost import shown
from leakcheck.logs.evaluations import excerpt
from leakcheck.logs.history import History
from leakcheck.logs.metrics import Measure
from leakcheck.logs.scores import shares
from leakcheck.logs.trials import Trial
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.wording import counted

ONE_SIDED = {"precision", "recall", "sensitivity", "specificity", "top3", "top5", "hit", "hits"}


@rule("logs", command="logs")
def too_good(history: History, *, perfect: float = 0.99, gap: float = 0.005) -> Iterator[Finding]:
    """The test score is as good as a near-perfect training score.

    ## Why it matters
    A model that fits its training rows almost perfectly usually does worse on new ones. When it does not, the test
    rows may be copies of training rows, or a feature may give the target away. The task may also just be easy.

    ## Example
    `train_acc` is 99.9% and `test_acc` is 99.8% on a task at which people reach 90%.

    ## How to fix it
    Run `leakcheck audit` on the data with `--target`, and `leakcheck run` on the training script.

    ## Method
    Compares each run's last training and test scores, for measures with a known ceiling, such as accuracy, AUC and R².
    Precision, recall and top-5 accuracy are left out, since a poor model can make one of them perfect.

    ## Options
    - `perfect`: the least training score that counts as near-perfect.
    - `gap`: how far below it the test score may be.
    """
    comparable = [
        (held_out, [(trial, each) for trial in held_out.scored for each in _measures(trial)])
        for held_out in history.test_sets()
    ]
    if not any(pairs for _, pairs in comparable):
        raise NotChecked("no run has a training and a test score such as accuracy")
    for held_out, pairs in comparable:
        suspects: dict[Trial, tuple[Measure, float, float]] = {}
        for trial, measure in pairs:
            train, test = shares(trial.train[measure].values[-1], trial.test[measure].values[-1])
            if train >= perfect and test >= train - gap:
                suspects.setdefault(trial, (measure, train, test))
        if not suspects:
            continue
        trial, (measure, train, test) = max(suspects.items(), key=lambda item: item[1][2])
        matches = history.evaluations.of(suspects)
        yield Finding(
            Severity.WARNING,
            held_out.sentence(
                f"Test is as good as a near-perfect training score in {counted(len(suspects), 'run')}: "
                f"{trial.run.quoted_name} scores {shown(train, measure)} on train and {shown(test, measure)} on test."
            ),
            "Look for copied rows or a feature that gives the target away: run `leakcheck audit` with --target.",
            splits=("train", "test"),
            columns=(trial.test[measure].metric,),
            rows=len(matches),
            details={"test_set": held_out.name, "runs": len(suspects), "train": train, "test": test},
            examples=(Example(excerpt(trial)),),
            matches=matches,
        )


def _measures(trial: Trial) -> list[Measure]:
    return [
        each for each in trial.test if each.is_share and each in trial.train and ONE_SIDED.isdisjoint(each.name.split())
    ]
