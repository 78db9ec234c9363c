"""Says why rows were dropped."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.splitting.constraints import Constraints, Timeline
from leakcheck.splitting.plan import Plan
from leakcheck.splitting.sizes import NOWHERE
from leakcheck.splitting.ties import Tie
from leakcheck.wording import counted

NO_TIME, TOO_LATE, IN_GAP, LATE_LABEL, NO_SPLIT = "no-time", "temporal-overlap", "gap", "label-end", "no-split"
REASONS = {
    NO_TIME: "with no time, which could lie in any split's future",
    TOO_LATE: "dated at or after the start of a later split",
    IN_GAP: "inside the gap before a later split",
    LATE_LABEL: "with a label that ends in a later split",
    NO_SPLIT: "in no split to begin with",
}


@dataclass
class DropCauses:
    """How many rows each constraint cost. A row counts once, for the first that applies."""

    unexplained: Mask  # the rows that have no cause yet
    causes: dict[str, int] = field(default_factory=dict)

    def note(self, cause: str, rows: Mask) -> None:
        if count := int(np.count_nonzero(self.unexplained & rows)):
            self.causes[cause] = self.causes.get(cause, 0) + count
            self.unexplained = self.unexplained & ~rows


def reason(cause: str) -> str:
    return REASONS.get(cause, f"linked to another split ({cause})")


def described(causes: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} {reason(cause)}" for cause, count in causes.items())


def warn_of_drops(plan: Plan) -> None:
    """Call it from the public function, so that the warning points at the user's line."""
    if dropped := sum(plan.dropped.values()):
        total = counted(len(plan.split_of_row), "row")
        warnings.warn(f"leakcheck dropped {dropped:,} of {total}: {described(plan.dropped)}.", stacklevel=3)


def causes_of_drops(given: Constraints, split_of_row: Ints, is_dropped: Mask) -> dict[str, int]:
    if not is_dropped.any():
        return {}
    drops = DropCauses(is_dropped)
    periods = None  # the split in whose time each row lies
    if timeline := given.timeline:
        starts = _starts(timeline, split_of_row)
        periods = np.searchsorted(starts, timeline.times, "right").astype(np.int32)
        start = np.append(starts, np.inf)[periods]
        drops.note(NO_TIME, np.isnan(timeline.times))
        drops.note(IN_GAP, timeline.is_in_gap_before(start))
        drops.note(LATE_LABEL, timeline.ends_after(start))
    for tie in given.binding:
        drops.note(tie.name, _is_torn(tie, split_of_row, periods))
    for tie in given.binding:  # no one tie keeps these rows out, but two together do
        drops.note(tie.name, tie.reach(split_of_row != NOWHERE))
    # What is left was too close to a cut whose first rows were dropped in their turn.
    drops.note(IN_GAP if timeline and timeline.gap else LATE_LABEL, drops.unexplained)
    return drops.causes


def _starts(timeline: Timeline, split_of_row: Ints) -> Floats:
    """The first time of each split but the first."""
    later = range(1, int(split_of_row.max()) + 1)
    return np.array([timeline.times[split_of_row == split].min(initial=np.inf) for split in later])


def _is_torn(tie: Tie, split_of_row: Ints, periods: Ints | None) -> Mask:
    """The rows that this tie alone keeps out: of their own period, or else of every split."""
    reached = np.zeros(len(split_of_row), np.int32)
    for split in range(int(split_of_row.max()) + 1):
        reached += tie.reach(split_of_row == split) & (True if periods is None else periods != split)
    return reached >= (2 if periods is None else 1)
