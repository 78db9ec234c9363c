"""Rows that are not equal, but copies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.features import is_prose
from leakcheck.evidence.links.equal_rows import compared_columns, equal_rows
from leakcheck.evidence.links.link import NONE, Edges, LinkKind, Links
from leakcheck.evidence.near_rows.curves import CELLS_AT_ONCE
from leakcheck.evidence.near_rows.edited import edited_copies
from leakcheck.evidence.near_rows.gauges import gauges, names_of, places_of
from leakcheck.evidence.near_rows.interpolated import interpolated_rows
from leakcheck.evidence.near_rows.nudged import nudged_copies
from leakcheck.evidence.near_rows.pairs import Pairs
from leakcheck.evidence.sharing import shared


@dataclass(frozen=True, eq=False)
class NearCopies:
    links: Links
    by_disguise: Mapping[str, Links]


@shared
def near_copies(data: Dataset) -> Sequence[NearCopies]:
    """The certain ones, and then the doubtful ones."""
    names = compared_columns(data)
    if len(names) < 2:
        raise NotChecked("there is only one feature column")
    if all(name in data.columns.text or is_prose(data, name) for name in names):
        raise NotChecked("every feature is free text, which duplicate-text compares")
    found = [pairs for search in (edited_copies, nudged_copies, interpolated_rows) for pairs in search(data)]
    grades = ([pairs for pairs in found if pairs.is_certain == is_certain] for is_certain in (True, False))
    return [_merged(data, grade) for grade in grades if grade]


def _merged(data: Dataset, found: Sequence[Pairs]) -> NearCopies:
    edges = {pairs.how: _edges(data, pairs) for pairs in found}
    every = Edges(
        *(np.concatenate([vars(each)[part] for each in edges.values()]) for part in ("left", "right", "similarity"))
    )
    equal = equal_rows(data)
    is_linked = np.zeros(len(data) + 1, bool)
    is_linked[every.left] = is_linked[every.right] = True
    nodes = np.where(is_linked[equal.nodes], equal.nodes, NONE)
    links = Links(equal.columns, nodes, every, is_certain=found[0].is_certain)
    return NearCopies(links, {how: replace(links, edges=each) for how, each in edges.items()})


def _edges(data: Dataset, pairs: Pairs) -> Edges:
    """Each pair once, and in a fixed order."""
    numbered = np.minimum(pairs.left, pairs.right).astype(np.int64) * len(data) + np.maximum(pairs.left, pairs.right)
    left, right = (ends.astype(np.int32) for ends in np.divmod(np.unique(numbered), len(data)))
    step = CELLS_AT_ONCE // len(gauges(data)) + 1
    batches = (slice(start, start + step) for start in range(0, len(left) + 1, step))
    similarity = np.concatenate([_similarity(data, left[batch], right[batch]) for batch in batches])
    is_copy = similarity >= 0
    return Edges(left[is_copy], right[is_copy], similarity[is_copy])


def _similarity(data: Dataset, left: Ints, right: Ints) -> Floats:
    """One less the mean difference, no cell counting for more than a standard deviation.

    In a series, rows at different times are never copies, and get -1.
    """
    times = data.columns.time if data.columns.series else ()
    ours, theirs = (data.table.fetch(rows, [*names_of(gauges(data)), *times]) for rows in (left, right))
    apart = np.abs(places_of(gauges(data), ours) - places_of(gauges(data), theirs))
    similarity = (1 - np.minimum(apart, 1).mean(axis=0)).astype(np.float32)
    for name in times:
        similarity[ours[name].ne_missing(theirs[name]).to_numpy()] = -1
    return np.asarray(similarity)


NEAR_ROWS = LinkKind("near-duplicate-rows", lambda data: [each.links for each in near_copies(data)])
