"""Splits without a time order: linked rows move together, and are dropped only to cut a giant component."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask, tally
from leakcheck.evidence.links.link import NONE
from leakcheck.splitting.balancing import balanced
from leakcheck.splitting.boundaries import nudged
from leakcheck.splitting.constraints import Constraints
from leakcheck.splitting.cutting import LinkGraph
from leakcheck.splitting.sizes import NOWHERE, ONE_POINT, class_miss, cost_of, is_on_target, size_miss, sizes_of, tuned
from leakcheck.splitting.ties import Tie, ties_among, units_of

CROWD = 0.02  # the share of the rows from which a doubtful link is the first to be given up
CLASS_SLACK = 5  # class shares may be this many times further off than sizes before a doubtful link is given up
PIECES_PER_SPLIT, VERTICES_PER_PIECE = (4, 16), 4
SLIVER = 1e-6
CLASS_PRICE = 0.5  # the points of the rows that are worth dropping to bring a class one point closer
MOST_TRIES, FEWEST_TRIES, TRIED_EDGES = 16, 4, 4_000_000


def split_at_random(given: Constraints, shares: Floats, seed: int) -> Ints:
    """Keep all links if the sizes allow. Otherwise cut the giants, or give up doubtful links, as few as will do."""
    given = replace(given, doubtful=list(filter(None, (_feasible(tie, shares) for tie in given.doubtful))))
    together = balanced(units_of([*given.binding, *given.doubtful], given.rows), given.strata, shares, seed)
    if _miss(together, given, shares) <= ONE_POINT:
        return together
    units = units_of(given.binding, given.rows)
    plain = balanced(units, given.strata, shares, seed) if given.doubtful else together
    cut = None if is_on_target(plain, shares) else _with_giants_cut(given, units, shares, seed)
    if cut is not None and cost_of(cut, shares) < cost_of(plain, shares):
        return cut
    within_reach = max(ONE_POINT, _miss(plain, given, shares) + 1 / given.rows)
    if _miss(together, given, shares) <= within_reach:
        return together
    for doubtful in _fewer(given):
        result = balanced(units_of([*given.binding, *doubtful], given.rows), given.strata, shares, seed)
        if _miss(result, given, shares) <= within_reach:
            return result
    return plain


def _feasible(tie: Tie, shares: Floats) -> Tie | None:
    """A doubtful tie, less its crowded nodes if one of them is larger than any split."""
    nodes = tie.links.nodes
    return (
        _uncrowded(tie)
        if tally(nodes, int(nodes.max()) + 2)[:-1].max() > (shares.max() + ONE_POINT) * len(nodes)
        else tie
    )


def _uncrowded(tie: Tie) -> Tie | None:
    return tie.without_crowds(max(int(CROWD * len(tie.links.nodes)), 2))


def _miss(split_of_row: Ints, given: Constraints, shares: Floats) -> float:
    sizes = sizes_of(split_of_row, len(shares))
    of_classes = _class_miss(split_of_row, given, shares) if given.doubtful else 0
    return max(size_miss(sizes, shares), of_classes / CLASS_SLACK) if sizes.all() else np.inf


def _fewer(given: Constraints) -> Iterator[Sequence[Tie]]:
    """Ever weaker sets of doubtful links: without the crowded ones, and then without whole kinds."""
    ties = list(filter(None, map(_uncrowded, given.doubtful)))
    ties.sort(key=lambda tie: -units_of([*given.binding, tie], given.rows).max())
    return (ties[:count] for count in range(len(ties), 0, -1))


def _with_giants_cut(given: Constraints, units: Ints, shares: Floats, seed: int) -> Ints | None:
    """None if there is nothing to cut along, as when one group is just too large."""
    is_giant: Mask = np.bincount(units)[units] > shares.min() * given.rows / 2
    giant_rows, free_rows = np.flatnonzero(is_giant), np.flatnonzero(~is_giant)
    ties = ties_among(given.binding, giant_rows)
    if not any(tie.links.edges for tie in ties) and len(ties) < 2:
        return None
    graph = LinkGraph(ties, len(giant_rows))
    if not graph.edges or graph.vertices < len(shares):
        return None
    free_units = np.full(given.rows, NONE, np.int32)
    free_units[free_rows] = _free_units(given, free_rows, shares)
    tries = min(max(TRIED_EDGES // graph.edges, FEWEST_TRIES), MOST_TRIES)

    def attempt(cut: Callable[[Floats, int], Ints], aim: Floats) -> Ints:
        placed = np.full(given.rows, NOWHERE, np.int32)
        placed[giant_rows] = cut(_left_to_giants(aim, len(free_rows) / given.rows), seed)
        return balanced(free_units, given.strata, shares, seed, placed)

    # One clean cut follows the communities, and so may leave a split without some class.
    results = [tuned(partial(attempt, graph.cut), shares, tries)]
    for count in (round(pieces / shares.min()) for pieces in PIECES_PER_SPLIT):
        if count * VERTICES_PER_PIECE > graph.vertices or _class_miss(results[-1], given, shares) <= 2 * ONE_POINT:
            break
        assemble = partial(graph.assembled, graph.pieces(count, seed), [each[giant_rows] for each in given.strata])
        results.append(tuned(partial(attempt, assemble), shares, tries))
    results = [nudged(each, given.binding, shares, seed) for each in results]
    return min(results, key=lambda each: cost_of(each, shares) + CLASS_PRICE * _class_miss(each, given, shares))


def _class_miss(split_of_row: Ints, given: Constraints, shares: Floats) -> float:
    return class_miss(split_of_row, given.strata[0], len(shares)) if given.strata else 0.0


def _free_units(given: Constraints, rows: Ints, shares: Floats) -> Ints:
    """The units outside the giants, joined by doubtful links too unless that makes another giant."""
    binding = ties_among(given.binding, rows)
    units = units_of([*binding, *ties_among(given.doubtful, rows)], len(rows))
    return units if np.bincount(units).max(initial=0) <= shares.min() * given.rows / 2 else units_of(binding, len(rows))


def _left_to_giants(shares: Floats, free_share: float) -> Floats:
    """Free units go to the smaller splits, since the less of a giant is cut off, the fewer rows are dropped."""
    left = shares.copy()
    for split in np.argsort(shares, kind="stable"):
        filled = min(free_share, left[split] - SLIVER)
        left[split] -= filled
        free_share -= filled
    return np.asarray(left / left.sum())
