"""Rows whose texts are equal or similar, and rows of which one's text stands inside the other's."""

from collections.abc import Callable

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.links.link import NONE, Edges, LinkKind, Links
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.texts.containment import contained_cells, nested_cells
from leakcheck.evidence.texts.corpus import corpus, first_equal
from leakcheck.evidence.texts.fields import columns_of, text_fields
from leakcheck.evidence.texts.pairs import Pairs, joined
from leakcheck.evidence.texts.search import copied_cells, related_cells


@shared
def similar_texts(data: Dataset) -> Links:
    """Rows that are equal in all their texts share a node.

    The edges connect each family of copies, and hold the pairs that the audit reports. They are not all the similar
    pairs, of which there can be billions.
    """
    texts = corpus(data).nodes.reshape(-1, len(data))
    nodes = first_equal(texts, np.any(texts != NONE, axis=0))
    return _links(data, nodes, related_cells(data), copied_cells)


@shared
def contained_texts(data: Dataset) -> Links:
    """Either row may hold the other's text."""
    return _links(data, np.arange(len(data), dtype=np.int32), nested_cells(data), contained_cells)


def _links(data: Dataset, nodes: Ints, connecting: Pairs, crossing: Callable[[Dataset, Comparison], Pairs]) -> Links:
    pairs = joined([connecting, *(crossing(data, comparison) for comparison in data.assignment.comparisons)])
    low, high = np.sort([nodes[pairs.left % len(data)], nodes[pairs.right % len(data)]], axis=0)
    edges = Pairs(low, high, pairs.similarity)[np.flatnonzero(low != high)]
    edges = edges.best_by(edges.left.astype(np.int64) * len(data) + edges.right)
    return Links(columns_of(text_fields(data)), nodes, Edges(edges.left, edges.right, edges.similarity))


SIMILAR_TEXTS = LinkKind("duplicate-text", lambda data: [similar_texts(data)])
CONTAINED_TEXTS = LinkKind("contained-text", lambda data: [contained_texts(data)])
