"""Cuts components that are too large for any split along their thinnest places."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.evidence.links.keyed import numbered
from leakcheck.evidence.links.link import NONE
from leakcheck.splitting.balancing import balanced
from leakcheck.splitting.boundaries import readmitted, separated
from leakcheck.splitting.sizes import NOWHERE
from leakcheck.splitting.ties import Tie, widest_grouping

SHARE_STEPS = 2**20  # in such steps, shares add up to exactly one, as METIS requires
SMALLEST_PART = 0.002
SMALL_GRAPH, CUTS_OF_SMALL_GRAPH = 100_000, 4


class LinkGraph:
    """The rows and their links as one weighted graph, in which an edge that is cut costs about one row.

    The widest grouping makes the vertices. A node of another tie is a further vertex if it has rows in several.
    """

    def __init__(self, ties: Sequence[Tie], rows: int) -> None:
        from scipy.sparse import csr_array

        self._ties, widest = ties, widest_grouping(ties)
        main = numbered(widest.links.nodes) if widest else np.arange(rows)
        self.vertices = int(main.max()) + 1
        self._stands: list[tuple[Ints, Ints]] = [(np.arange(rows), main)]  # rows, and a vertex that each stands on
        ends = [pair for tie in ties if tie is not widest for pair in self._add(tie, main)]
        left, right = np.hstack([np.zeros((2, 0), np.int64), *map(np.array, ends)])
        left, right = left[left != right], right[left != right]
        both_ways = np.append(left, right), np.append(right, left)
        self._graph = csr_array((np.ones(2 * len(left), np.int64), both_ways), shape=(self.vertices,) * 2)

    @property
    def edges(self) -> int:
        return int(self._graph.nnz) // 2

    def _add(self, tie: Tie, main: Ints) -> list[tuple[Ints, Ints]]:
        """Give the tie's nodes their vertices, and return its edges."""
        links, rows = tie.links, np.flatnonzero(tie.links.nodes != NONE)
        nodes = links.nodes[rows]
        vertex = np.full(links.node_count, NONE, np.int64)
        vertex[nodes] = main[rows]
        is_own = np.zeros(links.node_count, bool)
        is_own[nodes[vertex[nodes] != main[rows]]] = True
        if links.edges:
            for end in (links.edges.left, links.edges.right):
                is_own[end[vertex[end] == NONE]] = True
        vertex[is_own] = self.vertices + np.arange(is_own.sum())
        self.vertices += int(is_own.sum())
        shared = rows[is_own[nodes]]
        self._stands.append((shared, vertex[links.nodes[shared]]))
        joins: list[tuple[Ints, Ints]] = [(main[shared], vertex[links.nodes[shared]])]
        return [*joins, (vertex[links.edges.left], vertex[links.edges.right])] if links.edges else joins

    def cut(self, shares: Floats, seed: int) -> Ints:
        """Each row's split, with no link between two. A split whose share is about zero gets no rows."""
        used = np.flatnonzero(shares >= min(SMALLEST_PART, shares.max()))
        return self._without_boundary(used[self._partition(shares[used], seed)], shares)

    def pieces(self, count: int, seed: int) -> Ints:
        """Each vertex's piece, of about so many equal ones."""
        return self._partition(np.ones(count), seed)

    def assembled(self, pieces: Ints, strata: Sequence[Ints], shares: Floats, seed: int) -> Ints:
        """Each row's split, with every split made of pieces that give it the right classes."""
        piece_of_row = pieces[self._stands[0][1]]
        split_of_piece = np.zeros(int(pieces.max()) + 1, np.int32)
        split_of_piece[piece_of_row] = balanced(numbered(piece_of_row), strata, shares, seed)
        return self._without_boundary(split_of_piece[pieces], shares)

    def _without_boundary(self, split_of_vertex: Ints, shares: Floats) -> Ints:
        split_of_row = split_of_vertex[self._stands[0][1]].astype(np.int32)
        for rows, vertices in self._stands[1:]:
            split_of_row[rows[split_of_vertex[vertices] != split_of_row[rows]]] = NOWHERE
        wanted = np.maximum(shares, SMALLEST_PART)
        return readmitted(separated(split_of_row, self._ties, len(shares)), self._ties, wanted)

    def _partition(self, shares: Floats, seed: int) -> Ints:
        """Each vertex's part, by halving. METIS can halve repeatedly itself, but prints when a half runs empty."""
        weights = np.bincount(np.concatenate([each for _, each in self._stands]), minlength=self.vertices)
        part_of_vertex = np.zeros(self.vertices, np.int64)
        waiting = [(np.arange(self.vertices), self._graph, 0, len(shares))]
        while waiting:
            vertices, graph, first, end = waiting.pop()
            part_of_vertex[vertices] = first
            if end - first > 1 and len(vertices) > 1:
                middle = (first + end) // 2
                share = float(shares[first:middle].sum() / shares[first:end].sum())
                is_second = _halved(graph, weights[vertices], share, seed)
                for half, parts in ((~is_second, (first, middle)), (is_second, (middle, end))):
                    waiting.append((vertices[half], graph[half][:, half] if parts[1] - parts[0] > 1 else None, *parts))
        return part_of_vertex


def _halved(graph: Any, weights: Ints, share: float, seed: int) -> Mask:
    """The vertices outside a part that has this share of the weight."""
    import pymetis

    share = round(share * SHARE_STEPS) / SHARE_STEPS
    partition = pymetis.part_graph(
        2,
        pymetis.CSRAdjacency(graph.indptr, graph.indices),
        vweights=weights,
        eweights=graph.data,
        tpwgts=[share, 1 - share],
        recursive=True,
        options=pymetis.Options(seed=seed % 2**31, ncuts=CUTS_OF_SMALL_GRAPH if graph.nnz <= SMALL_GRAPH else 1),
    )
    return np.asarray(partition.vertex_part, bool)
