"""When each row happened, and when the held-out period starts."""

import numpy as np

from leakcheck.arrays import Floats, Ints, blocks, positions_of
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.data.times import Clock
from leakcheck.errors import NotChecked
from leakcheck.evidence.links.keyed import entity_nodes
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.results.finding import Matches


def clock_of(data: Dataset) -> Clock:
    if data.clock is None:
        raise NotChecked("no --time given")
    return data.clock


@shared
def times(data: Dataset) -> Floats:
    """NaN where a row has no time."""
    clock = clock_of(data)
    return data.table.numbers(clock.columns, clock.value)


@shared
def label_ends(data: Dataset) -> Floats | None:
    name = data.columns.label_end
    return data.numbers(name) if name else None


def against_start(data: Dataset, comparison: Comparison, by_series: bool) -> Matches:
    """Each training row, partnered with the earliest held-out row: of all, or of its own series."""
    time = times(data)
    train, held_out = (positions_of(side.mask) for side in (comparison.train, comparison.held_out))
    held_out = held_out[~np.isnan(time[held_out])]
    partners: Ints
    if by_series and data.columns.series:
        series = entity_nodes(data, data.columns.series)
        latest_first = held_out[np.argsort(time[held_out], kind="stable")[::-1]]
        earliest = np.full(len(data) + 1, NONE, np.int32)
        earliest[series[latest_first]] = latest_first
        partners = earliest[series[train]]
        train, partners = train[partners != NONE], partners[partners != NONE]
    elif len(held_out):
        partners = np.broadcast_to(held_out[time[held_out].argmin()], len(train))
    else:
        train = partners = train[:0]
    return Matches(comparison.train.name, train, comparison.held_out.name, partners)


def lead_over_start(values: Floats, data: Dataset, matches: Matches) -> Floats:
    """How far each row's value lies after its partner's time."""
    lead: Floats = values[matches.rows]
    for block in blocks(len(lead)):
        lead[block] -= times(data)[matches[block].partners]
    return lead
