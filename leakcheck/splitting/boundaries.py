"""Drops the rows that still link two splits, and takes back those that need not go."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.evidence.links.link import NONE
from leakcheck.randomness import spread_sample
from leakcheck.splitting.sizes import NOWHERE, cost_of, is_on_target, sizes_of
from leakcheck.splitting.ties import Tie, reach

SOURCE, SINK = 0, 1
NUDGES = 20
UNLIMITED = 2**30


def separated(split_of_row: Ints, ties: Sequence[Tie], splits: int, *, spare_later: bool = False) -> Ints:
    """The split with no link across it. With `spare_later`, it is always the earlier split that gives rows up."""
    result = split_of_row.copy()
    for split in range(splits - 1, 0, -1):
        later, earlier = result == split, (result != NOWHERE) & (result < split)
        earlier &= reach(ties, later)
        if earlier.any():
            result[earlier if spare_later else _fewest(ties, earlier, later & reach(ties, earlier))] = NOWHERE
    return result


def readmitted(split_of_row: Ints, ties: Sequence[Tie], shares: Floats, homes: Ints | None = None) -> Ints:
    """Each dropped row goes back to a split if it is linked to no other. With `homes`, only to that split."""
    result = split_of_row.copy()
    for split in np.argsort(sizes_of(result, len(shares)) / shares, kind="stable"):
        waiting = (result == NOWHERE) if homes is None else (result == NOWHERE) & (homes == split)
        if waiting.any():
            result[waiting & ~reach(ties, (result != NOWHERE) & (result != split))] = split
    return result


def nudged(split_of_row: Ints, ties: Sequence[Tie], shares: Floats, seed: int) -> Ints:
    """Mend sizes that are a little off: the smallest split takes some boundary rows, and their partners give way."""
    best, step = split_of_row, 1.0
    for turn in range(NUDGES):
        if is_on_target(best, shares):
            break
        sizes = sizes_of(best, len(shares))
        excess = sizes - shares * sizes.sum()
        needy = int(excess.argmin())
        waiting = best == NOWHERE
        harmless = waiting & ~reach(ties, np.isin(best, np.flatnonzero(excess < 0)) & (best != needy))
        offered = np.flatnonzero(harmless if harmless.any() else waiting)
        taken = np.zeros(len(best), bool)
        taken[offered[spread_sample(len(offered), int(-excess[needy] * step) + 1, seed + turn)]] = True
        trial = np.where(taken, needy, np.where(reach(ties, taken) & (best != needy), NOWHERE, best))
        trial = readmitted(trial, ties, shares)
        if cost_of(trial, shares) < cost_of(best, shares):
            best = trial
        else:
            step /= 4
    return best


def _fewest(ties: Sequence[Tie], first: Mask, second: Mask) -> Mask:
    """The fewest rows that leave no link between the two sides: a minimum cut, in which only rows can be cut."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    vertex_of_row = np.cumsum(first | second) + SINK
    starts, ends = vertex_of_row[first], vertex_of_row[second]
    arcs = [(np.full_like(starts, SOURCE), starts), (ends, np.full_like(ends, SINK))]
    vertices = int(vertex_of_row[-1]) + 1
    for tie in ties:
        paths, vertices = _paths(tie, first, second, vertex_of_row, vertices)
        arcs += paths
    tails, heads = (np.concatenate(side).astype(np.int32) for side in zip(*arcs, strict=True))
    network = csr_array((np.ones(len(tails), bool), (tails, heads)), shape=(vertices, vertices)).astype(np.int32)
    network.data[network.indptr[SOURCE + 1] :] = UNLIMITED
    network.data[network.indices == SINK] = 1
    residual = (network - maximum_flow(network, SOURCE, SINK).flow) > 0
    is_reached = np.zeros(vertices, bool)
    is_reached[breadth_first_order(residual, SOURCE, return_predecessors=False)] = True
    return np.asarray((first & ~is_reached[vertex_of_row]) | (second & is_reached[vertex_of_row]))


def _paths(
    tie: Tie, first: Mask, second: Mask, vertex_of_row: Ints, vertices: int
) -> tuple[list[tuple[Ints, Ints]], int]:
    """Arcs from the first rows to the second, through a layer of nodes for each hop, and the new vertex count."""
    nodes, edges = tie.links.nodes, tie.links.edges
    hops = tie.links.hops if edges else 0
    layers = []
    for hop in range(hops + 1):
        is_on_path = tie.reached_nodes(first, hop) & tie.reached_nodes(second, hops - hop)
        layers.append(np.where(is_on_path, np.cumsum(is_on_path) - 1 + vertices, NONE))
        vertices += int(is_on_path.sum())
    arcs = [(vertex_of_row[first], layers[0][nodes[first]]), (layers[-1][nodes[second]], vertex_of_row[second])]
    if edges:
        for near, far in pairwise(layers):
            arcs += [(near, far), (near[edges.left], far[edges.right]), (near[edges.right], far[edges.left])]
    usable = [(tails != NONE) & (heads != NONE) for tails, heads in arcs]
    return [(tails[each], heads[each]) for (tails, heads), each in zip(arcs, usable, strict=True)], vertices
