from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import fmean

from leakcheck.errors import NotChecked
from leakcheck.logs.cost import shown
from leakcheck.logs.evaluations import excerpt
from leakcheck.logs.history import HeldOut, History
from leakcheck.logs.metrics import Measure
from leakcheck.logs.params import Pairs, count_of
from leakcheck.logs.scores import best_of, shares
from leakcheck.logs.trials import Trial
from leakcheck.logs.words import TEST
from leakcheck.results.finding import Example, Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.wording import counted

STANDARD_ERRORS = 2


@rule("logs", command="logs")
def validation_overfit(history: History, *, gap: float = 0.05, ratio: float = 1.5) -> Iterator[Finding]:
    """The model that validation prefers does much worse on test.

    ## Why it matters
    Validation no longer predicts performance. A long search has fitted its noise, it shares rows or groups with the
    training data, or test comes from another distribution.

    ## Example
    After 500 trials, the best reaches 96% on a small validation split and 88% on test.

    ## How to fix it
    Report the test score. Run `leakcheck audit` on the splits. Search less, or validate by cross-validation.

    ## Method
    Takes the configuration that is best on validation among those scored on test, and averages its seeds. Where a
    parameter such as `n_test` gives the size, the gap must also exceed two standard errors.

    ## Options
    - `gap`: the least drop in a measure such as accuracy or AUC.
    - `ratio`: the least factor by which an error such as RMSE grows. It is squared for losses and squared errors.
    """
    choices = [(held_out, choice) for held_out in history.test_sets() if (choice := _choice(held_out))]
    if not choices:
        raise NotChecked("no configuration has a validation and a test score of one known measure")
    for held_out, (measure, trials) in choices:
        validation, test = _mean(trials, "validation", measure), _mean(trials, "test", measure)
        scored = [trial for trial in trials if measure in trial.test]
        if not _is_well_below(validation, test, measure, count_of(scored[0].params, TEST), gap, ratio):
            continue
        searched = len({trial.config for trial in held_out.trials if trial.validation})
        name = trials[0].run.quoted_name
        if searched > 1:
            name += f", the best of {counted(searched, 'configuration')},"
        matches = history.evaluations.of(scored)
        yield Finding(
            Severity.WARNING,
            held_out.sentence(
                f"{name} scores {shown(validation, measure)} on validation but {shown(test, measure)} on test."
            ),
            "Report the test score. Run `leakcheck audit` on the splits, and search less or cross-validate.",
            splits=("validation", "test"),
            columns=(scored[0].test[measure].metric,),
            rows=len(matches),
            details={"test_set": held_out.name, "validation": validation, "test": test, "configurations": searched},
            examples=(Example(excerpt(scored[0])),),
            matches=matches,
        )


def _choice(held_out: HeldOut) -> tuple[Measure, list[Trial]] | None:
    """The leading measure of both splits, and the runs of the configuration that is best by it on validation."""
    by_config: dict[Pairs, list[Trial]] = {}
    for trial in held_out.trials:
        by_config.setdefault(trial.config, []).append(trial)
    for measure in (each for each in held_out.configurations.measures("test") if each.sign):
        both = [
            trials
            for trials in by_config.values()
            if any(measure in trial.test for trial in trials) and any(measure in trial.validation for trial in trials)
        ]
        if scores := [_mean(trials, "validation", measure) for trials in both]:
            return measure, both[scores.index(best_of(scores, measure))]
    return None


def _mean(trials: Sequence[Trial], split: str, measure: Measure) -> float:
    return fmean([getattr(trial, split)[measure].values[-1] for trial in trials if measure in getattr(trial, split)])


def _is_well_below(
    validation: float, test: float, measure: Measure, rows: float | None, gap: float, ratio: float
) -> bool:
    if measure.is_share or (measure.sign > 0 and 0 <= test <= validation <= 1):
        validation, test = shares(validation, test)
        noise = sqrt(2 * max(test * (1 - test), 0) / rows) if rows and rows > 1 else 0
        return round(validation - test, 6) > max(gap, STANDARD_ERRORS * noise)
    if measure.name == "error" and 0 <= validation <= test <= 1:
        return test - validation > gap
    better, worse = (abs(validation), abs(test)) if measure.sign < 0 or validation < 0 else (test, validation)
    return (validation - test) * measure.sign > 0 and worse > better * ratio ** (2 if measure.is_loss else 1) > 0
