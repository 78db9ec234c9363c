"""Places values along an axis, and labels it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from leakcheck.results.chart import AxisKind

MARGIN = 0.04
SMALLEST, LARGEST = 1e-290, 1e300  # within which the arithmetic of an axis is safe
DAY = 86_400e6
EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Scale:
    kind: AxisKind
    low: float
    high: float
    is_whole: bool

    @classmethod
    def around(cls, kind: AxisKind, values: Iterable[float], *, from_zero: bool = False) -> "Scale":
        known = [min(max(value, -LARGEST), LARGEST) for value in values if math.isfinite(value)] or [0.0]
        low, high = min(known), max(known)
        if from_zero:
            low, high = min(low, 0), max(high, 0)
        margin = max((high - low) * MARGIN or abs(high) * MARGIN or 1, abs(high) * 1e-12, SMALLEST)
        return cls(
            kind,
            low if from_zero and not low else low - margin,
            high + margin,
            all(value == int(value) for value in known),
        )

    def at(self, value: float) -> float:
        """In percent of the axis."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)

    def ticks(self) -> list[tuple[float, str]]:
        if self.kind == "hidden":
            return []
        if self.kind == "time":
            values = [self.low + (self.high - self.low) * share for share in (0.15, 0.5, 0.85)]
            return [(self.at(value), self.label(value)) for value in values]
        rough = (self.high - self.low) / 5
        step = min(each for digit in (1, 2, 5, 10) if (each := digit * 10.0 ** math.floor(math.log10(rough))) >= rough)
        step = max(step, 1) if self.is_whole else step
        values = [step * each for each in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        return [(self.at(value), self.label(value, digits=8)) for value in values]

    def label(self, value: float, digits: int = 3) -> str:
        if self.kind == "percent":
            return f"{round(100 * value, digits - 2):g}%"
        if self.kind == "time":
            days = (self.high - self.low) / DAY
            spelling = "%Y-%m-%d" if days > 3 else "%b %d %H:%M" if days > 0.01 else "%H:%M:%S"
            return (EPOCH + timedelta(microseconds=min(max(value, -3e16), 2.5e17))).strftime(spelling)
        return f"{value:,.0f}" if 10_000 <= abs(value) < 1e9 else f"{value:.{max(digits, 4 * (abs(value) >= 1000))}g}"
