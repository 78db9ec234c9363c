"""What a leak is worth, and what that means for the split."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

FEWEST_UNITS = 5


class Conclusion(StrEnum):
    HOLDS = "holds"
    INFLATED = "inflated"
    LEAKS = "leaks"  # an error remains, though the score is not shown to gain by it
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Scores:
    """A model, or a set of held-out rows, under both ways of splitting. NaN where there is no score."""

    name: str
    as_split: float
    leak_free: float
    rows: int = 0


@dataclass(frozen=True)
class Share:
    """The part of the inflation that goes when this cause is removed after those before it."""

    rule: str
    rows: int
    worth: float
    is_certain: bool


@dataclass(frozen=True)
class DepthCurve:
    depths: Sequence[int]
    train: Sequence[float]
    as_split: Sequence[float]  # on validation
    leak_free: Sequence[float]


@dataclass(frozen=True, kw_only=True)
class Impact:
    metric: str
    model: str
    as_split: float = math.nan
    leak_free: float = math.nan
    interval: tuple[float, float] = (-math.inf, math.inf)
    tolerance: float = math.nan
    obstacle: str = ""  # why there is no estimate, if there is none
    split: str = ""  # the one that is scored
    units: float = 0.0
    repeats: int = 0
    training_rows: int = 0
    sampled_rows: int | None = None
    includes_drift: bool = False
    causes: Sequence[Share] = ()
    models: Sequence[Scores] = ()
    by_leak: Sequence[Scores] = ()
    by_subgroup: Sequence[tuple[str, Sequence[Scores]]] = ()
    depth: DepthCurve | None = None

    @property
    def inflation(self) -> float:
        return self.as_split - self.leak_free

    @property
    def is_measured(self) -> bool:
        """Where no link crosses the split, it is its own leak-free split, and the gap is zero by construction."""
        return bool(self.causes) and not self.obstacle

    @property
    def is_inflated(self) -> bool:
        """A gain from links that are only suspected counts unless it is shown to be too small to matter."""
        low, high = self.interval
        return low > 0 and (self.has_certain_cause or high >= self.tolerance)

    @property
    def is_within_tolerance(self) -> bool:
        return self.interval[1] < self.tolerance and self.units >= FEWEST_UNITS

    @property
    def has_certain_cause(self) -> bool:
        return any(cause.is_certain for cause in self.causes)

    def conclusion(self, has_errors: bool, is_complete: bool) -> Conclusion:
        if self.is_inflated:
            return Conclusion.INFLATED
        if has_errors or self.has_certain_cause:
            return Conclusion.LEAKS
        return Conclusion.HOLDS if is_complete and self.is_within_tolerance else Conclusion.INCONCLUSIVE

    def figure(self, score: float) -> str:
        """With as many decimals as show the tolerance, and that the interval lies above zero if it does."""
        if not math.isfinite(score):
            return "-"
        places = max(-math.floor(math.log10(self.tolerance / 5)), 0) if self.tolerance > 0 else 2
        if 0 < self.interval[0] < 10**-places / 2:
            places += 1
        return f"{round(score, places) + 0.0:,.{places}f}"  # adding zero turns -0.0 into 0.0
