"""What choosing by test cost, and how scores are written."""

from dataclasses import dataclass
from typing import Any

from leakcheck.logs.metrics import Measure


@dataclass(frozen=True)
class Cost:
    metric: str
    measure: Measure
    best: float
    choice: str | None = None  # what validation prefers
    fair: float | None = None  # the test score of that
    is_same_choice: bool = False
    choice_in_text: str = ""  # as a message names it

    def shown(self, score: float) -> str:
        """With enough digits to tell the two scores apart."""
        spellings = [(shown(self.best, self.measure, more), more) for more in range(3)]
        apart = (more for text, more in spellings if self.fair is None or text != shown(self.fair, self.measure, more))
        return shown(score, self.measure, next(apart, 0))

    @property
    def details(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "best_on_test": self.best,
            "validation_choice": self.choice,
            "validation_choice_on_test": self.fair,
        }


def shown(score: float, measure: Measure, more_digits: int = 0) -> str:
    if measure.is_share and 0 <= score <= 100:
        percentage = score * 100 if score <= 1 else score
        return f"{percentage:.{1 + more_digits + (99.9 < percentage < 100)}f}%"
    return f"{score:,.0f}" if abs(score) >= 1e4 else f"{score:.{4 + more_digits}g}"
