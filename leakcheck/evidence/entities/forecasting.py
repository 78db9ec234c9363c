"""Whether a split puts each entity's past in train and its future in the held-out rows."""

import numpy as np

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.entities.judging import Entity
from leakcheck.evidence.entities.names import is_named_as_time
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.timeline import times

IN_ORDER = 0.95  # of the entities on both sides


def ordering_time(data: Dataset, entity: Entity, comparison: Comparison) -> str | None:
    """The declared time, or without one a date or a wave, if the split is ordered by it."""
    rows = entity.rows
    if data.clock:
        clocks = {"+".join(data.columns.time): times(data)[rows.positions]}
    else:
        clocks = {name: rows.ranks(name) for name in data.shared_columns if _could_be_time(data, entity, name)}
    codes, parts = rows.codes(entity.key), data.assignment.part_of_row[rows.positions]
    is_train, is_held_out = (side.parts[parts] & (codes != NONE) for side in (comparison.train, comparison.held_out))
    return next((name for name, time in clocks.items() if _is_in_order(codes, time, is_train, is_held_out)), None)


def _could_be_time(data: Dataset, entity: Entity, name: str) -> bool:
    if name in data.assignment.columns or name == data.columns.target:
        return False
    is_ordinal = data.kinds[name] is Kind.NUMBER and (name == entity.wave or is_named_as_time(name))
    return is_ordinal or data.kinds[name] is Kind.DATE


def _is_in_order(entities: Ints, time: Floats, is_train: Mask, is_held_out: Mask) -> bool:
    """Ties are allowed on a boundary, but a time that never moves within an entity orders nothing."""
    first, last, resumed = (np.full(entities.max() + 1, np.nan) for _ in range(3))
    np.fmin.at(first, entities[is_train], time[is_train])
    np.fmax.at(last, entities[is_train], time[is_train])
    np.fmin.at(resumed, entities[is_held_out], time[is_held_out])
    on_both_sides = np.count_nonzero(~np.isnan(last + resumed))
    return bool(0 < IN_ORDER * on_both_sides <= np.count_nonzero((last <= resumed) & (first < resumed)))
