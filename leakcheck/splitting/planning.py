"""Plans a holdout or folds that honour every link, the time order and the classes at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.names import fold_name
from leakcheck.evidence.links.link import Links, all_links
from leakcheck.splitting.at_random import split_at_random
from leakcheck.splitting.constraints import Constraints, constraints_of
from leakcheck.splitting.explaining import causes_of_drops, require_no_empty_split, require_room
from leakcheck.splitting.in_time import split_in_time
from leakcheck.splitting.sizes import NOWHERE


@dataclass(frozen=True, eq=False)
class Plan:
    names: Sequence[str]
    split_of_row: Ints  # a position in `names`, or -1 for a row that is dropped or left out
    dropped: Mapping[str, int]  # how many rows each constraint cost


def plan_holdout(
    data: Dataset,
    shares: Mapping[str, float],
    seed: int,
    *,
    links: Sequence[Links] | None = None,
    by_time: bool = True,
    rows: Ints | None = None,
) -> Plan:
    """Splits with these shares of the kept rows, the earliest first. Raises InputError where none exists.

    `links` are all links unless given, and `rows` limits the plan to those rows.
    """
    given = constraints_of(data, all_links(data) if links is None else [("the link", each) for each in links])
    return plan(given if by_time else given.without_time(), shares, seed, rows)


def plan_folds(
    data: Dataset,
    folds: int,
    seed: int,
    *,
    links: Sequence[Links] | None = None,
    by_time: bool = True,
    rows: Ints | None = None,
) -> Plan:
    """Folds of equal size. With a time they follow one another, and each may be trained on the earlier ones only."""
    return plan_holdout(data, equal_folds(folds), seed, links=links, by_time=by_time, rows=rows)


def equal_folds(folds: int) -> dict[str, float]:
    return {fold_name(number): 1 / folds for number in range(folds)}


def plan(given: Constraints, shares: Mapping[str, float], seed: int, rows: Ints | None = None) -> Plan:
    """A split whose share is zero keeps its position, and gets no rows."""
    is_planned = np.ones(given.rows, bool) if rows is None else np.isin(np.arange(given.rows), rows, kind="table")
    is_usable = is_planned & ~np.isnan(given.timeline.times) if given.timeline else is_planned
    usable = given if is_usable.all() else given.among(np.flatnonzero(is_usable))
    positions = np.flatnonzero(list(shares.values()))
    found = _solved(usable, {name: share for name, share in shares.items() if share}, seed)
    split_of_row = np.full(given.rows, NOWHERE, np.int32)
    split_of_row[is_usable] = found
    causes = causes_of_drops(given, split_of_row, is_planned & (split_of_row == NOWHERE))
    return Plan(list(shares), np.append(positions, NOWHERE).astype(np.int32)[split_of_row], causes)


def _solved(given: Constraints, shares: Mapping[str, float], seed: int) -> Ints:
    names, wanted = list(shares), np.array(list(shares.values())) / sum(shares.values())
    require_room(given, names)
    if len(names) == 1:
        return np.zeros(given.rows, np.int32)
    if given.timeline:
        split_of_row = split_in_time(given.timeline, given.binding, wanted, seed)
    else:
        split_of_row = split_at_random(given, wanted, seed)
    require_no_empty_split(given, names, split_of_row)
    return split_of_row
