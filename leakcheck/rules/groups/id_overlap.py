from collections.abc import Iterator
from dataclasses import replace

from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.identifiers import identifiers
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.groups.overlap import shared_key


@rule("groups")
def id_overlap(data: Dataset) -> Iterator[Finding]:
    """A row ID in two splits.

    ## Why it matters
    The same case is trained on and scored, even if its values were edited in between.

    ## Example
    Two exports of one table overlap by a week. One becomes train, and the other test.

    ## How to fix it
    Keep each ID in one split.

    ## Method
    An overlap in the `--id` column, or in a column of UUIDs, is an error. In another column that looks like a row ID
    it is a warning. Where each file or split just counts from 0 or 1, it is a note. With `--series`, an ID that names
    the series may be in every split.
    """
    known = [each for each in identifiers(data) if each.key != data.columns.series]
    if not known:
        raise NotChecked("no --id given, and no column looks like one")
    for identifier in known:
        severity = Severity.ERROR if identifier.is_certain else Severity.WARNING
        fix = "Keep each ID in one split." if identifier.is_certain else "If it names a case, keep each in one split."
        for comparison in data.comparisons:
            finding = shared_key(data, comparison, identifier.key, severity, fix)
            if finding and identifier.restarts:
                message = (
                    f"{identifier.key.spec} counts from the start in both {' and '.join(comparison.names)}, "
                    "so equal values mean nothing."
                )
                yield replace(finding, severity=Severity.NOTE, message=message, fix="Nothing.", matches=None)
            elif finding:
                yield finding
