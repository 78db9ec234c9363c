"""Which relations are the reverse of which. A symmetric relation is its own inverse."""

import numpy as np
import polars as pl

from leakcheck.arrays import Floats
from leakcheck.data.dataset import Dataset
from leakcheck.errors import InputError
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.evidence.triples.pairs import entity_count, triples

LEAST_PAIRS = 2
LEAST_AGREEMENT = 0.5  # beyond chance, as in Cohen's kappa
FALSE_ALARMS = 0.05
MOST_REVERSALS, MOST_REVERSALS_A_ROW = 5_000_000, 20
RELATIONS = ["relation", "relation_back"]


def reversals(distinct: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    """Each distinct triple beside each that runs the other way. The latter's columns end in `_back`."""
    ways = distinct.group_by(on).agg(back=pl.col("flipped").sum().cast(pl.Int64), both=pl.len())
    count = (ways["back"] * (ways["both"] - ways["back"])).sum()
    if count > max(MOST_REVERSALS, MOST_REVERSALS_A_ROW * distinct.height):
        raise InputError(
            f"--relation gives one pair of ends up to {np.max(ways['both'].to_numpy()):,} relations, too many to "
            "compare. Name the column that holds the kind of edge, or leave --relation out."
        )
    forth, back = distinct.filter(~pl.col("flipped")), distinct.filter("flipped")
    return forth.join(back, on=on, suffix="_back", nulls_equal=True, maintain_order="left_right")


@shared
def inverse_relations(data: Dataset) -> pl.DataFrame:
    """The pairs of RELATIONS, both ways round, in which most triples of one have their reverse in the other."""
    edges = triples(data)
    distinct = edges.repeated.unique(["pair", "flipped", "relation"])
    met = reversals(distinct, ["pair"]).select(RELATIONS)
    counts = _both_ways(met).group_by(RELATIONS).len("reversed")
    is_counted = edges.pairs != NONE
    is_counted[edges.repeated["row"].to_numpy()] = False
    is_counted[distinct["row"].to_numpy()] = True
    sizes = pl.Series("relation", edges.relations[is_counted]).value_counts(name="size")
    counts = counts.join(sizes, on="relation").join(sizes, left_on="relation_back", right_on="relation", suffix="_back")
    if counts.is_empty():
        return met
    entities = entity_count(data)
    size = counts["size"].to_numpy()
    share = counts["reversed"].to_numpy() / size
    chance = np.minimum(counts["size_back"].to_numpy() / (entities * (entities - 1)), 1 - 1e-9)
    is_symmetric = (counts["relation"] == counts["relation_back"]).to_numpy()
    votes = np.where(is_symmetric, size / 2, size)  # a symmetric pair was counted from both its ends
    is_inverse = (
        (counts["reversed"].to_numpy() >= LEAST_PAIRS * (1 + is_symmetric))
        & (share - chance >= LEAST_AGREEMENT * (1 - chance))
        & (votes * _divergence(share, chance) >= np.log(counts.height / 2 / FALSE_ALARMS))
    )
    return _both_ways(counts.filter(is_inverse).select(RELATIONS)).unique()


def _both_ways(relations: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([relations, relations.select(relation="relation_back", relation_back="relation")])


def _divergence(share: Floats, chance: Floats) -> Floats:
    """By Chernoff's bound, n trials reach this share with a probability of at most exp(-n * divergence)."""
    rest = np.maximum(1 - share, 1e-12)
    return np.asarray(share * np.log(share / chance) + rest * np.log(rest / (1 - chance)))
