"""All that a split must honour, as arrays with a value for each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.features import is_classification
from leakcheck.evidence.labels import classes, levels_of, target_values
from leakcheck.evidence.links.link import Links
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.timeline import clock_of, label_ends, times
from leakcheck.splitting.ties import Tie, ties_among
from leakcheck.wording import listed

MOST_QUANTILES, ROWS_PER_QUANTILE = 10, 10
MOST_NAMED_COLUMNS = 2


@dataclass(frozen=True, eq=False)
class Timeline:
    times: Floats  # NaN where a row has none
    label_ends: Floats | None = None
    gap: float = 0.0

    def among(self, rows: Ints | slice) -> "Timeline":
        return Timeline(self.times[rows], None if self.label_ends is None else self.label_ends[rows], self.gap)

    def is_clear_of(self, start: float | Floats) -> Mask:
        """The rows that may be trained on when the held-out period starts then."""
        return (self.times < start) & ~self.is_in_gap_before(start) & ~self.ends_after(start)

    def is_in_gap_before(self, start: float | Floats) -> Mask:
        lead = self.times - start
        return (-self.gap < lead) & (lead < 0)

    def ends_after(self, start: float | Floats) -> Mask:
        if self.label_ends is None:
            return np.zeros(len(self.times), bool)
        return (self.label_ends >= start) & np.isfinite(start)


@dataclass(frozen=True, eq=False)
class Constraints:
    rows: int
    binding: Sequence[Tie] = ()  # these never cross
    doubtful: Sequence[Tie] = ()  # these are kept together where the sizes allow
    strata: Sequence[Ints] = ()  # each numbers the rows' classes from 0
    timeline: Timeline | None = None

    def among(self, rows: Ints) -> "Constraints":
        return Constraints(
            len(rows),
            ties_among(self.binding, rows),
            ties_among(self.doubtful, rows),
            [each[rows] for each in self.strata],
            self.timeline and self.timeline.among(rows),
        )

    def without_time(self) -> "Constraints":
        return replace(self, timeline=None)


def constraints_of(data: Dataset, links: Sequence[tuple[str, Links]]) -> Constraints:
    """`links` holds each link with the name of its rule."""
    ties = ties_among([Tie(_name(rule, each), each) for rule, each in links], slice(None))
    binding = [tie for tie in ties if tie.links.is_certain]
    doubtful = [tie for tie in ties if not tie.links.is_certain and not any(_same(tie, each) for each in binding)]
    return Constraints(len(data), binding, doubtful, strata_of(data), timeline_of(data) if data.clock else None)


def timeline_of(data: Dataset) -> Timeline:
    gap = 0.0 if data.settings.gap is None else clock_of(data).span(data.settings.gap)
    return Timeline(times(data), label_ends(data), gap)


@shared
def strata_of(data: Dataset) -> Sequence[Ints]:
    """The target's classes or quantiles, and then each subgroup. Blanks are a class of their own."""
    subgroups = [levels_of(data, name).of_row + 1 for name in data.columns.subgroup]
    try:
        target = classes(data).of_row + 1 if is_classification(data) else _quantiles(target_values(data))
    except NotChecked:
        return subgroups
    return [target, *subgroups]


def _quantiles(values: Floats) -> Ints:
    ordered = np.sort(values[~np.isnan(values)])
    count = min(max(len(ordered) // ROWS_PER_QUANTILE, 2), MOST_QUANTILES)
    cuts = ordered[np.arange(1, count) * len(ordered) // count] if len(ordered) else ordered
    # A value that fills whole quantiles, such as zero, becomes a class of its own.
    below, up_to = (np.searchsorted(cuts, values, side).astype(np.int16) for side in ("left", "right"))
    return np.where(np.isnan(values), 0, np.where(up_to - below > 1, below + 2, up_to + 1))


def _name(rule: str, links: Links) -> str:
    if 0 < len(links.columns) <= MOST_NAMED_COLUMNS:
        return f"{rule} on {listed(links.columns)}"
    return rule


def _same(first: Tie, second: Tie) -> bool:
    return not first.links.edges and np.array_equal(first.links.nodes, second.links.nodes)
