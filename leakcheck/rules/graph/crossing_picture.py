"""The drawing of edges that cross a split."""

import numpy as np

from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.links.link import Links
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.finding import Matches

HELD_OUT_NODES, MOST_EDGES = 16, 60


def crossing_chart(links: Links, comparison: Comparison, matches: Matches) -> Chart:
    """A few held-out nodes in a row, each joined to its training neighbours in a row above."""
    shown = matches[:HELD_OUT_NODES]
    pairs = set(zip(links.nodes[shown.rows].tolist(), links.nodes[shown.partners].tolist(), strict=True))
    if links.edges:
        is_train, is_shown = np.zeros((2, links.node_count + 1), bool)
        is_train[links.nodes[comparison.train.mask]] = is_shown[links.nodes[shown.rows]] = True
        for one, other in ((links.edges.left, links.edges.right), (links.edges.right, links.edges.left)):
            found = np.flatnonzero(is_shown[one] & is_train[other])[: MOST_EDGES // 2]
            pairs |= set(zip(one[found].tolist(), other[found].tolist(), strict=True))
    ordered = sorted(pairs)
    below, above = (_spread(list(dict.fromkeys(ends))) for ends in zip(*ordered, strict=True))
    series = [
        Series(name, "points", list(places.values()), [height] * len(places))
        for name, places, height in zip(comparison.names, (above, below), (1, 0), strict=True)
    ]
    segments = [(below[held_out], 0.0, above[train], 1.0) for held_out, train in ordered]
    title = f"Edges from {len(below)} of the {comparison.held_out.name} nodes into {comparison.train.name}"
    return Chart(title, Axis("", "hidden"), Axis("", "hidden"), series, segments=segments, shows_values=False)


def _spread(nodes: list[int]) -> dict[int, float]:
    return {node: (position + 0.5) / len(nodes) for position, node in enumerate(nodes)}
