"""Rows that are one edge: as it is, reversed, or through an inverse relation."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.links.link import NONE, Edges, LinkKind, Links
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.timeline import times
from leakcheck.evidence.triples.inverses import RELATIONS, inverse_relations, reversals
from leakcheck.evidence.triples.pairs import triples
from leakcheck.results.finding import Matches


@shared
def same_edge(data: Dataset) -> Links:
    """Equal triples share a node, and edges join it to the reverses that give it away."""
    return _links(data, triples(data).repeated, ["pair"])


def same_ends(data: Dataset) -> Links:
    return Links(data.columns.link, triples(data).pairs, is_certain=False)


def latest_crossing(data: Dataset, comparison: Comparison) -> Matches:
    """As `crossing`, but each partner is the latest. One with no time might be the latest, so it counts as such."""
    links, time = same_edge(data), times(data)
    latest = np.full(len(data) + 1, NONE, np.int32)
    train = comparison.train.rows
    train = train[links.nodes[train] != NONE]
    _keep_latest(latest, links.nodes[train], train, time)
    if edges := links.edges:
        ends = np.concatenate([edges.left, edges.right])
        offered = latest[np.concatenate([edges.right, edges.left, ends])]
        _keep_latest(latest, np.tile(ends, 2)[offered != NONE], offered[offered != NONE], time)
    rows = comparison.held_out.rows
    rows = rows[latest[links.nodes[rows]] != NONE]
    return Matches(comparison.held_out.name, rows, comparison.train.name, latest[links.nodes[rows]])


def _keep_latest(latest: Ints, nodes: Ints, rows: Ints, time: Floats) -> None:
    order = np.argsort(time[rows], kind="stable")  # NaN sorts last, and the last write wins
    latest[nodes[order]] = rows[order]


def _links(data: Dataset, repeated: pl.DataFrame, on: list[str]) -> Links:
    numbered = repeated.with_columns(node=pl.col("row").min().over(*on, "flipped", "relation"))
    nodes = np.full(len(data), NONE, np.int32)
    nodes[numbered["row"].to_numpy()] = numbered["node"].to_numpy()
    met = reversals(numbered.filter(pl.col("row") == pl.col("node")), on)
    telling = [met.clear() if data.settings.directed else met.filter(pl.col("relation") == pl.col("relation_back"))]
    if data.columns.relation and met.height:
        telling.append(met.join(inverse_relations(data), on=RELATIONS, how="semi", maintain_order="left"))
    joined = pl.concat(telling).unique(["node", "node_back"], maintain_order=True)
    edges = Edges(joined["node"].to_numpy(), joined["node_back"].to_numpy()) if joined.height else None
    return Links(tuple(data.columns.named_by("link", "relation")), nodes, edges)


def _find(data: Dataset) -> Iterator[Links]:
    """An edge that recurs at another time is another event."""
    if data.clock is None:
        yield same_edge(data)
    else:
        repeated = triples(data).repeated
        timed = repeated.with_columns(time=pl.Series(times(data)[repeated["row"].to_numpy()]))
        yield _links(data, timed, ["pair", "time"])


SAME_EDGE = LinkKind("edge-overlap", _find)
