"""How well the training neighbours of held-out nodes predict their target."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Mask
from leakcheck.data.dataset import Dataset
from leakcheck.data.splits.assignment import Comparison
from leakcheck.evidence.features import is_classification
from leakcheck.evidence.labels import target_values
from leakcheck.evidence.links.link import Edges, Links
from leakcheck.results.finding import Matches


@dataclass(frozen=True)
class Vote:
    metric: str
    score: float
    baseline: float  # without looking at neighbours
    gain: float  # the share of the possible agreement beyond chance that neighbours reach
    voters: int


def neighbour_vote(data: Dataset, links: Links, comparison: Comparison, reached: Matches) -> Vote | None:
    """None where there is no target. Where test has no labels, the training nodes vote on each other."""
    if data.columns.target is None or links.edges is None:
        return None
    labels = target_values(data)
    known, asked = (_node_labels(links, labels, side.mask) for side in (comparison.train, comparison.held_out))
    is_unlabelled = bool(np.isnan(asked).all())
    ballots = _ballots(links.edges, known, known if is_unlabelled else asked)
    if not is_unlabelled and reached.partners is not None:  # nodes further than one hop have only their partner
        far = pl.DataFrame(
            {"node": links.nodes[reached.rows], "truth": labels[reached.rows], "vote": labels[reached.partners]}
        )
        ballots = pl.concat([ballots, far.drop_nans().join(ballots, on="node", how="anti")], how="vertical_relaxed")
    if ballots.is_empty():
        return None
    return _by_majority(ballots, known[~np.isnan(known)]) if is_classification(data) else _by_mean(ballots)


def _node_labels(links: Links, labels: Floats, is_inside: Mask) -> Floats:
    by_node = np.full(links.node_count + 1, np.nan)
    by_node[links.nodes[is_inside]] = labels[is_inside]
    return by_node[:-1]


def _ballots(edges: Edges, known: Floats, asked: Floats) -> pl.DataFrame:
    node, voter = np.concatenate([edges.left, edges.right]), np.concatenate([edges.right, edges.left])
    counts = ~np.isnan(asked)[node] & ~np.isnan(known)[voter] & (node != voter)
    pairs = pl.DataFrame({"node": node[counts], "voter": voter[counts]}).unique()
    return pairs.select("node", truth=asked[pairs["node"].to_numpy()], vote=known[pairs["voter"].to_numpy()])


def _by_majority(ballots: pl.DataFrame, training_labels: Floats) -> Vote:
    shares = np.bincount(training_labels.astype(np.int64)) / len(training_labels)
    tally = ballots.group_by("node", "truth", "vote").len()
    tally = tally.with_columns(share=shares[tally["vote"].to_numpy().astype(np.int64)])
    chosen = tally.sort("len", "share", "vote", descending=True).unique("node", keep="first")
    truth, vote = (chosen[name].to_numpy().astype(np.int64) for name in ("truth", "vote"))
    size = max(truth.max(), vote.max()) + 1
    by_chance = float(np.bincount(truth, minlength=size) @ np.bincount(vote, minlength=size)) / len(truth) ** 2
    accuracy = float(np.mean(truth == vote))
    kappa = (accuracy - by_chance) / max(1 - by_chance, 1e-9)
    return Vote("accuracy", accuracy, float(np.mean(truth == shares.argmax())), kappa, len(truth))


def _by_mean(ballots: pl.DataFrame) -> Vote:
    means = ballots.group_by("node").agg(pl.col("truth").first(), pl.col("vote").mean())
    correlation = float(np.nan_to_num(means.select(pl.corr("truth", "vote", method="spearman")).item() or 0))
    return Vote("correlation", correlation, 0.0, correlation, len(means))
