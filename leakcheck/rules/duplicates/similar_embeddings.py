from collections.abc import Iterator

import numpy as np

from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.links.near_vectors import near_vectors
from leakcheck.evidence.vectors.hashing import MISS_RATE
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.definition import rule
from leakcheck.rules.findings import RESPLIT, about_rows
from leakcheck.rules.unchecked import require_some_checked, unchecked_rows

EMBED_AGAIN = "Embed these rows again, or drop them."


@rule("duplicates")
def similar_embeddings(data: Dataset) -> Iterator[Finding]:
    """Held-out rows whose `--embedding` is nearly that of a training row.

    ## Why it matters
    A paraphrase, a translation or a cropped photograph shares no bytes with its source, but a model that saw one knows
    the other. Their embeddings are near.

    ## Example
    "How do I reset my PIN?" is in train, and "How can I reset my PIN number?" is in test.

    ## How to fix it
    Read the pairs. If they are the same case, keep them in one split. If they are not, raise `--embedding-threshold`:
    what counts as near depends on the model that made the vectors, which is why this is a warning.

    ## Method
    Vectors are near if their cosine is at least `--embedding-threshold`, 0.98 by default. SimHash proposes pairs among
    all rows, and each is measured exactly. A pair at the threshold is found with a probability of 99.5% or more, and
    nearer pairs more often. The search slows towards comparing all pairs as the threshold nears the cosine of
    unrelated rows.

    The vectors are a list column, text such as `[0.1, 0.2]`, or an `.npy` file or array with one for each row, in the
    order in which the data files are read. They are held in memory, at four bytes a number. A vector of the wrong
    length stops the audit, with its line. Those that are blank, zero or not finite get a warning.
    """
    links, threshold = near_vectors(data), data.settings.embedding_threshold
    shown = _shown(data)
    require_some_checked(data, links.nodes == NONE, "a vector that is finite and not zero", EMBED_AGAIN, [])
    for comparison in data.comparisons:
        if matches := links.crossing(comparison):
            yield about_rows(
                data,
                comparison,
                matches,
                Severity.WARNING,
                f"has|have nearly the embedding of a {comparison.train.name} row (cosine {threshold:g} or more).",
                f"If the pairs are the same case, keep them in one split. {RESPLIT} "
                "If they are not, raise --embedding-threshold.",
                columns=links.columns,
                shown=shown,
                threshold=threshold,
                median_similarity=round(float(np.median(np.asarray(matches.similarity))), 4),
                recall=1 - MISS_RATE,
            )
    predicate = "has|have a vector that is blank, zero or not finite, and cannot be checked."
    yield from unchecked_rows(data, links.nodes == NONE, predicate, EMBED_AGAIN, links.columns)


def _shown(data: Dataset) -> list[str]:
    """What a person can judge a pair by, which is anything but the vectors."""
    hidden = {data.columns.embedding, *data.assignment.columns}
    return [name for name in (*data.columns.named_by("text", "image"), *data.shared_columns) if name not in hidden]
