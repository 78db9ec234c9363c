"""Plans a holdout or folds that honour every link, the time order and the classes at once."""

from collections.abc import Mapping

import numpy as np

from leakcheck.arrays import Ints, mask_of
from leakcheck.splitting.at_random import split_at_random
from leakcheck.splitting.constraints import Constraints
from leakcheck.splitting.drops import causes_of_drops
from leakcheck.splitting.in_time import split_in_time
from leakcheck.splitting.plan import Plan
from leakcheck.splitting.refusals import require_no_empty_split, require_room
from leakcheck.splitting.sizes import NOWHERE


def solved(given: Constraints, shares: Mapping[str, float], seed: int, rows: Ints | None = None) -> Plan:
    """Splits with these shares of the kept rows, the earliest first. Raises InputError where none exists.

    `rows` limits the plan to those rows. A split whose share is zero keeps its position, and gets no rows.
    """
    is_planned = np.ones(given.rows, bool) if rows is None else mask_of(rows, given.rows)
    is_usable = is_planned & ~np.isnan(given.timeline.times) if given.timeline else is_planned
    usable = given if is_usable.all() else given.among(np.flatnonzero(is_usable))
    positions = np.flatnonzero(list(shares.values()))
    found = _searched(usable, {name: share for name, share in shares.items() if share}, seed)
    split_of_row = np.full(given.rows, NOWHERE, np.int32)
    split_of_row[is_usable] = found
    causes = causes_of_drops(given, split_of_row, is_planned & (split_of_row == NOWHERE))
    return Plan(list(shares), np.append(positions, NOWHERE).astype(np.int32)[split_of_row], causes, given)


def _searched(given: Constraints, shares: Mapping[str, float], seed: int) -> Ints:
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
