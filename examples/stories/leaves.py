"""Leaves from the same tree are on both sides, so the model learns trees and not species."""

import numpy as np
import polars as pl

from examples.story import Story, shuffled, split_by

TREES, LEAVES_EACH = 150, 10


def make(random: np.random.Generator) -> dict[str, pl.DataFrame]:
    species = random.integers(0, 3, TREES)
    # Trees of one species differ more than the species do, and a tree's leaves are nearly alike.
    typical = (
        np.array([80.0, 45, 25, 12]) + np.outer(species, [4, -3, 2, 0]) + random.normal(0, [9, 6, 4, 2], (TREES, 4))
    )
    tree = random.permutation(np.repeat(np.arange(TREES), LEAVES_EACH))
    measured = (typical[tree] + random.normal(0, [1.8, 1.2, 0.8, 0.4], (len(tree), 4))).round(1)
    table = pl.DataFrame(measured, schema=["length_mm", "width_mm", "stalk_mm", "vein_gap_mm"])
    table = table.select(pl.Series("tree", [f"T{each:03}" for each in tree]), pl.all())
    table = table.with_columns(species=np.array(["alder", "beech", "elm"])[species[tree]])
    return {
        "leaky.csv": split_by(table, shuffled(random, len(tree))),
        "fixed.csv": split_by(table, shuffled(random, TREES)[tree]),
    }


STORY = Story(
    name="leaves",
    flags="--target species --group tree",
    rule="group-overlap",
    make=make,
)
