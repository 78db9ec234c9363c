import linecache
from collections.abc import Iterator

from leakcheck.errors import NotChecked
from leakcheck.guarding.observations import LEAK_SHIFT, Doubt, Gap, Kind, Leak, Line, Observations
from leakcheck.results.finding import Example, Excerpt, Finding, Matches, Place, Severity
from leakcheck.rules.definition import rule
from leakcheck.wording import counted, listed

# What happened to the rows, and the remedy.
ACCOUNTS = {
    Kind.BEFORE_SPLIT: (
        "scored as held out",
        "Split first. Fit {name} on the training rows alone and only transform the others, or put it in a Pipeline.",
    ),
    Kind.BEFORE_FOLDS: (
        "held out by the cross-validation",
        "Put {name} and the model in a Pipeline and cross-validate that, so that each fold fits its own.",
    ),
    Kind.BEFORE_SEARCH: (
        "held out by the search's folds",
        "Put {name} and the model in a Pipeline and search over that, so that each fold fits its own.",
    ),
    Kind.REFITTED: (
        "scored as held out",
        "Call transform on the held-out rows, with the {name} that was fitted on the training rows.",
    ),
    Kind.RESAMPLED: (
        "scored as held out",
        "Split first and resample the training rows alone. In cross-validation, use imbalanced-learn's Pipeline.",
    ),
    Kind.TRAINED: (
        "scored",
        "Fit {name} on the training rows alone. Refit it on all rows only after the last score.",
    ),
    Kind.COPIED: (
        "scored as held out",
        "Split first and upsample the training rows alone. If the data itself repeats rows, drop the repeats.",
    ),
}
VERBS = {Kind.RESAMPLED: "produced", Kind.COPIED: "was fitted on copies of"}
FITTABLE = {"scale": "StandardScaler"}  # what takes the place of a function
DOUBTS = {
    Doubt.ONLY_CATEGORIES: (Severity.WARNING, "It learns only which categories exist, which seldom moves a score."),
    Doubt.SCORE_UNSEEN: (Severity.WARNING, "This is a leak if the predictions are scored, which was not seen."),
    Doubt.WHOLE_DATA: (Severity.WARNING, "That score mixes the training set with other rows."),
    Doubt.COPIES: (Severity.WARNING, "The rows had been copied before the split, as upsampling does."),
    Doubt.TESTED_APART: (Severity.NOTE, "The search's own scores may flatter; the later test score is sound."),
    Doubt.FEW_ROWS: (Severity.NOTE, "They may be repeats in the data, which `leakcheck audit` can tell."),
}


@rule("run", command="run")
def fit_on_test(run: Observations) -> Iterator[Finding]:
    """An estimator or transformer was fitted on rows that were later scored as held out.

    ## Why it matters

    A held-out score stands for rows that the model has never met. Whatever is fitted on those rows carries
    something of them into the model: their mean, their vocabulary, or the features that happen to suit their
    labels. Choosing features on all rows can turn pure noise into a high accuracy.

    ## Example

    ```python
    X = StandardScaler().fit_transform(X)  # sees every row
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    SVC().fit(X_train, y_train).score(X_test, y_test)
    ```

    ## How to fix it

    Split first, and put every step that learns in a pipeline:

    ```python
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    make_pipeline(StandardScaler(), SVC()).fit(X_train, y_train).score(X_test, y_test)
    ```

    ## Method

    Each row that passes through a watched call is hashed, and followed through splitters and transformers. Equal
    rows are counted rather than merged, so a test row that happens to equal a training row is no leak. An encoder
    that learns only which categories exist gives a warning, and a stateless transformer gives nothing.
    """
    if not run.scorings and not run.leaks and (not run.fits or run.is_partly_blind):
        raise NotChecked(_why_nothing_was_seen(run))
    by_fit: dict[tuple[Line, str], list[tuple[int, Leak]]] = {}
    for number, leak in sorted(enumerate(run.leaks), key=lambda each: _urgency(each[1])):
        by_fit.setdefault((leak.fitted, leak.estimator), []).append((number, leak))
    for (number, first), *others in by_fit.values():
        yield _finding(number, first, [leak for _, leak in others if leak.doubt is first.doubt])


def _why_nothing_was_seen(run: Observations) -> str:
    if Gap.WORKERS in run.gaps:
        return "no score was seen outside the worker processes; run with n_jobs=1"
    return "no scikit-learn-compatible estimator was seen being fitted and scored"


def _severity(leak: Leak) -> Severity:
    return DOUBTS[leak.doubt][0] if leak.doubt else Severity.ERROR


def _urgency(leak: Leak) -> tuple[int, bool]:
    return _severity(leak).rank, leak.kind is Kind.BEFORE_SEARCH


def _finding(number: int, leak: Leak, repeats: list[Leak]) -> Finding:
    fate, fix = ACCOUNTS[leak.kind]
    count, total = len(leak.positions), counted(leak.scored_rows, "row")
    share = f"the {total}" if count == leak.scored_rows else f"{count:,} of the {total}"
    verb = VERBS.get(leak.kind, "was fitted on")
    by_line = {each.scored: each for each in (leak, *repeats)}
    elsewhere = listed(str(line) for line in by_line if line != leak.scored)
    sentences = [
        f"{leak.estimator} at {leak.fitted} {verb} {share} {fate} at {leak.scored}.",
        elsewhere and f"The same goes for {elsewhere}.",
        DOUBTS[leak.doubt][1] if leak.doubt else "",
    ]
    return Finding(
        _severity(leak),
        " ".join(filter(None, sentences)),
        fix.format(name=FITTABLE.get(leak.estimator, leak.estimator)),
        rows=count,
        details={
            "kind": leak.kind.name.lower().replace("_", "-"),
            "estimator": leak.estimator,
            "fitted_at": str(leak.fitted),
            "scored_at": str(leak.scored),
            "scored_rows": leak.scored_rows,
        },
        examples=tuple(Example(_excerpt(leak.fitted, "fitted"), _excerpt(line, "scored")) for line in by_line),
        matches=Matches("scored", leak.positions + (number << LEAK_SHIFT)),
    )


def _excerpt(line: Line, label: str) -> Excerpt:
    code = linecache.getline(line.file, line.number).strip()
    return Excerpt(Place(line.short_file, line.number), label, {f"line {line.number}": code} if code else {})
