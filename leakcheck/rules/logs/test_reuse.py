from collections.abc import Iterator

from leakcheck.logs.contests import CheckpointContest, Contest
from leakcheck.logs.evaluations import excerpt
from leakcheck.logs.history import HeldOut, History
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.wording import agreeing, counted


@rule("logs", command="logs")
def test_reuse(history: History, *, looks: int = 3) -> Iterator[Finding]:
    """The test set was scored for many configurations, or at many steps.

    ## Why it matters
    Each score that someone sees can steer the next choice, even when no script picks the best one. The test score
    is an unbiased estimate only for a model that was settled before it.

    ## Example
    A sweep logs `test_acc` beside `val_acc` for all 20 configurations, or a training loop scores test after each epoch.

    ## How to fix it
    Score only validation during the search. Score test once, in a separate step, for the model that you keep.

    ## Method
    A look is one configuration, or one checkpoint of it, scored on test. Seeds, folds and refits add no look. Deleted,
    failed and pruned runs do. Each experiment and each test set is counted apart.

    ## Options
    - `looks`: the fewest looks that give a warning. Fewer, but more than one, give a note.
    - `--budget N` makes more than N looks an error.
    """
    for held_out in history.test_sets(may_be_unscored=True):
        is_over_budget = history.budget is not None and held_out.looks > history.budget
        if held_out.looks < 2 and not is_over_budget:
            continue
        busiest = max(held_out.scored, key=lambda trial: trial.checkpoints)
        configurations = len(held_out.configurations.candidates)
        contest: Contest = held_out.configurations if configurations > 1 else CheckpointContest(busiest)
        cost = contest.cost(contest.lead())
        message = _extent(held_out, configurations, busiest.checkpoints)
        if is_over_budget:
            message += f" That is {counted(held_out.looks, 'look')}, and the budget is {history.budget:,}."
        if cost.fair is not None and not cost.is_same_choice:
            message += f" Validation prefers {cost.choice_in_text}, which scores {cost.shown(cost.fair)};"
            message += f" the best {cost.metric} is {cost.shown(cost.best)}."
        yield Finding(
            Severity.ERROR if is_over_budget else Severity.WARNING if held_out.looks >= looks else Severity.NOTE,
            held_out.sentence(message),
            "Score only validation while you search, and test once, for the model that you keep.",
            splits=("test",),
            columns=(cost.metric,),
            rows=held_out.evaluations,
            details={"test_set": held_out.name, "configurations": configurations, "looks": held_out.looks}
            | {"budget": history.budget}
            | cost.details,
            examples=(Example(excerpt(busiest)),),
            matches=history.evaluations.of(held_out.scored),
        )


def _extent(held_out: HeldOut, configurations: int, checkpoints: int) -> str:
    deleted = sum(trial.run.deleted for trial in held_out.scored)
    text = f"{counted(configurations, 'configuration')} {agreeing(configurations, 'was', 'were')} scored on test"
    if checkpoints > 1:
        text += f" at {checkpoints:,} steps" if configurations == 1 else f", at up to {checkpoints:,} steps each"
    return text + (f", counting {counted(deleted, 'deleted run')}." if deleted else ".")
