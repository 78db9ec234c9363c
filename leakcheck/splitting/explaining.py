"""Says why rows were dropped, and which constraint leaves no split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.errors import InputError
from leakcheck.splitting.constraints import Constraints, Timeline
from leakcheck.splitting.sizes import NOWHERE, sizes_of
from leakcheck.splitting.ties import Tie, units_of
from leakcheck.wording import agreeing, counted, listed

NO_TIME, TOO_LATE, IN_GAP, LATE_LABEL, NO_SPLIT = "no-time", "temporal-overlap", "gap", "label-end", "no-split"
REASONS = {
    NO_TIME: "with no time, which could lie in any split's future",
    TOO_LATE: "dated at or after the start of a later split",
    IN_GAP: "inside the gap before a later split",
    LATE_LABEL: "with a label that ends in a later split",
    NO_SPLIT: "in no split to begin with",
}


@dataclass
class Blame:
    """How many rows each constraint cost. A row counts once, for the first that applies."""

    left: Mask  # the rows that can still be blamed
    causes: dict[str, int] = field(default_factory=dict)

    def note(self, cause: str, rows: Mask) -> None:
        if count := int(np.count_nonzero(self.left & rows)):
            self.causes[cause] = self.causes.get(cause, 0) + count
            self.left = self.left & ~rows


def reason(cause: str) -> str:
    return REASONS.get(cause, f"linked to another split ({cause})")


def described(causes: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} {reason(cause)}" for cause, count in causes.items())


def causes_of_drops(given: Constraints, split_of_row: Ints, is_dropped: Mask) -> dict[str, int]:
    if not is_dropped.any():
        return {}
    blame = Blame(is_dropped)
    if timeline := given.timeline:
        start = _next_start(timeline, split_of_row)
        blame.note(NO_TIME, np.isnan(timeline.times))
        blame.note(IN_GAP, timeline.is_in_gap_before(start))
        blame.note(LATE_LABEL, timeline.ends_after(start))
    for tie in given.binding:
        blame.note(tie.name, _is_torn(tie, split_of_row, timeline))
    for tie in given.binding:  # no one tie keeps these rows out, but two together do
        blame.note(tie.name, tie.reach(split_of_row != NOWHERE))
    # What is left was too close to a cut whose first rows were dropped in their turn.
    blame.note(IN_GAP if timeline and timeline.gap else LATE_LABEL, blame.left)
    return blame.causes


def _starts(timeline: Timeline, split_of_row: Ints) -> Floats:
    """The first time of each split but the first."""
    later = range(1, int(split_of_row.max()) + 1)
    return np.array([timeline.times[split_of_row == split].min(initial=np.inf) for split in later])


def _next_start(timeline: Timeline, split_of_row: Ints) -> Floats:
    starts = _starts(timeline, split_of_row)
    return np.append(starts, np.inf)[np.searchsorted(starts, timeline.times, "right")]


def _is_torn(tie: Tie, split_of_row: Ints, timeline: Timeline | None) -> Mask:
    """The rows that this tie alone keeps out: of their own period, or else of every split."""
    periods = timeline and np.searchsorted(_starts(timeline, split_of_row), timeline.times, "right")
    reached = np.zeros(len(split_of_row), np.int32)
    for split in range(int(split_of_row.max()) + 1):
        reached += tie.reach(split_of_row == split) & (True if periods is None else periods != split)
    return reached >= (2 if periods is None else 1)


def require_room(given: Constraints, names: Sequence[str]) -> None:
    """Refuse at once where counting shows that some split must stay empty."""
    wanted = f"{len(names):,} splits"
    if given.rows < len(names):
        kind = "dated row" if given.timeline else "row"
        raise InputError(f"cannot make {wanted} of {counted(given.rows, kind)}. Ask for fewer splits.")
    if given.timeline and (times := len(np.unique(given.timeline.times))) < len(names):
        raise InputError(
            f"cannot make {wanted} in time order: --time has {counted(times, 'distinct value')}, "
            "and one time is never cut in two. Ask for fewer splits, or give a finer time."
        )


def require_no_empty_split(given: Constraints, names: Sequence[str], split_of_row: Ints) -> None:
    empty = [name for name, size in zip(names, sizes_of(split_of_row, len(names)), strict=True) if not size]
    if empty:
        raise InputError(
            f"found no split without a leak that leaves rows in {listed(empty, 3)}: {_obstacle(given, len(names))}"
        )


def _obstacle(given: Constraints, splits: int) -> str:
    for tie in given.binding:
        if (count := int(units_of([tie], given.rows).max()) + 1) < splits:
            return (
                f"{tie.name} joins the rows into {counted(count, 'group')}, and {splits:,} splits need {splits:,}. "
                "Ask for fewer splits. If the same entities are to be forecast, give --series and --time instead."
            )
    obstacles = list(dict.fromkeys(tie.name for tie in given.binding))
    if timeline := given.timeline:
        obstacles += ["--time"] + ["--gap"] * (timeline.gap > 0) + ["--label-end"] * (timeline.label_ends is not None)
    verb = agreeing(len(obstacles), "is", "are")
    return f"{listed(obstacles)} {verb} in the way. Ask for fewer splits, or loosen a constraint."
