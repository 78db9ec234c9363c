"""Gathers the copies of each image: hashes propose, and pixels confirm."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.evidence.images.confirming import is_copy
from leakcheck.evidence.images.decoding import decode
from leakcheck.evidence.images.files import ImageFiles
from leakcheck.evidence.images.proposing import leaves, proposals
from leakcheck.evidence.images.thumbnails import best_turn, correlations, perceptual_hashes
from leakcheck.evidence.links.keyed import first_rows
from leakcheck.evidence.vectors.batches import one_thread
from leakcheck.progress import announce

LEAST_CORRELATION = 0.85  # of two thumbnails, for their files to be opened again
KEPT_PICTURES = 512
MOST_SIZES = 16  # that a cluster's best image is chosen from


@one_thread()
def confirmed_pairs(files: ImageFiles) -> Ints:
    """Pairs of rows that join all copies. In each round, the clusters that have just grown try their nearest images."""
    rows = first_rows(files.nodes)
    rows = rows[np.ptp(files.thumbnails, axis=(1, 2))[rows] >= 1]  # a blank picture has no pixels to tell by
    hashes = perceptual_hashes(files.thumbnails[rows])
    forest, clusters = leaves(hashes), _Clusters(files)
    labels, is_asking = rows, np.ones(len(rows), bool)
    while is_asking.any():
        left, right = (rows[ends] for ends in proposals(hashes, forest, labels, is_asking))
        is_likely = correlations(files.thumbnails, left, right) >= LEAST_CORRELATION
        grown = clusters.join(left[is_likely].tolist(), right[is_likely].tolist())
        labels = np.array([clusters.label(row) for row in rows.tolist()])
        is_asking = np.isin(labels, [clusters.label(row) for row in grown])
    return np.array(clusters.pairs, np.int64).reshape(-1, 2).T


@dataclass
class _Cluster:
    rows: list[int]
    best_by_size: dict[tuple[int, ...], int]  # the row that is least compressed


class _Clusters:
    """Two clusters are compared by their best images, since a poor copy also agrees with its original's look-alikes."""

    def __init__(self, files: ImageFiles) -> None:
        self.pairs: list[tuple[int, int]] = []
        self._files = files
        self._of_row: dict[int, _Cluster] = {}
        self._picture = lru_cache(KEPT_PICTURES)(lambda row: decode(files.paths[row]))

    def label(self, row: int) -> int:
        return self._of_row[row].rows[0] if row in self._of_row else row

    def join(self, left: list[int], right: list[int]) -> list[int]:
        """Merge the clusters of each pair if their pixels agree. Gives a row of each that grew."""
        grown = []
        for done, pair in enumerate(zip(left, right, strict=True)):
            announce(f"Comparing pixels ({done:,} of {len(left):,} pairs)")
            small, large = sorted(map(self._cluster, pair), key=lambda cluster: len(cluster.rows))
            if small is not large and self._agree(*(witnesses := self._witnesses(small, large))):
                self._merge(small, large)
                self.pairs.append(witnesses)
                grown.append(pair[0])
        return grown

    def _cluster(self, row: int) -> _Cluster:
        return self._of_row.setdefault(row, _Cluster([row], {tuple(sorted(self._files.sizes[row].tolist())): row}))

    def _witnesses(self, small: _Cluster, large: _Cluster) -> tuple[int, int]:
        """Two images of one size if there are such, as those can be compared most strictly."""
        alike = [
            (row, large.best_by_size[size]) for size, row in small.best_by_size.items() if size in large.best_by_size
        ]
        if alike:
            return min(alike, key=lambda pair: max(map(self._poorness, pair)))
        return self._best(small), self._best(large)

    def _best(self, cluster: _Cluster) -> int:
        return min(islice(cluster.best_by_size.values(), MOST_SIZES), key=self._poorness)

    def _poorness(self, row: int) -> tuple[float, int]:
        return self._files.losses[row], -self._files.sizes[row].min()

    def _agree(self, one: int, other: int) -> bool:
        return is_copy(self._picture(one), self._picture(other), best_turn(*self._files.thumbnails[[one, other]]))

    def _merge(self, small: _Cluster, large: _Cluster) -> None:
        large.rows += small.rows
        self._of_row |= dict.fromkeys(small.rows, large)
        for size, row in small.best_by_size.items():
            large.best_by_size[size] = min(large.best_by_size.get(size, row), row, key=self._poorness)
