"""What each way of searching gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.evidence.significance import poisson_tail

CERTAIN, DOUBTFUL = 1e-3, 2e-2  # the chances below which copies are an error, and a warning


@dataclass(frozen=True, eq=False)
class Pairs:
    how: str  # what was done to the copies, as in 'copies that were ...'
    left: Ints
    right: Ints
    is_certain: bool

    @classmethod
    def joined(cls, how: str, parts: Sequence[tuple[Ints, Ints]], is_certain: bool) -> "Pairs":
        left, right = (np.concatenate([np.empty(0, np.int32), *(part[end] for part in parts)]) for end in (0, 1))
        return cls(how, left, right, is_certain)


def chance_of(count: float, expected: float, excess: float, allowance: float) -> float:
    """The chance of so many pairs, or 1 if they are too few times the expected number to matter.

    `allowance` is added to the expected number, which is itself only an estimate.
    """
    return poisson_tail(count, expected + allowance) if count >= excess * expected else 1.0
