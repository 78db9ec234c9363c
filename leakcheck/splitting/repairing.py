"""Keeps a published test set, and drops the rows of earlier splits that leak into it."""

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask, mask_of
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison, Side
from leakcheck.data.splits.names import TRAIN, is_fold, is_test
from leakcheck.errors import InputError
from leakcheck.evidence.links.keyed import entity_nodes
from leakcheck.evidence.links.link import Links
from leakcheck.splitting.constraints import Constraints, Timeline
from leakcheck.splitting.drops import IN_GAP, LATE_LABEL, NO_SPLIT, TOO_LATE, DropCauses, described
from leakcheck.splitting.plan import Plan
from leakcheck.splitting.sizes import NOWHERE


def repaired(data: Dataset, given: Constraints) -> Plan:
    """Validation gives way to test, and train to what is left of both. No row changes its split."""
    names, split_of_row = _old_splits(data)
    drops = DropCauses(np.ones(len(data), bool))
    drops.note(NO_SPLIT, split_of_row == NOWHERE)
    for split in reversed([position for position, name in enumerate(names) if not is_test(name)]):
        own, later = split_of_row == split, split_of_row > split
        if timeline := given.timeline:
            start = _starts(data, timeline, later)
            drops.note(TOO_LATE, own & (timeline.times >= start))
            drops.note(IN_GAP, own & timeline.is_in_gap_before(start))
            drops.note(LATE_LABEL, own & timeline.ends_after(start))
        for tie in given.binding:
            drops.note(tie.name, _linked(tie.links, own, later))
        split_of_row[~drops.unexplained] = NOWHERE
    if not (split_of_row == names.index(TRAIN)).any():
        raise InputError(
            f"every train row leaks into a later split ({described(drops.causes)}), "
            "so the test set cannot be kept. Split anew, without --repair."
        )
    return Plan(names, split_of_row, drops.causes, given)


def _old_splits(data: Dataset) -> tuple[list[str], Ints]:
    """The splits that have rows, with folds counted as train. A row that is in two stays in the later."""
    assignment = data.assignment
    names = [name for name, size in assignment.sizes.items() if size and not is_fold(name)]
    if assignment.source == "simulated" or TRAIN not in names or len(names) < 2:
        raise InputError(
            "--repair needs a train split and a held-out split to keep. "
            "Give them as files, a split column or --split-file, or leave out --repair."
        )
    split_of_row = np.full(len(data), NOWHERE, np.int32)
    for position, name in enumerate(names):
        split_of_row[assignment.rows_of(name)] = position
    return names, split_of_row


def _linked(links: Links, rows: Mask, later: Mask) -> Mask:
    """The rows with a link to a later one. The sides are swapped, since `crossing` lists held-out rows."""
    train, held_out = (
        Side("", np.array([False, True]), each.view(np.uint8), int(each.sum())) for each in (later, rows)
    )
    return mask_of(links.crossing(Comparison(train, held_out)).rows, len(rows))


def _starts(data: Dataset, timeline: Timeline, later: Mask) -> Floats:
    """For each row, when the later splits start: in its own series, if there are series."""
    series = entity_nodes(data, data.columns.series) if data.columns.series else np.zeros(len(data), np.int32)
    starts = np.full(len(data) + 1, np.inf)
    np.fmin.at(starts, series[later], timeline.times[later])
    return starts[series]
