"""The split as given: which rows it scores, and what leaks into them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from leakcheck.arrays import Mask, mask_of
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.data.splits.names import TRAIN, is_fold, is_test
from leakcheck.errors import InputError, NotChecked
from leakcheck.evidence.links.equal_rows import equal_rows
from leakcheck.evidence.links.link import all_links
from leakcheck.evidence.timeline import against_start, label_ends, lead_over_start, times
from leakcheck.reference.impact import Share
from leakcheck.splitting.ties import Tie, ties_among

OVERLAP_RULE, GAP_RULE = "temporal-overlap", "temporal-gap"


@dataclass(frozen=True, eq=False)
class Cause:
    """One reason why the split flatters."""

    rule: str
    rows: Mask  # the held-out rows that it touches
    is_certain: bool

    @property
    def is_time(self) -> bool:
        return self.rule in (OVERLAP_RULE, GAP_RULE)

    def worth(self, amount: float) -> Share:
        return Share(self.rule, int(np.count_nonzero(self.rows)), amount, self.is_certain)


@dataclass(frozen=True, eq=False)
class ScoredSplit:
    comparisons: Sequence[Comparison]  # a holdout, or folds whose predictions are pooled
    ties: Sequence[Tie]  # every link in the data, named by its rule
    causes: Sequence[Cause]  # the closest kind of link first, and time last

    @cached_property
    def held_out(self) -> Mask:
        return _any(each.held_out.mask for each in self.comparisons)

    @cached_property
    def leaked(self) -> Mask:
        return _any([np.zeros_like(self.held_out), *(cause.rows for cause in self.causes)])

    @property
    def unweighed_causes(self) -> list[Share]:
        return [cause.worth(np.nan) for cause in self.causes]

    @property
    def is_out_of_order(self) -> bool:
        return any(cause.is_time for cause in self.causes)

    @property
    def name(self) -> str:
        return self.comparisons[0].held_out.name if len(self.comparisons) == 1 else "held-out"


def scored_split(data: Dataset, is_labelled: Mask, errors: Collection[str]) -> ScoredSplit:
    """`errors` are the rules that the audit failed."""
    comparisons, ties = _scored_comparisons(data, is_labelled), _ties(data)
    causes = []
    for rule in dict.fromkeys(tie.name for tie in ties):
        crossing = [(tie, rows) for tie in ties if tie.name == rule and (rows := _reached(tie, comparisons)).any()]
        if crossing:
            is_certain = any(tie.links.is_certain for tie, _ in crossing)
            causes.append(Cause(rule, _any(rows for _, rows in crossing), is_certain))
    return ScoredSplit(comparisons, ties, causes + _time_causes(data, comparisons, errors))


def _scored_comparisons(data: Dataset, is_labelled: Mask) -> list[Comparison]:
    """Train against the first test that has labels, or else the folds, or else validation."""
    usable = [
        each
        for each in data.assignment.comparisons
        if each.train.name == TRAIN and is_labelled[each.train.mask].any() and is_labelled[each.held_out.mask].any()
    ]
    if not usable:
        raise InputError(
            f"verify needs {data.columns.target!r} in train and in a held-out split, and no such pair has it. "
            "Give the labelled rows alone, or split them with `leakcheck split`."
        )
    tests = [each for each in usable if is_test(each.held_out.name)]
    folds = [each for each in usable if is_fold(each.held_out.name)]
    if folds and not tests and data.settings.cv != "forward":
        return folds
    chosen = (tests or folds[-1:] or usable)[0]
    if len(usable) > 1:
        data.assume(f"The scores are those of {chosen.held_out.name}, from models fitted on its training rows alone.")
    return [chosen]


def _ties(data: Dataset) -> list[Tie]:
    """Rows that are equal by chance are no leak: parting them would make a task that the model never meets."""
    try:
        by_chance = equal_rows(data)
    except NotChecked:
        by_chance = None
    ties = ties_among([Tie(rule, links) for rule, links in all_links(data) if links is not by_chance], slice(None))
    # Copies come first, so that a group is charged only with what its copies do not explain.
    return sorted(ties, key=lambda tie: ("duplicate" not in tie.name, not tie.links.is_certain))


def _reached(tie: Tie, comparisons: Sequence[Comparison]) -> Mask:
    rows = np.concatenate([tie.links.crossing(each).rows for each in comparisons])
    return mask_of(rows, len(tie.links.nodes))


def _time_causes(data: Dataset, comparisons: Sequence[Comparison], errors: Collection[str]) -> list[Cause]:
    if data.clock is None:
        return []
    if any((lead_over_start(times(data), data, against_start(data, each, True)) > 0).any() for each in comparisons):
        rule, gap = OVERLAP_RULE, 0.0
    elif GAP_RULE in errors:
        rule, gap = GAP_RULE, data.clock.span(data.settings.gap or 0)
    else:
        return []
    known_at = np.fmax(times(data), ends) if (ends := label_ends(data)) is not None else times(data)
    early = (each.held_out.mask & (times(data) <= np.nanmax(known_at[each.train.mask]) + gap) for each in comparisons)
    return [Cause(rule, rows, True)] if (rows := _any(early)).any() else []


def _any(masks: Iterable[Mask]) -> Mask:
    return reduce(np.logical_or, masks)
