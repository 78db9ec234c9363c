"""What a split came to, and where it is not quite what was asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from leakcheck.arrays import Mask
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.keyed import entity_nodes
from leakcheck.evidence.links.link import NONE
from leakcheck.splitting.drops import reason
from leakcheck.splitting.plan import Plan
from leakcheck.splitting.sizes import NOWHERE, ONE_POINT, class_miss, size_miss, sizes_of
from leakcheck.splitting.ties import units_of
from leakcheck.version import JSON_SCHEMA
from leakcheck.wording import agreeing, counted, listed, percent, printable


@dataclass(frozen=True)
class Summary:
    output: str
    column: str
    rows: int
    splits: Mapping[str, int]
    asked: Mapping[str, float]  # shares of the kept rows
    periods: Mapping[str, Sequence[str]]  # the first and last time in each split
    dropped: int
    causes: Mapping[str, int]
    notes: Sequence[str]
    assumptions: Sequence[str]
    audit: str  # the command that checks the output

    def to_dict(self) -> dict[str, Any]:
        return {"schema": JSON_SCHEMA, **asdict(self)}

    def __str__(self) -> str:
        kept, width = self.rows - self.dropped, max(map(len, [*self.splits, "dropped"]))
        digits = len(f"{self.rows:,}")
        lines = [f"Wrote {counted(self.rows, 'row')} to {self.output}, with the column {self.column!r}.", ""]
        for name, size in self.splits.items():
            period = " to ".join(self.periods.get(name, ()))
            lines.append(f"  {name:{width}}  {size:{digits},}  {percent(size / kept):>6}  {period}".rstrip())
        if self.dropped:
            lines.append(f"  {'dropped':{width}}  {self.dropped:{digits},}")
            lines += ["", f"Dropped {percent(self.dropped / self.rows)} of the rows:"]
            lines += [f"  {count:{digits},}  {reason(cause)}" for cause, count in self.causes.items()]
        if remarks := [*self.notes, *self.assumptions]:
            lines += ["", *remarks]
        return "\n".join(map(printable, [*lines, "", f"Check it: {self.audit}"]))


def periods_of(data: Dataset, plan: Plan) -> dict[str, list[str]]:
    if not data.clock or not (timeline := plan.constraints.timeline):
        return {}
    is_dated = ~np.isnan(timeline.times)
    times = {name: timeline.times[is_dated & (plan.split_of_row == split)] for split, name in enumerate(plan.names)}
    return {name: [data.clock.show(own.min()), data.clock.show(own.max())] for name, own in times.items() if len(own)}


def shortfalls(data: Dataset, plan: Plan, asked: Mapping[str, float]) -> Iterator[str]:
    """A sentence for each wish that the split does not meet."""
    if asked:
        yield from _uneven_sizes(plan, asked)
        yield from _uneven_target(data, plan)
    for key in data.columns.group:
        yield from _blanks(plan, entity_nodes(data, key) == NONE, f"{key.spec}, so a leak there would go unseen")
    cause = "the sizes do not allow it" if asked and not plan.is_in_time_order else "that would drop rows"
    for tie in plan.constraints.doubtful:
        is_parted = np.zeros(len(data), bool)
        for split in range(len(plan.names) - 1):
            is_parted |= tie.reach(plan.split_of_row == split) & (plan.split_of_row > split)
        if count := int(is_parted.sum()):
            yield f"Possible links ({tie.name}) of {counted(count, 'row')} were not kept in one split: {cause}."


def _uneven_sizes(plan: Plan, asked: Mapping[str, float]) -> Iterator[str]:
    sizes = sizes_of(plan.split_of_row, len(plan.names))
    if (miss := size_miss(sizes, np.array(list(asked.values())))) > max(ONE_POINT, 1 / sizes.sum()):
        yield f"Sizes are up to {100 * miss:.1f} points from those asked for: {_coarseness(plan)}."


def _uneven_target(data: Dataset, plan: Plan) -> Iterator[str]:
    strata, target = plan.constraints.strata, data.columns.target
    if target is None or len(strata) == len(data.columns.subgroup):
        return
    miss = class_miss(plan.split_of_row, strata[0], len(plan.names))
    if miss > max(ONE_POINT, 1 / sizes_of(plan.split_of_row, len(plan.names)).min()):
        cause = "time order comes first" if plan.is_in_time_order else "linked rows move together"
        yield f"The distribution of {target} is up to {100 * miss:.1f} points off in a split: {cause}."
    yield from _blanks(plan, strata[0] == 0, f"{target}, and cannot be trained on or scored")


def _blanks(plan: Plan, is_blank: Mask, lack: str) -> Iterator[str]:
    if count := int(np.count_nonzero(is_blank & (plan.split_of_row != NOWHERE))):
        yield f"{counted(count, 'kept row')} {agreeing(count, 'has', 'have')} no {lack}."


def _coarseness(plan: Plan) -> str:
    given, causes = plan.constraints, []
    if given.binding:
        units = np.bincount(units_of(given.binding, given.rows))
        names = listed(dict.fromkeys(tie.name for tie in given.binding))
        causes.append(
            f"the links ({names}) make {counted(len(units), 'group')}, of up to {counted(units.max(), 'row')}"
        )
    if given.timeline:
        times = np.unique(given.timeline.times[~np.isnan(given.timeline.times)], return_counts=True)[1]
        causes.append(f"there are {counted(len(times), 'distinct time')}, of up to {counted(times.max(), 'row')}")
    return ", and ".join(causes) or "there are few rows"
