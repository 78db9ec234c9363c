from collections.abc import Iterator

from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import RESPLIT
from leakcheck.rules.groups.overlap import shared_key


@rule("groups")
def group_overlap(data: Dataset) -> Iterator[Finding]:
    """A declared group, such as a patient or an author, in two splits.

    ## Why it matters
    Rows of one entity resemble each other. The model learns to recognise the entity, and the score says little about
    new ones.

    ## Example
    Messages are split at random to predict the author's age. The model recognises each author's habits, and recalls
    the age.

    ## How to fix it
    Split by group, so that all rows of an entity land on one side. If the task is to forecast known entities from
    their own past, declare the column with `--series` instead.

    ## Method
    Keys are compared as trimmed text, in which `2.0` is `2`. A blank is no key. Keys that are equal only after folding
    case, Unicode form or leading zeros give a warning; beside exact matches, `details.other_spellings` counts them.
    """
    if not data.columns.group:
        raise NotChecked("no --group given")
    for key in data.columns.group:
        fix = f"Keep all rows of each {key.spec} in one split. {RESPLIT}"
        yield from filter(None, (shared_key(data, each, key, Severity.ERROR, fix) for each in data.comparisons))
