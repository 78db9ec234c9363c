"""Rows that are not equal, but copies."""

from collections.abc import Mapping

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.features import is_prose
from leakcheck.evidence.links.equal_rows import compared_columns, equal_rows, parting_times
from leakcheck.evidence.links.link import NONE, Edges, LinkKind, Links
from leakcheck.evidence.near_rows.curves import main_curve, sketch
from leakcheck.evidence.near_rows.edited import edited_copies
from leakcheck.evidence.near_rows.gauges import distinct_rows
from leakcheck.evidence.near_rows.interpolated import interpolated_rows
from leakcheck.evidence.near_rows.nudged import nudged_copies
from leakcheck.evidence.near_rows.pairs import Pairs
from leakcheck.evidence.near_rows.redescribed import redescribed_rows
from leakcheck.evidence.sharing import forget, shared

SEARCHES = (interpolated_rows, edited_copies, nudged_copies, redescribed_rows)


@shared
def near_copies(data: Dataset) -> Mapping[str, Links]:
    """By what was done to the copies."""
    names = compared_columns(data)
    if len(names) < 2:
        raise NotChecked("there is only one feature column")
    if all(name in data.columns.text or is_prose(data, name) for name in names):
        raise NotChecked("every feature is free text, which duplicate-text compares")
    found = [pairs for search in SEARCHES for pairs in search(data)]
    forget(data, sketch, main_curve, distinct_rows)
    return {pairs.how: _links(data, pairs) for pairs in found}


def _links(data: Dataset, pairs: Pairs) -> Links:
    left, right = _each_once(pairs, len(data))
    for name in parting_times(data):
        ours, theirs = (data.table.fetch(rows, [name])[name] for rows in (left, right))
        is_simultaneous = ours.eq_missing(theirs).to_numpy()
        left, right = left[is_simultaneous], right[is_simultaneous]
    equal = equal_rows(data)
    is_linked = np.zeros(len(data) + 1, bool)
    is_linked[left] = is_linked[right] = True
    nodes = np.where(is_linked[equal.nodes], equal.nodes, NONE)
    return Links(equal.columns, nodes, Edges(left, right), pairs.hops, pairs.is_certain)


def _each_once(pairs: Pairs, rows: int) -> tuple[Ints, Ints]:
    """And in a fixed order, whatever the chunks were."""
    low, high = np.minimum(pairs.left, pairs.right), np.maximum(pairs.left, pairs.right)
    numbered = np.sort((low.astype(np.int64) * rows + high)[low != high])
    low, high = np.divmod(numbered[np.diff(numbered, prepend=-1) > 0], rows)
    return low.astype(np.int32), high.astype(np.int32)


NEAR_ROWS = LinkKind("near-duplicate-rows", lambda data: near_copies(data).values())
