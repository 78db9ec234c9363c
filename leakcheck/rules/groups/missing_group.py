from collections.abc import Iterator

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.names import is_test
from leakcheck.errors import NotChecked
from leakcheck.evidence.links.keyed import entity_nodes
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.timeline import label_ends, times
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import about_rows, in_each_split


@rule("groups")
def missing_group(data: Dataset) -> Iterator[Finding]:
    """Rows with no group or no time, which cannot be checked.

    ## Why it matters
    A row with a blank author may belong to any author, and a row with no date may come from any time. A leak in these
    rows goes unseen.

    ## Example
    Messages from deleted accounts have no author. One person's may lie on both sides.

    ## How to fix it
    Fill in the values, or drop the rows.
    """
    keys = [*data.columns.group, *filter(None, [data.columns.series])]
    blanks = [(key.spec, key.columns, entity_nodes(data, key) == NONE) for key in keys]
    if data.clock:
        blanks.append(("+".join(data.clock.columns), data.clock.columns, np.isnan(times(data))))
    if (name := data.columns.label_end) and (ends := label_ends(data)) is not None:
        blanks.append((name, (name,), np.isnan(ends)))
    if not blanks:
        raise NotChecked("no --group or --time given")
    for name, columns, is_blank in blanks:
        predicate, fix = f"has|have no {name}, so a leak there would go unseen.", f"Fill in {name}, or drop these rows."
        for matches in in_each_split(data, is_blank):
            if not (name == data.columns.label_end and is_test(matches.split)):
                yield about_rows(data, None, matches, Severity.WARNING, predicate, fix, columns=columns)
