"""Holds a plan against the links that an audit of the written split would find.

Those can differ from the links that were planned with. Which columns are compared depends on the split, and the edges
in a family of near copies need only connect it, so that dropping a row between two copies may leave them linked.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from inspect import unwrap

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import of_labels
from leakcheck.data.splits.names import DROPPED
from leakcheck.errors import NotChecked
from leakcheck.evidence.identifiers import identifiers
from leakcheck.evidence.links.equal_rows import compared_columns
from leakcheck.evidence.links.keyed import entity_nodes
from leakcheck.evidence.links.link import NONE, Links, all_links
from leakcheck.evidence.sample import sample
from leakcheck.progress import announce
from leakcheck.splitting.constraints import Constraints, constraints_of
from leakcheck.splitting.plan import Plan
from leakcheck.splitting.sizes import NOWHERE
from leakcheck.splitting.ties import Tie, units_of

CHECKS = 3
SAME_FOR_ANY_SPLIT = (unwrap(sample), unwrap(entity_nodes))


def checked(data: Dataset, solve: Callable[[Constraints], Plan], skip: Collection[str] = ()) -> Plan:
    """A plan that honours all links. Families that are still found to cross are bound whole, and it is made anew."""
    announce("Finding the rows that belong together")
    links = list(all_links(data, skip))
    for checks_left in reversed(range(CHECKS)):
        announce("Choosing the split")
        plan = solve(constraints_of(data, links))
        written = _as_written(data, plan)
        settled = set(skip)
        if _basis(written) == _basis(data):
            if not (cut := {rule for rule, each in links if _is_cut(each, plan.split_of_row)}):
                return plan
            settled |= {rule for rule, _ in links} - cut
        announce("Checking the split")
        if not (missed := list(_crossing_families(written, settled, every_family=not checks_left))):
            return plan
        links += missed
    return solve(constraints_of(data, links))


def _as_written(data: Dataset, plan: Plan) -> Dataset:
    """The data as one file with the plan's split."""
    labels: list[list[str | int]] = [[DROPPED], *([label] for label in plan.labels)]
    assignment = of_labels("column", plan.split_of_row + 1, labels, forward=plan.is_in_time_order)
    assignment.columns = data.assignment.columns
    written = replace(
        data,
        assignment=assignment,
        shared_columns=list(data.kinds),
        origins=replace(data.origins, names=data.origins.names[:1], bounds=data.origins.bounds[[0, -1]]),
        assumptions=[],
        evidence={key: value for key, value in data.evidence.items() if key[0] in SAME_FOR_ANY_SPLIT},
    )
    # IDs are judged, and the result kept, while the data counts as one file. Image paths need the real files.
    identifiers(written)
    written.origins = data.origins
    return written


def _basis(data: Dataset) -> object:
    """The judgements about columns on which the links rest."""
    with suppress(NotChecked):
        return identifiers(data), compared_columns(data)
    return identifiers(data)


def _is_cut(links: Links, split_of_row: Ints) -> bool:
    """Whether a family that certain edges connect has rows in two splits."""
    if not (links.is_certain and links.edges):
        return False
    is_kept = split_of_row != NOWHERE
    families = units_of([Tie("", links)], len(split_of_row))[is_kept]
    split_of_family = np.zeros(len(split_of_row), np.int32)
    split_of_family[families] = split_of_row[is_kept]
    return bool((split_of_family[families] != split_of_row[is_kept]).any())


def _crossing_families(written: Dataset, skip: Collection[str], every_family: bool) -> Iterator[tuple[str, Links]]:
    for rule, links in all_links(written, skip):
        crossing = [links.crossing(each).rows for each in written.assignment.comparisons if links.is_certain]
        if any(map(len, crossing)):
            families = units_of([Tie(rule, links)], len(written))
            is_bound = np.isin(families, families[np.concatenate(crossing)]) | every_family | (not links.edges)
            yield rule, Links(links.columns, np.where(is_bound, families, NONE))
