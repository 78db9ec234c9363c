"""Rows of one declared group, or with one ID."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from leakcheck.arrays import mask_of
from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import Key, folded
from leakcheck.evidence.identifiers import identifiers
from leakcheck.evidence.links.keyed import entity_nodes, first_rows, nodes_by_key
from leakcheck.evidence.links.link import NONE, LinkKind, Links
from leakcheck.evidence.sharing import shared
from leakcheck.execution.executor import KEY
from leakcheck.execution.table import ROW

FIRST = "__first__"


def same_entity(data: Dataset, key: Key) -> Links:
    return Links(key.columns, entity_nodes(data, key))


@shared
def similar_entity(data: Dataset, key: Key) -> Links | None:
    """Also links keys that differ only in case, Unicode form or leading zeros. None if there are no such keys."""
    nodes = entity_nodes(data, key)
    is_first = mask_of(first_rows(nodes), len(data))

    if not any(data.table.summarise(key.columns, lambda chunk: key.might_fold(chunk.filter(FIRST)), {FIRST: is_first})):
        return None

    def folded_keys(chunk: pl.DataFrame) -> pl.DataFrame:
        firsts = chunk.filter(FIRST)
        return pl.DataFrame({ROW: firsts[ROW], KEY: folded(key.values(firsts))})

    merged = nodes_by_key(data, key.columns, folded_keys, {FIRST: is_first})
    if len(first_rows(merged)) == np.count_nonzero(is_first):
        return None
    return Links(key.columns, np.where(nodes == NONE, NONE, merged[nodes]), is_certain=False)


def _both(data: Dataset, key: Key) -> Iterator[Links]:
    yield from filter(None, (same_entity(data, key), similar_entity(data, key)))


def _groups(data: Dataset) -> Iterator[Links]:
    for key in data.columns.group:
        yield from _both(data, key)


def _ids(data: Dataset) -> Iterator[Links]:
    for identifier in identifiers(data):
        if not identifier.restarts and identifier.key != data.columns.series:
            yield Links(identifier.key.columns, entity_nodes(data, identifier.key), is_certain=identifier.is_certain)


SAME_GROUP = LinkKind("group-overlap", _groups)
SAME_ID = LinkKind("id-overlap", _ids)
