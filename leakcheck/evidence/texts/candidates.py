"""Proposes pairs of texts that may be similar: a bounded number for each text, however many are alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from leakcheck.arrays import Ints, Mask
from leakcheck.evidence.texts.corpus import Signed
from leakcheck.evidence.texts.minhash import Banding

IsWanted = Callable[[Ints, Ints], Mask]

FROM_CROWDS = 4  # the candidates that a text takes from all its crowded buckets together
SEEKERS_AT_ONCE = 2**15
PAIRS = pl.Schema({"left": pl.Int32(), "right": pl.Int32(), "agreement": pl.Int16(), "is_crowded": pl.Boolean()})


@dataclass(frozen=True, eq=False)
class _Buckets:
    """For each seeker, where its bucket starts and ends among the targets, and where it would stand in it."""

    targets: Ints
    seekers: Ints
    starts: Ints
    ends: Ints
    places: Ints
    shortest: Ints  # the target with the fewest shingles


@dataclass(eq=False)
class BandIndex:
    signed: Signed
    banding: Banding
    cells: Ints

    def candidates(self, seekers: Mask, targets: Mask, reach: int, is_wanted: IsWanted) -> pl.DataFrame:
        """Pairs of a seeker (left) and a target, with each seeker's in order of promise (rank).

        A seeker looks `reach` targets to each side in each of its buckets. A bucket with more is crowded, and only
        the likeliest pairs from it are kept.
        """
        found = PAIRS.to_frame()
        for band in range(self.banding.bands):
            pairs = [
                each for part in self._buckets(band, seekers, targets) for each in self._pairs(part, reach, is_wanted)
            ]
            if pairs:
                found = pl.concat([found, *pairs]).group_by("left", "right").min()
        found = found.sort("left", "agreement", "right", descending=[False, True, False])
        is_affordable = ~pl.col("is_crowded") | (pl.col("is_crowded").cum_sum().over("left") <= FROM_CROWDS)
        return found.filter(is_affordable).with_columns(rank=pl.int_range(pl.len()).over("left"))

    @cached_property
    def _orders(self) -> list[Ints]:
        return [self._order(band) for band in range(self.banding.bands)]

    def _order(self, band: int) -> Ints:
        """The cells that are not alone in their bucket. The next band orders a bucket, so that the alike are near."""
        signatures = self.signed.signatures
        packed = np.sort(signatures[:, band][self.cells].astype(np.int64) << 32 | self.cells)
        is_as_next = np.diff(packed >> 32) == 0
        is_shared = np.zeros(len(packed), bool)
        is_shared[1:] |= is_as_next
        is_shared[:-1] |= is_as_next
        cells = packed[is_shared].astype(np.int32)
        keys = packed[is_shared] >> 32 << 32 | signatures[cells, (band + 1) % self.banding.bands]
        return cells[np.argsort(keys, kind="stable")]

    def _buckets(self, band: int, seekers: Mask, targets: Mask) -> Iterator[_Buckets]:
        order = self._orders[band]
        keys, is_target = self.signed.signatures[order, band], targets[order]
        is_first = np.ones(len(order), bool)
        is_first[1:] = keys[1:] != keys[:-1]
        firsts, bucket = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        before = np.concatenate([[0], np.cumsum(is_target)])
        bounds = before[np.append(firsts, len(order))]
        by_size = np.where(is_target, self.signed.sizes[order].astype(np.int64) << 32 | order, np.iinfo(np.int64).max)
        shortest = np.minimum.reduceat(by_size, firsts).astype(np.int32)
        seeking = np.flatnonzero(seekers[order] & (np.diff(bounds) > 0)[bucket])
        in_order = order[is_target]
        for start in range(0, len(seeking), SEEKERS_AT_ONCE):
            some = seeking[start : start + SEEKERS_AT_ONCE]
            own = bucket[some]
            yield _Buckets(in_order, order[some], bounds[own], bounds[own + 1], before[some], shortest[own])

    def _pairs(self, buckets: _Buckets, reach: int, is_wanted: IsWanted) -> Iterator[pl.DataFrame]:
        seekers, sizes = buckets.seekers, buckets.ends - buckets.starts
        signatures = self.signed.signatures.take(seekers, axis=0)

        def scored(chosen: Ints, others: Ints) -> Ints:
            theirs = self.signed.signatures.take(others, axis=0)
            return self.banding.agreement(signatures.take(chosen, axis=0), theirs) * is_wanted(seekers[chosen], others)

        firsts = np.maximum(np.minimum(buckets.places - reach, buckets.ends - 2 * reach), buckets.starts)
        is_crowded = sizes > 2 * reach
        best, best_score = np.zeros(len(seekers), np.int32), np.zeros(len(seekers), np.int16)
        for step in range(min(2 * reach, sizes.max())):
            chosen = np.flatnonzero(sizes > step)
            others = buckets.targets[firsts[chosen] + step]
            scores = scored(chosen, others)
            is_better = scores > best_score[chosen]
            best[chosen[is_better]], best_score[chosen[is_better]] = others[is_better], scores[is_better]
            yield from self._promising(seekers[chosen], others, scores * ~is_crowded[chosen], False)
        crowded = np.flatnonzero(is_crowded)
        yield from self._promising(seekers[crowded], best[crowded], best_score[crowded], True)
        # Where a crowd shares one passage, its shortest text is the most like all the others.
        shortest = buckets.shortest[crowded]
        yield from self._promising(seekers[crowded], shortest, scored(crowded, shortest), False)

    def _promising(self, left: Ints, right: Ints, scores: Ints, is_crowded: bool) -> Iterator[pl.DataFrame]:
        kept = np.flatnonzero(scores >= max(self.banding.least_agreement, 1))
        if len(kept):
            yield pl.DataFrame(
                [left[kept], right[kept], scores[kept], np.full(len(kept), is_crowded)], PAIRS, orient="col"
            )
