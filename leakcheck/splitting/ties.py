"""Links as a splitter needs them: which rows they reach, and which rows they join into one unit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from leakcheck.arrays import Ints, Mask, mask_of, tally
from leakcheck.evidence.components import components_of
from leakcheck.evidence.links.keyed import count_distinct, numbered
from leakcheck.evidence.links.link import NONE, Edges, Links


@dataclass(frozen=True, eq=False)
class Tie:
    name: str  # as messages call it
    links: Links

    def among(self, rows: Ints | slice) -> "Tie | None":
        """The links between these rows, which are numbered anew. A row with no partner stands on no node."""
        nodes, edges, hops = self.links.nodes[rows], self.links.edges, self.links.hops
        count = self.links.node_count
        standing = tally(nodes, count + 1)[:-1]
        is_linked = np.append(standing > 1, False)
        if edges:
            is_used = edges.left != edges.right
            if hops == 1:  # longer paths may lead through nodes that have no row
                is_used &= (standing[edges.left] > 0) & (standing[edges.right] > 0)
            edges = Edges(edges.left[is_used], edges.right[is_used]) if is_used.any() else None
        if edges:
            is_linked[edges.left] = is_linked[edges.right] = True
        on_node = is_linked[nodes]
        if not on_node.any():
            return None
        is_unchanged = np.count_nonzero(on_node) == np.count_nonzero(nodes != NONE)
        return Tie(
            self.name, replace(self.links, nodes=nodes if is_unchanged else np.where(on_node, nodes, NONE), edges=edges)
        )

    def without_crowds(self, most: int) -> "Tie | None":
        """Only the units of at most this many rows."""
        units = units_of([self], len(self.links.nodes))
        return Tie(self.name, Links((), np.where(np.bincount(units)[units] <= most, units, NONE))).among(slice(None))

    def reached_nodes(self, rows: Mask, hops: int) -> Mask:
        """The nodes within so many edges of these rows, with a last entry for NONE."""
        is_reached = np.zeros(self.links.node_count + 1, bool)
        is_reached[self.links.nodes[rows]] = True
        is_reached[NONE] = False
        if edges := self.links.edges:
            for _ in range(hops):
                frontier = is_reached[edges.left] != is_reached[edges.right]
                if not frontier.any():
                    break
                is_reached[edges.left[frontier]] = is_reached[edges.right[frontier]] = True
        return is_reached

    def reach(self, rows: Mask) -> Mask:
        """The rows that are linked to any of these."""
        return self.reached_nodes(rows, self.links.hops)[self.links.nodes]


def ties_among(ties: Sequence[Tie], rows: Ints | slice) -> list[Tie]:
    return list(filter(None, (tie.among(rows) for tie in ties)))


def reach(ties: Sequence[Tie], rows: Mask) -> Mask:
    reached = np.zeros(len(rows), bool)
    for tie in ties:
        reached |= tie.reach(rows)
    return reached


def units_of(ties: Sequence[Tie], rows: int) -> Ints:
    """Each row's connected component. They are numbered in the order of their first rows."""
    widest = widest_grouping(ties)
    units = numbered(widest.links.nodes) if widest else np.arange(rows, dtype=np.int32)
    for tie in ties:
        if tie is not widest:
            units = _joined(units, tie.links)
    return units


def _joined(units: Ints, links: Links) -> Ints:
    """The units that remain when these links join them. In the graph, a node stands for the unit of one of its rows."""
    count = int(units.max(initial=0)) + 1
    vertex = np.full(links.node_count + 1, NONE, np.int32)
    vertex[links.nodes] = units
    rows = np.flatnonzero((vertex[links.nodes] != units) & (links.nodes != NONE))
    left, right = units[rows], vertex[links.nodes[rows]]
    if edges := links.edges:
        is_end = mask_of(edges.left, len(vertex)) | mask_of(edges.right, len(vertex))
        rowless = np.flatnonzero(is_end & (vertex == NONE))
        vertex[rowless] = count + np.arange(len(rowless))
        count += len(rowless)
        left, right = np.append(left, vertex[edges.left]), np.append(right, vertex[edges.right])
    return numbered(components_of(count, left, right)[units]) if len(left) else units


def widest_grouping(ties: Sequence[Tie]) -> Tie | None:
    """The tie without edges that leaves the fewest units."""
    groupings = [tie for tie in ties if not tie.links.edges]
    return min(groupings, key=_unit_count, default=None)


def _unit_count(tie: Tie) -> int:
    return count_distinct(tie.links.nodes) + int(np.count_nonzero(tie.links.nodes == NONE))
