"""Sets of rows that are not independent of each other. A test that counts such rows one by one cries wolf."""

from collections.abc import Sequence

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.components import components_of
from leakcheck.evidence.entities.judging import Entity
from leakcheck.evidence.entities.search import undeclared_entities
from leakcheck.evidence.links.graph import neighbours
from leakcheck.evidence.links.keyed import count_distinct, entity_nodes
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
    units = list(group_units(data))
    if data.columns.series:
        units.append(own_unit_if_none(entity_nodes(data, data.columns.series)))
    if data.settings.edges is not None and (edges := (graph := neighbours(data)).edges):
        components = components_of(graph.node_count, edges.left, edges.right)
        units.append(np.where(graph.nodes == NONE, graph.node_count + np.arange(len(data)), components[graph.nodes]))
    if data.clock:
        time = times(data)
        cuts = np.nanquantile(time[spread_sample(len(time), 100_000)], np.linspace(0, 1, TIME_BLOCKS + 1)[1:-1])
        units.append(np.searchsorted(cuts, time))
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
    undeclared = (own_unit_if_none(entity_nodes(data, each.key)) for each in entities_kept_apart(data, comparison))
    return [*dependent_units(data), *undeclared]


def own_unit_if_none(nodes: Ints) -> Ints:
    is_none = nodes == NONE
    return np.where(is_none, np.arange(len(nodes), dtype=np.int32), nodes) if is_none.any() else nodes


def design_effect(scores: Sequence[Floats], units: Sequence[Ints]) -> float:
    """How many times the variance of a difference in mean score exceeds that for independent rows.

    Both arguments have an array for each of the two sides. Units that lie on both sides cancel out.
    """
    size = max(int(each.max()) for each in units) + 1
    rows = [np.bincount(each, minlength=size) for each in units]
    residuals = [each - each.mean() for each in scores]
    squares = sum(float(each @ each) for each in residuals)
    sums = [np.bincount(unit, residual, size) for unit, residual in zip(units, residuals, strict=True)]
    pairs = sum(float(each @ (each - 1)) for each in rows)
    if not pairs:
        return 1.0
    total, cells = sum(map(len, scores)), sum(np.count_nonzero(each) for each in rows)
    products = sum(float(each @ each) for each in sums) - squares
    correlation = products / pairs / (squares / total) if squares > 1e-9 else 1.0
    # Few units show their correlation poorly, and understate it.
    correlation = min(max(correlation + 2 * max(correlation, 2 * total / pairs) / np.sqrt(cells), 0), 1)
    imbalance = rows[1] / len(scores[1]) - rows[0] / len(scores[0])
    independent = 1 / len(scores[0]) + 1 / len(scores[1])
    return max(float(correlation * (imbalance @ imbalance) / independent + 1 - correlation), 1.0)
