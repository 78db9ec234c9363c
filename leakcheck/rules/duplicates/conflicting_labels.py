from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.features import target_of
from leakcheck.evidence.labels import classes
from leakcheck.evidence.links.equal_rows import copies, equal_rows
from leakcheck.evidence.links.link import NONE
from leakcheck.results.finding import Finding, Matches, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import about_rows


@rule("duplicates")
def conflicting_labels(data: Dataset) -> Iterator[Finding]:
    """Copies that disagree on the target.

    ## Why it matters
    At least one of the labels is wrong, or the features lack what decides the label. A model that recalls the training
    label is marked wrong, so the score is off in a way that is hard to see.

    ## Example
    One message is labelled spam in train, and its copy in test is labelled ham.

    ## How to fix it
    Decide which label is right, and keep one copy.

    ## Method
    A held-out row counts if any of its training copies has another label. Rows that are equal by chance do not count.
    """
    target = target_of(data)
    for comparison in data.comparisons:
        if not equal_rows(data).crossing(comparison) or not (copied := copies(data).crossing(comparison)):
            continue
        nodes, labels = copies(data).nodes, classes(data).of_row
        train = np.flatnonzero(comparison.train.mask & (nodes != NONE) & (labels != NONE))
        train = train[np.argsort(labels[train], kind="stable")]
        # If any training copy disagrees, then so does the one with the lowest label or the one with the highest.
        lowest, highest = np.full((2, len(data)), NONE, np.int32)
        lowest[nodes[train[::-1]]], highest[nodes[train]] = train[::-1], train
        own, low, high = labels[copied.rows], lowest[nodes[copied.rows]], highest[nodes[copied.rows]]
        partners = np.where(labels[low] != own, low, high)
        conflicts: Matches = replace(copied, partners=partners)[
            (own != NONE) & (low != NONE) & (labels[partners] != own)
        ]
        if conflicts:
            yield about_rows(
                data,
                comparison,
                conflicts,
                Severity.WARNING,
                f"has|have a copy in {comparison.train.name} with another {target}.",
                "Decide which label is right, and keep one copy.",
                columns=[target],
                shown=[target, *copies(data).columns],
            )
