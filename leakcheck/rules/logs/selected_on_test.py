from collections.abc import Iterator

from leakcheck.logs.evaluations import excerpt
from leakcheck.logs.history import History
from leakcheck.logs.selection import Selection, selections
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.wording import counted


@rule("logs", command="logs")
def selected_on_test(history: History, *, candidates: int = 4) -> Iterator[Finding]:
    """The model, its checkpoint or its seed was chosen by its test score.

    ## Why it matters
    The best of many test scores is partly luck, and the luck does not carry over to new data. The reported score is
    then too high, and no clean test set is left to say by how much.

    ## Example
    An Optuna study maximises `test_acc`. Or the run tagged `final` repeats the configuration with the best test
    score, although validation preferred another.

    ## How to fix it
    Choose by validation, and report the test score of that choice. If test steered the search itself, as an objective
    or through pruning, only a fresh test set gives an unbiased score.

    ## Method
    The objective is Optuna's, the Trainer's best metric, or a parameter such as `monitor`. Otherwise the log must show
    what was kept: a name, tag or note such as `final`, a registered model, `best_*` values, or a last test score that
    repeats an earlier checkpoint's. It is an error when that is best on test by some measure and best on validation by
    none. Best on both is no evidence. One exception: a checkpoint that is best on test by every measure is not cleared
    by the validation loss alone, unless the log shows that the loss was watched.

    The cost is the test score of what validation would have chosen.

    ## Options
    - `candidates`: where no validation score was logged, the fewest candidates that make the best one's being kept an
      error. Fewer give a warning.
    """
    for held_out in history.test_sets(may_be_unscored=True):
        by_kind: dict[tuple[str, bool], list[Selection]] = {}
        for each in selections(held_out, candidates):
            by_kind.setdefault((each.noun, each.is_certain), []).append(each)
        for (noun, is_certain), found in by_kind.items():
            first = found[0]
            others = f" The same holds for {counted(len(found) - 1, 'more run')}." if found[1:] else ""
            matches = history.evaluations.of(trial for each in found for trial in each.trials)
            yield Finding(
                Severity.ERROR if is_certain else Severity.WARNING,
                held_out.sentence(first.story + others),
                f"Choose the {noun} by validation and report that one's test score, or score a fresh test set once.",
                splits=("test",),
                columns=(first.cost.metric,),
                rows=len(matches),
                details={"test_set": held_out.name, "chosen": noun} | first.cost.details,
                examples=(Example(excerpt(first.kept, "kept", first.step)),),
                matches=matches,
            )
