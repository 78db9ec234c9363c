from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.equal_rows import copies, equal_rows, repeats
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import about_rows


@rule("duplicates")
def duplicate_rows(data: Dataset) -> Iterator[Finding]:
    """Held-out rows whose features equal those of a training row.

    ## Why it matters
    A model that has seen a row can recall its label, so the score measures memory.

    ## Example
    Spam is oversampled to balance the classes, and then the data is split. Copies of one message land on both sides.

    ## How to fix it
    Remove the copies before splitting, or keep all copies of a row in one split. Oversample train only, after the
    split.

    ## Method
    Every row is compared, by a 128-bit fingerprint of its parsed features: `1` equals `1.0`, and a blank equals a
    blank. The target, IDs, groups and the time are left out, so a copy under a fresh ID or another label is found.
    Rows that are blank throughout, or hold one missing-value code throughout, are not copies.

    Coarse tables have equal rows by chance. How often a row would recur is estimated from the rows that nearly equal
    it. Repeats are copies, and an error, where they are at least five times as many as chance gives and significantly
    so. If that holds for most repeats, or chance gives hardly any, all count. Among many coincidences, the rarest rows
    count if they recur ten times as often as chance has them, and `details.coincidences` has the rest. Otherwise the
    finding is a note. A few repeats that straddle the split are also weighed against the coincidences that would.

    Columns that recur as a block, such as those of a district, count as one, and so do a start and an end of the same
    duration. A column that is varied on purpose, as when a recipe is tested at several ages, does not make the table
    coarse. Where two columns name the rows, as a patient and a visit do, every repeat is a copy. So are equal rows that
    share an ID.
    """
    for comparison in data.comparisons:
        equal = equal_rows(data).crossing(comparison)
        if not equal:
            continue
        train, columns = comparison.train.name, equal_rows(data).columns
        if copied := copies(data).crossing(comparison):
            yield about_rows(
                data,
                comparison,
                copied,
                Severity.ERROR,
                f"is|are copied from {train}: every feature is equal.",
                "Remove the copies before splitting, or keep them in one split. Oversample only after splitting.",
                columns=columns,
                coincidences=len(equal) - len(copied),
                expected_by_chance=repeats(data).expected,
            )
        else:
            yield about_rows(
                data,
                comparison,
                equal,
                Severity.NOTE,
                f"equals|equal a {train} row, which chance explains in features this coarse.",
                "Nothing, unless equal rows are the same case. If they are, give the column that shows it as --group.",
                columns=columns,
                coincidences=len(equal),
            )
