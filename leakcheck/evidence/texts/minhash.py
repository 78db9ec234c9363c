"""MinHash signatures. Two texts agree on each value about as often as they are similar."""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from leakcheck.arrays import Floats
from leakcheck.evidence.texts.sequences import Sequences
from leakcheck.randomness import scramble

Signatures = NDArray[np.uint32]  # a row for each text, and a column for each band

MISSED = 0.0005  # of the pairs just at the threshold: by the bands, and as many again by the least agreement
FEWEST_BANDS, MOST_BANDS = 8, 128
AFFORDABLE_BANDS = 60
SPREADER = np.uint32(0x9E3779B1)


@dataclass(frozen=True)
class Banding:
    """A band packs `width` MinHash values into 32 bits. Texts that agree on a whole band are candidates."""

    bands: int
    width: int
    least_agreement: int

    @classmethod
    def for_threshold(cls, threshold: float) -> Self:
        width = next((width for width in (4, 2) if _bands_needed(threshold**width) <= AFFORDABLE_BANDS), 1)
        bands = min(max(2 * math.ceil(_bands_needed(threshold**width) / 2), FEWEST_BANDS), MOST_BANDS)
        values = bands * width
        chances = (math.comb(values, k) * threshold**k * (1 - threshold) ** (values - k) for k in range(values + 1))
        return cls(bands, width, sum(below <= MISSED for below in accumulate(chances)))

    def sign(self, shingles: Sequences) -> Signatures:
        """A text without shingles gets zeros."""
        is_filled = shingles.sizes > 0
        starts = shingles.bounds[:-1][is_filled]
        hashes = (shingles.hashes >> np.uint64(32)).astype(np.uint32)
        factors = scramble(np.arange(self.bands * self.width)).astype(np.uint32) | np.uint32(1)
        least, permuted = np.empty((len(factors), len(starts)), np.uint32), np.empty_like(hashes)
        for factor, row in zip(factors, least, strict=True):
            np.minimum.reduceat(np.multiply(hashes, factor, out=permuted), starts, out=row)
        values = np.zeros((len(shingles), len(factors)), self._value_type)
        values[is_filled] = (least * SPREADER >> np.uint32(32 - 32 // self.width)).T
        return values.view(np.uint32)

    def margin(self, left: Signatures, right: Signatures) -> Floats:
        """By what share of their values pairs of signatures agree more than a similar pair surely does."""
        is_equal = left.view(self._value_type) == right.view(self._value_type)
        agreement = np.einsum("ij->i", np.bitwise_count(is_equal.view(f"u{2 * self.width}")), dtype=np.int16)
        return np.asarray((agreement - self.least_agreement) / (self.bands * self.width))

    @property
    def _value_type(self) -> str:
        return f"<u{4 // self.width}"


def _bands_needed(chance: float) -> float:
    return math.log(MISSED) / math.log1p(-min(max(chance, MISSED), 1 - MISSED))
