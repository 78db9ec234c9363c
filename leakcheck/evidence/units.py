"""Sets of rows that are not independent of each other. A test that counts such rows one by one cries wolf."""

from collections.abc import Iterable, Sequence

import numpy as np

from leakcheck.arrays import Floats, Ints, blocks
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.components import components_of
from leakcheck.evidence.entities.judging import Entity
from leakcheck.evidence.entities.search import undeclared_entities
from leakcheck.evidence.links.graph import neighbours
from leakcheck.evidence.links.keyed import count_distinct, entity_nodes, numbered
from leakcheck.evidence.links.link import NONE, Links
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.timeline import times
from leakcheck.randomness import spread_sample

TIME_BLOCKS = 40


@shared
def group_units(data: Dataset) -> Sequence[Ints]:
    """For each declared group, every row's unit. A row with no group is a unit by itself."""
    return [own_unit_if_none(entity_nodes(data, key)) for key in data.columns.group]


@shared
def coarsest_units(data: Dataset) -> Ints:
    """The declared group with the fewest units, or else each row by itself."""
    return min(group_units(data), key=count_distinct) if data.columns.group else np.arange(len(data))


@shared
def dependent_units(data: Dataset) -> Sequence[Ints]:
    """Every way in which rows are known to hang together: groups, series, parts of a graph and stretches of time."""
    units = [numbered(entity_nodes(data, key)) for key in filter(None, [*data.columns.group, data.columns.series])]
    if data.settings.edges is not None and (edges := (graph := neighbours(data)).edges):
        components = components_of(graph.node_count, edges.left, edges.right)
        units.append(numbered(np.where(graph.nodes == NONE, NONE, components[graph.nodes])))
    if data.clock:
        time = times(data)
        cuts = np.nanquantile(time[spread_sample(len(time), 100_000)], np.linspace(0, 1, TIME_BLOCKS + 1)[1:-1])
        units.append(
            np.concatenate([np.searchsorted(cuts, time[block]).astype(np.uint8) for block in blocks(len(time))])
        )
    return units


@shared
def entities_kept_apart(data: Dataset, comparison: Comparison) -> Sequence[Entity]:
    """The undeclared entities by which the split was evidently made."""
    return [
        entity
        for entity in undeclared_entities(data)
        if not Links((), entity_nodes(data, entity.key)).crossing(comparison)
    ]


def units_in(data: Dataset, comparison: Comparison) -> list[Ints]:
    """The known units, and the undeclared ones that are kept apart."""
    undeclared = (numbered(entity_nodes(data, each.key)) for each in entities_kept_apart(data, comparison))
    return [*dependent_units(data), *undeclared]


def own_unit_if_none(nodes: Ints) -> Ints:
    is_none = nodes == NONE
    return np.where(is_none, np.arange(len(nodes), dtype=np.int32), nodes) if is_none.any() else nodes


def design_effect(sides: Sequence[Iterable[tuple[Floats, Ints]]], unit_count: int) -> float:
    """How many times the variance of a difference in mean score exceeds that for independent rows.

    Each of the two sides yields its rows' scores and units, some at a time. Units on both sides cancel out.
    """
    rows, residuals, squares = zip(*(_by_unit(side, unit_count) for side in sides), strict=True)
    sizes = [int(each.sum()) for each in rows]
    total, square, cells = sum(sizes), sum(squares), sum(map(np.count_nonzero, rows))
    within = [_product(each, each) for each in rows]
    if not (pairs := sum(within) - total):
        return 1.0
    products = sum(_product(each, each) for each in residuals) - square
    correlation = products / pairs / (square / total) if square > 1e-9 * total else 1.0
    # Few units show their correlation poorly, and understate it.
    correlation = min(max(correlation + 2 * max(correlation, 2 * total / pairs) / np.sqrt(cells), 0), 1)
    imbalance = within[0] / sizes[0] ** 2 + within[1] / sizes[1] ** 2 - 2 * _product(*rows) / sizes[0] / sizes[1]
    independent = 1 / sizes[0] + 1 / sizes[1]
    return max(float(correlation * imbalance / independent + 1 - correlation), 1.0)


def _by_unit(side: Iterable[tuple[Floats, Ints]], unit_count: int) -> tuple[Ints, Floats, float]:
    """The rows of each unit, the sum of its scores less their overall mean, and the sum of all those squared."""
    rows, sums, square = np.zeros(unit_count, np.int32), np.zeros(unit_count), 0.0
    for scores, units in side:
        np.add.at(rows, units, np.int32(1))
        np.add.at(sums, units, scores)
        square += float(np.square(scores).sum())
    mean = sums.sum() / rows.sum()
    sums -= mean * rows
    return rows, sums, square - float(mean**2 * rows.sum())


def _product(first: Ints | Floats, second: Ints | Floats) -> float:
    return float(np.einsum("i,i", first, second, dtype=np.float64))
