from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.texts.excerpts import at_difference, examples, matched_columns
from leakcheck.evidence.texts.search import copied_cells
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import EXAMPLES, RESPLIT, about_rows
from leakcheck.wording import listed


@rule("duplicates")
def duplicate_text(data: Dataset) -> Iterator[Finding]:
    """Held-out texts that equal or nearly equal a training text.

    ## Why it matters
    A model that has read a text can recall its label, and a changed word or capital does not stop it.

    ## Example
    A news story is syndicated under several bylines. One copy lands in train and another in test.

    ## How to fix it
    Remove the copies before splitting, or keep each family of copies in one split.

    ## Which texts
    Give each column with `--text`. A held-out text is compared with the training texts of all these columns, so the
    files may name them differently. Blanks, and placeholders such as `-` and `[deleted]`, match nothing. Where several
    columns are given, one that a few values fill, such as a fixed instruction, is left out.

    Without `--text`, a column is compared if it holds sentences that seldom recur, or is all that the model gets.
    Categories, names, addresses and titles are not. In a table with other features, texts of up to four words are then
    taken for stock phrases. The report names the columns that it chose.

    A list of chat messages is compared by what is said, both whole and without the answers. System prompts are left
    out, unless most conversations have their own.

    ## Method
    Case, Unicode form and spacing are folded. Two texts are copies if the Jaccard similarity of their word 3-grams is
    at least `--text-threshold` (0.8). Texts of under ten words, and texts without spaces, are also compared with each
    other by character 5-grams. What most of a column's distinct texts share is a template, and is left out. Paraphrases
    share few words, so finding them needs `--embedding`.

    Every row is read, and equal texts are always found. MinHash proposes the other pairs, and the exact similarity of
    each decides, so no pair below the threshold is reported. A pair just at the threshold is found at least 99.8% of
    the time, and a closer pair more often; that holds for thresholds from 0.1. Where thousands of texts share most
    of their wording, each is compared with the likeliest few hundred only. That keeps the time linear, and can lower
    recall among them. The partner shown is a copy, but not always the closest.
    """
    threshold = data.settings.text_threshold
    for comparison in data.comparisons:
        if not (cells := copied_cells(data, comparison)):
            continue
        pairs, columns = cells.best_by(cells.left % len(data)), matched_columns(data, cells)
        equal = int(np.count_nonzero(pairs.similarity == 1))
        finding = about_rows(
            data,
            comparison,
            pairs.as_matches(data, comparison),
            Severity.ERROR,
            f"has|have a text that is copied from {comparison.train.name}, in {listed(columns)}: "
            f"{equal:,} equal, and {len(pairs) - equal:,} with a similarity of {threshold:g} or more.",
            f"Remove the copies, or keep them in one split. {RESPLIT}",
            columns=columns,
            equal=equal,
            near=len(pairs) - equal,
            threshold=threshold,
        )
        yield replace(finding, examples=examples(data, comparison, pairs[:EXAMPLES], at_difference))
