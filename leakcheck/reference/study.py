"""The evidence that the rules of `verify` judge."""

from collections.abc import Sequence
from dataclasses import dataclass

from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.reference.impact import Impact
from leakcheck.reference.predictions import Predictions
from leakcheck.reference.target import Target
from leakcheck.splitting.ties import Tie


@dataclass(frozen=True, eq=False)
class Study:
    data: Dataset
    target: Target
    ties: Sequence[Tie]
    impact: Impact
    predictions: Predictions | None  # of the held-out rows, as split
    may_train: bool
    seed: int

    def require_training(self) -> None:
        if not self.may_train:
            raise NotChecked("nothing is trained with --predictions")
