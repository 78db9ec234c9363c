from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.results.finding import Finding, Matches, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import examples_of
from leakcheck.wording import agreeing, counted


@rule("splits")
def bad_assignment(data: Dataset) -> Iterator[Finding]:
    """Rows in two splits or in none, an empty split, or one file in two splits.

    ## Why it matters
    A row on both sides is scored after being trained on. A row in no split, or a split with no rows, means that the
    evaluation is not the one that was intended.

    ## Example
    One ID is on the published lists for both train and test.

    ## How to fix it
    Put each row in exactly one split, and mark the rows that you leave out as `dropped`.
    """
    assignment = data.assignment
    if assignment.source == "simulated":
        raise NotChecked("the data has no split")
    for file, first, second in assignment.repeated_files:
        yield Finding(
            Severity.ERROR,
            f"{file} is given as both {first} and {second}.",
            "Give each split its own file.",
            (first, second),
            rows=assignment.sizes[second],
        )
    for first, train, second, held_out in assignment.pairs:
        if len(rows := assignment.side(second, train & held_out).rows):
            yield _misplaced(
                data,
                Matches(second, rows),
                (first, second),
                f"in both {first} and {second}",
                "Put each row in one split.",
            )
        elif assignment.source == "splitter" and not train.any():
            yield Finding(
                Severity.ERROR, f"{second} has no training rows.", "Use fewer folds.", (first, second), rows=0
            )
    if len(rows := assignment.side("", assignment.unassigned).rows):
        fix = "Give each row a split (train, validation or test), or mark it `dropped`."
        yield _misplaced(data, Matches("", rows), (), "in no split", fix)
    for name, size in assignment.sizes.items():
        if not size:
            yield Finding(
                Severity.ERROR, f"{name} has no rows.", "Check how the split was made and saved.", (name,), rows=0
            )


def _misplaced(data: Dataset, matches: Matches, splits: tuple[str, ...], where: str, fix: str) -> Finding:
    shown = [*data.columns.named_by("id"), *data.assignment.columns] or data.shared_columns
    return Finding(
        Severity.ERROR,
        f"{counted(len(matches), 'row')} {agreeing(len(matches), 'is', 'are')} {where}.",
        fix,
        splits,
        rows=len(matches),
        examples=examples_of(data, matches, shown),
        matches=matches,
    )
