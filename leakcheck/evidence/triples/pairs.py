"""The two ends and the relation of each row, as numbers."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import Key
from leakcheck.errors import NotChecked
from leakcheck.evidence.links.keyed import entity_nodes, fingerprints, nodes_by_key
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.execution.table import ROW


@dataclass(frozen=True, eq=False)
class Triples:
    pairs: Ints  # the first row with the same two ends, either way round; NONE where an end is blank
    is_flipped: Mask  # differs between an edge and its reverse
    relations: Ints  # the first row with the same relation; NONE where there is none

    @cached_property
    def repeated(self) -> pl.DataFrame:
        """The rows that share their ends with another row. No other can be linked."""
        rows = np.flatnonzero(self.pairs != NONE)
        rows = rows[np.bincount(self.pairs[rows])[self.pairs[rows]] > 1].astype(np.int32)
        return self.of(rows)

    def of(self, rows: Ints) -> pl.DataFrame:
        return pl.DataFrame(
            {"row": rows, "pair": self.pairs[rows], "flipped": self.is_flipped[rows], "relation": self.relations[rows]}
        )


@shared
def triples(data: Dataset) -> Triples:
    ends, relation = data.columns.link, data.columns.relation
    if not ends:
        raise NotChecked("no --link given")
    can_reverse = not data.settings.bipartite and (relation is not None or not data.settings.directed)
    flipped = data.table.summarise(ends, partial(_is_flipped, ends)) if can_reverse else [np.zeros(len(data), bool)]
    is_flipped = np.concatenate(list(flipped))
    return Triples(
        nodes_by_key(data, ends, partial(_pair_keys, ends), {"__flipped__": is_flipped}),
        is_flipped,
        entity_nodes(data, Key.of_column(relation)) if relation else np.broadcast_to(np.int32(NONE), len(data)),
    )


def entity_count(data: Dataset) -> int:
    ends = data.columns.link
    return pl.concat(data.table.summarise(ends, partial(_entity_hashes, ends))).n_unique()


def _ends(names: tuple[str, ...], chunk: pl.DataFrame) -> list[pl.Series]:
    return [Key.of_column(name).values(chunk) for name in names]


def _entity_hashes(names: tuple[str, ...], chunk: pl.DataFrame) -> pl.Series:
    return pl.concat(_ends(names, chunk)).drop_nulls().hash().unique()


def _is_flipped(names: tuple[str, ...], chunk: pl.DataFrame) -> Mask:
    head, tail = _ends(names, chunk)
    return (head > tail).fill_null(False).to_numpy()


def _pair_keys(names: tuple[str, ...], chunk: pl.DataFrame) -> pl.DataFrame:
    head, tail = _ends(names, chunk)
    is_flipped = chunk["__flipped__"]
    ordered = pl.DataFrame({"low": tail.zip_with(is_flipped, head), "high": head.zip_with(is_flipped, tail)})
    return fingerprints(ordered, chunk[ROW]).filter(head.is_not_null() & tail.is_not_null())
