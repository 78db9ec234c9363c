"""Sets of rows that are sampled and resampled together."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from leakcheck.arrays import Ints, Mask, sorted_positions
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.keyed import entity_nodes, numbered
from leakcheck.evidence.links.link import Links
from leakcheck.evidence.timeline import times
from leakcheck.randomness import scramble
from leakcheck.splitting.ties import Tie, ties_among, units_of

SAMPLED_UNITS = 50  # the fewest units that make a sample
RESAMPLED_UNITS = 20
FEWEST_PERIODS = 10
WANTED_HELD_OUT = 5_000


def sampled(data: Dataset, ties: Sequence[Tie], pool: Ints, is_held: Mask, most: int, seed: int) -> Ints:
    """About `most` rows of the pool, in whole units: a sample of single rows would part the copies and thin the leak.

    Units too large to be taken whole survive thinning. `is_held` has a value for each row of the pool.
    """
    if len(pool) <= most:
        return pool
    largest = most // SAMPLED_UNITS
    partitions = _partitions(data, ties, pool, largest)
    if data.clock:
        partitions.append(sorted_positions(times(data)[pool]) // max(largest // 2, 1))
    units = _merged(partitions, len(pool), largest)[0]
    sizes, held = np.bincount(units), np.bincount(units, is_held)
    order = np.argsort(scramble(np.arange(len(sizes)), seed))
    # A small test set would all but vanish, so its units go first.
    first = order[held[order] > 0]
    first = first[(held[first].cumsum() <= min(WANTED_HELD_OUT, most // 5)) & (sizes[first].cumsum() <= most // 2)]
    if is_held.mean() * most < held[first].sum():
        order = np.concatenate([first, order[~np.isin(order, first)]])
    return np.asarray(pool[np.isin(units, order[sizes[order].cumsum() <= most])])


def clusterings(data: Dataset, ties: Sequence[Tie], rows: Ints) -> list[Ints]:
    """The ways in which these rows hang together, as a unit for each. Rows may be given more than once.

    Links are joined into one clustering while its units stay small. Each that would make a giant stands by itself.
    """
    distinct, position = np.unique(rows, return_inverse=True)
    largest = max(len(distinct) // RESAMPLED_UNITS, 1)
    joined, apart = _merged(_partitions(data, ties, distinct, largest), len(distinct), largest)
    found = [units[position] for units in (joined, *apart)]
    if data.clock:
        time = times(data)[rows]
        periods = np.searchsorted(np.nanquantile(time, np.linspace(0, 1, RESAMPLED_UNITS + 1)[1:-1]), time)
        if len(np.unique(periods)) >= FEWEST_PERIODS:
            found.append(periods)
    return found


def effective_count(units: Ints) -> float:
    """How many equal units would give as steady a mean."""
    sizes = np.bincount(units).astype(float)
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if len(units) else 0.0


def shared_out(units: Ints, parts: int, seed: int = 0) -> Ints:
    """A part for each item. Whole units are given to the parts in turn, in a seeded order."""
    distinct, position = np.unique(units, return_inverse=True)
    return np.asarray(sorted_positions(scramble(distinct, seed))[position] % parts)


def _partitions(data: Dataset, ties: Sequence[Tie], rows: Ints, largest: int) -> list[Ints]:
    found = [_pieces(tie, largest) for tie in ties_among(ties, rows)]
    if data.columns.series:
        series = numbered(entity_nodes(data, data.columns.series)[rows])
        if effective_count(series) >= FEWEST_PERIODS:
            found.append(series)
    return found


def _pieces(tie: Tie, largest: int) -> Ints:
    """The connected components. One that edges make too large is cut into stretches of nearby nodes."""
    links = tie.links
    units = units_of([tie], len(links.nodes))
    is_giant = np.bincount(units)[units] > largest
    if not links.edges or not is_giant.any():
        return units
    ends = (links.edges.left, links.edges.right)
    graph = coo_array((np.ones(len(ends[0]), bool), ends), shape=(links.node_count,) * 2).tocsr()
    place = np.argsort(reverse_cuthill_mckee(graph))[links.nodes[is_giant]]
    pieces = units.astype(np.int64)
    pieces[is_giant] = len(units) + np.searchsorted(np.sort(place), place) // largest
    return numbered(pieces)


def _merged(partitions: Sequence[Ints], rows: int, largest: int) -> tuple[Ints, list[Ints]]:
    """The join of as many partitions as leave no unit above `largest`, and the others."""
    joined: Ints = np.arange(rows)
    apart = []
    for units in partitions:
        both = units_of([Tie("", Links((), each)) for each in (joined, units)], rows)
        if np.bincount(both).max() <= largest:
            joined = both
        else:
            apart.append(units)
    return joined, apart
