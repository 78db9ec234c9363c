"""Proposes for each image the few others whose perceptual hashes are nearest, however alike all of them are."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask
from leakcheck.evidence.vectors.hashing import random_directions

TREES, LEAF, PROPOSALS = 8, 256, 2
FARTHEST, FARTHEST_SHARE = 3.0, 0.2  # in grey levels, and of the image's contrast


def leaves(hashes: Floats) -> list[Ints]:
    """Each tree halves the images along random directions. Near hashes share a leaf in some tree."""
    depth = (max(len(hashes) - 1, 0) // LEAF).bit_length()
    found: list[Ints] = []
    for tree in range(TREES if depth else 1):
        heights = hashes @ random_directions(hashes.shape[1], depth, tree)
        parts: list[Ints] = [np.arange(len(hashes))]
        for height in heights.T:
            parts = [
                half for part in parts for half in np.array_split(part[np.argsort(height[part], kind="stable")], 2)
            ]
        found += parts
    return found


def proposals(hashes: Floats, leaves: list[Ints], labels: Ints, is_asking: Mask) -> tuple[Ints, Ints]:
    """Pairs that join each asking cluster to the nearest images outside it, the nearest pair first."""
    reach = FARTHEST + FARTHEST_SHARE * np.linalg.norm(hashes, axis=1)
    found = [pairs for leaf in leaves for pairs in _nearest(hashes, leaf, labels, is_asking)]
    left, right, distance = map(np.concatenate, zip(*found, strict=True))
    pairs = pl.DataFrame(
        {"left": left, "right": right, "own": labels[left], "other": labels[right], "distance": distance}
    )
    best = (
        pairs.filter(distance <= reach[left])
        .sort("distance", "left", "right")
        .unique(["own", "other"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("own") < PROPOSALS)
        .select(low=pl.min_horizontal("left", "right"), high=pl.max_horizontal("left", "right"))
        .unique(maintain_order=True)
    )
    return best["low"].to_numpy(), best["high"].to_numpy()


def _nearest(hashes: Floats, leaf: Ints, labels: Ints, is_asking: Mask) -> Iterator[tuple[Ints, Ints, Floats]]:
    asking = np.flatnonzero(is_asking[leaf])
    if not len(asking):
        return
    centred = hashes[leaf] - hashes[leaf[0]]  # so that small distances survive single precision
    lengths = np.einsum("ij,ij->i", centred, centred)
    squares = lengths - 2 * centred[asking] @ centred.T
    squares[labels[leaf[asking], None] == labels[leaf]] = np.inf
    for _ in range(PROPOSALS):
        nearest = np.arange(len(asking)), squares.argmin(axis=1)
        yield leaf[asking], leaf[nearest[1]], np.sqrt((squares[nearest] + lengths[asking]).clip(0))
        squares[nearest] = np.inf
