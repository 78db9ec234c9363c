"""The one shape that every kind of link takes. Links know nothing of the split."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.discovery import instances_in
from leakcheck.errors import NotChecked
from leakcheck.results.finding import Matches

NONE = -1


@dataclass(frozen=True, eq=False)
class Edges:
    """Undirected, between nodes."""

    left: Ints
    right: Ints
    similarity: Floats | None = None


@dataclass(frozen=True, eq=False)
class Links:
    """Each row stands on a node, or on NONE. Rows are linked if their nodes are the same, or within `hops` edges.

    Rows that share a key share a node, so a hot key is never expanded into pairs. A node is usually numbered by its
    first row; higher numbers are nodes without rows.
    """

    columns: tuple[str, ...]
    nodes: Ints
    edges: Edges | None = None
    hops: int = 1
    is_certain: bool = True  # if not, crossing is no error, and a split keeps the rows together only where it can

    @property
    def node_count(self) -> int:
        ends = (self.edges.left, self.edges.right) if self.edges else ()
        return max([len(self.nodes), *(int(each.max(initial=0)) + 1 for each in (self.nodes, *ends))])

    def crossing(self, comparison: Comparison) -> Matches:
        """The held-out rows that are linked to a training row, each with its most similar partner."""
        partner = np.full(self.node_count + 1, NONE, np.int32)  # the last entry takes the rows on no node
        for train in comparison.train.in_blocks(backwards=True):  # the last write wins
            partner[self.nodes[train]] = train
        partner[NONE] = NONE
        similarity = self._spread(partner, self.edges) if self.edges else None
        linked = (rows[partner[self.nodes[rows]] != NONE] for rows in comparison.held_out.in_blocks())
        rows = np.concatenate(list(linked))
        nodes = self.nodes[rows]
        return Matches(
            comparison.held_out.name,
            rows,
            comparison.train.name,
            partner[nodes],
            None if similarity is None else similarity[nodes],
        )

    def _spread(self, partner: Ints, edges: Edges) -> Floats | None:
        """Hand partners on along the edges."""
        similarity = None if edges.similarity is None else np.ones(len(partner), np.float32)
        for _ in range(self.hops):
            is_reached = partner != NONE
            frontier = np.flatnonzero(is_reached[edges.left] != is_reached[edges.right])
            if not len(frontier):
                break
            if edges.similarity is not None:
                frontier = frontier[np.argsort(edges.similarity[frontier], kind="stable")]  # the last write wins
            left, right = edges.left[frontier], edges.right[frontier]
            newly = np.where(is_reached[left], right, left)
            partner[newly] = partner[np.where(is_reached[left], left, right)]
            if similarity is not None and edges.similarity is not None:
                similarity[newly] = edges.similarity[frontier]
        return similarity


@dataclass(frozen=True)
class LinkKind:
    """Declare one at the top level of a module in this package, and `split` and `verify` will honour it."""

    rule: str  # the rule that reports it when it crosses a split
    find: Callable[[Dataset], Iterable[Links]]  # may raise NotChecked


def all_links(data: Dataset, skip: Collection[str] = ()) -> Sequence[tuple[str, Links]]:
    """Every link in the data, with the name of its rule. The kinds of the rules in `skip` are not sought."""
    found: list[tuple[str, Links]] = []
    for kind in dict.fromkeys(instances_in("leakcheck.evidence.links", LinkKind)):
        if kind.rule in skip:
            continue
        try:
            found += [(kind.rule, links) for links in kind.find(data)]
        except NotChecked:
            continue
    return found
