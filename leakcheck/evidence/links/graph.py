"""Rows that are neighbours in the user's graph."""

import os

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, stable_order
from leakcheck.data.dataset import Dataset
from leakcheck.data.formats.graphs import read_edges
from leakcheck.errors import InputError, NotChecked
from leakcheck.evidence.identifiers import identifiers
from leakcheck.evidence.links.keyed import entity_nodes, first_rows
from leakcheck.evidence.links.link import NONE, Edges, LinkKind, Links
from leakcheck.evidence.sharing import shared
from leakcheck.files import local_path
from leakcheck.wording import counted


@shared
def neighbours(data: Dataset) -> Links:
    """A node that has no row still carries paths of several hops."""
    given = data.settings.edges
    if given is None:
        raise NotChecked("no --edges given")
    is_file = isinstance(given, str | os.PathLike)
    ends = pl.DataFrame(dict(zip(("left", "right"), read_edges(given, data.kinds), strict=True))).drop_nulls()
    if is_file:
        data.inputs.append(local_path(given))
    if known := identifiers(data):
        key = known[0].key
        columns, nodes = key.columns, entity_nodes(data, key)
        numbers = first_rows(nodes)
        names = key.values(data.table.fetch(numbers, key.columns))
    elif is_file:
        raise InputError("--edges needs --id, to say which column names the nodes")
    else:
        columns, nodes = (), np.arange(len(data), dtype=np.int32)
        numbers, names = nodes, pl.Series(nodes).cast(pl.String)
    both = pl.concat([ends["left"], ends["right"]])
    numbered = np.append(numbers, NONE).astype(np.int32)[_positions(names, both)]
    is_stranger = numbered == NONE
    if not (~is_stranger.reshape(2, -1)).all(axis=0).any():
        raise InputError(
            "no edge joins two rows. Check that the edges' first two columns hold values of "
            f"{'+'.join(columns) or 'the row positions'}."
        )
    if is_stranger.any():
        strangers = both.filter(is_stranger).rank("dense").to_numpy()
        numbered[is_stranger] = len(data) - 1 + strangers
        data.assume(f"The graph has {counted(int(strangers.max()), 'node')} with no row in the data.")
    left, right = numbered.reshape(2, -1)
    return Links(columns, nodes, Edges(left, right), data.settings.hops, is_certain=not data.settings.transductive)


def _positions(names: pl.Series, ends: pl.Series) -> Ints:
    """Where each end is among the distinct names, or NONE. Sorted hashes meet several times as fast as a join."""
    known, sought = names.hash().to_numpy(), ends.hash().to_numpy()
    by_hash, order = stable_order(known), stable_order(sought)
    positions = np.empty(len(ends), np.int32)
    positions[order] = by_hash.take(np.searchsorted(known[by_hash], sought[order]), mode="clip")
    return np.where((names.gather(positions) == ends).to_numpy(), positions, NONE)


NEIGHBOURS = LinkKind("graph-neighbours", lambda data: [] if data.settings.transductive else [neighbours(data)])
