"""Puts the rows that share a key on one node."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, blocks, mask_of
from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import Key
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.execution.executor import KEY
from leakcheck.execution.table import ROW, Aligned


def nodes_by_key(
    data: Dataset, columns: Iterable[str], keys: Callable[[pl.DataFrame], pl.DataFrame], aligned: Aligned | None = None
) -> Ints:
    """For each row, the first row with the same key.

    `keys` gives ROW, KEY and perhaps further columns that must agree too. A row that it leaves out is on no node.
    """
    nodes = np.full(len(data), NONE, np.int32)
    for rows, firsts in data.table.meet(columns, keys, _first_rows, aligned):
        nodes[rows] = firsts
    return nodes


@shared
def entity_nodes(data: Dataset, key: Key) -> Ints:
    return nodes_by_key(data, key.columns, partial(_entity_keys, key))


def first_rows(nodes: Ints) -> Ints:
    """One row for each node that is numbered by its first row."""
    return np.flatnonzero(nodes == np.arange(len(nodes), dtype=np.int32))


def numbered(nodes: Ints) -> Ints:
    """Nodes numbered from 0 in the order of their first rows. A row on no node gets a number of its own."""
    first_of_node = np.zeros(int(nodes.max(initial=0)) + 2, np.int32)
    for block in reversed(list(blocks(len(nodes)))):  # the last write wins
        first_of_node[nodes[block][::-1]] = np.arange(block.start, block.stop)[::-1]
    numbers, count = np.empty(len(nodes), np.int32), 0
    for block in blocks(len(nodes)):
        rows = np.arange(block.start, block.stop)
        firsts = np.where(nodes[block] == NONE, rows, first_of_node[nodes[block]])
        new = rows[firsts == rows]
        numbers[new] = count + np.arange(len(new))
        count += len(new)
        numbers[block] = numbers[firsts]
    return numbers


def count_distinct(nodes: Ints) -> int:
    is_used = mask_of(nodes, int(nodes.max(initial=0)) + 2)  # the last entry takes NONE
    return int(np.count_nonzero(is_used[:-1]))


def fingerprints(cells: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    """Keys of 128 bits, so that rows with equal keys are equal."""
    return pl.DataFrame({ROW: rows, KEY: cells.hash_rows(seed=1), "check": cells.hash_rows(seed=2)})


def are_repeated(keys: pl.Series) -> pl.Series:
    """Of numbers. Most fingerprints are alone, and sorting finds the others faster than grouping does."""
    ordered = np.sort(keys.to_numpy())
    return keys.is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).unique().implode())


def _entity_keys(key: Key, chunk: pl.DataFrame) -> pl.DataFrame:
    values = chunk[key.spec] if key.spec in chunk and chunk[key.spec].dtype == pl.Float64 else key.values(chunk)
    return pl.DataFrame({ROW: chunk[ROW], KEY: values}).drop_nulls()


def _first_rows(keyed: pl.DataFrame) -> tuple[Ints, Ints]:
    rows = keyed[ROW].to_numpy()
    first = pl.col(ROW).min().over([name for name in keyed.columns if name != ROW])
    if not keyed[KEY].dtype.is_numeric():
        return rows, keyed.select(first).to_series().to_numpy()
    is_repeated = are_repeated(keyed[KEY])
    firsts = rows.copy()
    firsts[is_repeated.to_numpy()] = keyed.filter(is_repeated).select(first).to_series().to_numpy()
    return rows, firsts
