from collections.abc import Iterator
from dataclasses import replace

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.texts.containment import contained_cells
from leakcheck.evidence.texts.excerpts import at_quotation, examples, matched_columns
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import EXAMPLES, about_rows
from leakcheck.wording import listed


@rule("duplicates")
def contained_text(data: Dataset) -> Iterator[Finding]:
    """Held-out texts of eight or more words that stand inside a longer training text.

    ## Why it matters
    A page that quotes a question often gives its answer too. The two texts are far from similar, since the page is so
    much longer, but the model has read the question.

    ## Example
    A benchmark's questions are discussed on a forum, and the forum is crawled into the training corpus.

    ## How to fix it
    Remove the training texts that hold them, or drop those rows from the held-out split.

    ## Method
    The columns are those of `duplicate-text`, and each is searched for the texts of all. For files that name them
    differently, give both, as in `--text document --text question`.

    Every row is read, and every occurrence is found, by 128-bit hashes of runs of words. All the words must occur, in
    order and with none between, so the similarity is always 1. Case, Unicode form, spacing and punctuation do not
    count, but arithmetic signs do. In a script without spaces, two letters count as a word. A template that most texts
    of a column share is taken off both ends first. A reworded question is not found; paraphrases need `--embedding`.
    """
    for comparison in data.comparisons:
        if not (cells := contained_cells(data, comparison)):
            continue
        pairs, columns = cells.best_by(cells.left % len(data)), matched_columns(data, cells)
        train = comparison.train.name
        finding = about_rows(
            data,
            comparison,
            pairs.as_matches(data, comparison),
            Severity.ERROR,
            f"has|have a text that stands word for word inside a longer {train} text, in {listed(columns)}.",
            f"Remove the {train} rows that hold them, or drop these rows. --rows lists both.",
            columns=columns,
        )
        yield replace(finding, examples=examples(data, comparison, pairs[:EXAMPLES], at_quotation))
