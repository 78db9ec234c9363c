"""What each way of searching gives back."""

from dataclasses import dataclass

from leakcheck.arrays import Ints
from leakcheck.evidence.significance import poisson_tail

CERTAIN, DOUBTFUL = 1e-3, 2e-2  # the chances below which copies are an error, and a warning
ALLOWANCE = 0.3  # pairs


@dataclass(frozen=True, eq=False)
class Pairs:
    how: str  # what was done to the copies, as in 'copies that were ...'
    left: Ints
    right: Ints
    is_certain: bool
    hops: int = 2  # two copies of one row are linked through it


def chance_of(count: float, expected: float, excess: float, allowance: float) -> float:
    """The chance of so many pairs, or 1 if they are too few times the expected number to matter.

    `allowance` is added to the expected number, which is itself only an estimate.
    """
    return poisson_tail(count, expected + allowance) if count >= excess * expected else 1.0
