"""Splits in time order. Links cannot move a row to another period, so where they cross, rows are dropped."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.evidence.links.link import NONE
from leakcheck.splitting.boundaries import readmitted, separated
from leakcheck.splitting.constraints import Timeline
from leakcheck.splitting.contests import contested, winners
from leakcheck.splitting.periods import Periods, group_numbers
from leakcheck.splitting.sizes import NOWHERE, cost_of, crossed, is_on_target, tuned
from leakcheck.splitting.ties import Tie, widest_grouping

TRIES, FEW_TRIES = 8, 3


def split_in_time(timeline: Timeline, ties: Sequence[Tie], shares: Floats, seed: int) -> Ints:
    """Every row must have a time, and there must be a distinct time for each split."""
    widest = widest_grouping(ties)
    groups = group_numbers(widest.links.nodes) if widest else np.full(len(timeline.times), NONE, np.int32)
    periods = Periods(timeline, groups, seed)
    groupings = sorted((tie for tie in ties if not tie.links.edges), key=lambda tie: tie is not widest)

    def attempt(aim: Floats, spare_later: bool) -> Ints:
        split_of_row = homes = periods.homes(aim)
        for tie in groupings:
            split_of_row = _one_period_each(
                split_of_row, groups if tie is widest else group_numbers(tie.links.nodes), aim, seed
            )
        return readmitted(separated(split_of_row, ties, len(shares), spare_later=spare_later), ties, shares, homes)

    # The search for the cuts already allows for one grouping.
    has_other_ties = any(tie is not widest for tie in ties)
    best = tuned(partial(attempt, spare_later=False), shares, TRIES if has_other_ties else FEW_TRIES)
    if is_on_target(best, shares) or len(groupings) == len(ties):
        return best
    # In a dense graph the fewest rows to drop are a whole split.
    return min(best, tuned(partial(attempt, spare_later=True), shares, TRIES), key=lambda each: cost_of(each, shares))


def _one_period_each(split_of_row: Ints, groups: Ints, shares: Floats, seed: int) -> Ints:
    counts = crossed(split_of_row, len(shares), groups + 1, int(groups.max()) + 2)
    disputed = contested(counts[:, 1:])
    settled = counts.sum(axis=1) - counts[:, disputed + 1].sum(axis=1)
    period_of_group = np.full(counts.shape[1], NOWHERE, np.int32)
    period_of_group[disputed] = winners(counts[:, disputed + 1], settled, shares, seed)[0]
    period = period_of_group[groups]
    return np.where((period == NOWHERE) | (period == split_of_row), split_of_row, NOWHERE)
