"""The options of `leakcheck verify`. This module imports no data library."""

from dataclasses import dataclass
from typing import Any

from leakcheck.settings import AuditSettings, Settings, option

MODEL_CHOICES = ("linear", "knn", "tree", "boosting")


@dataclass(frozen=True, kw_only=True)
class Scoring(Settings):
    """What is scored, and how."""

    metric: str | None = option("NAME", "A scikit-learn scorer, such as roc_auc. [default: suits the target]")
    model: str | None = option("", "The model of the headline. [default: suits the columns]", choices=MODEL_CHOICES)
    predictions: Any = option("FILE", "Score your own predictions on leaked and clean rows, and train nothing.")
    tolerance: Any = option("SCORE", "The most inflation at which a split holds. [default: 0.05 of the metric's scale]")
    seed: int = option("N", "Changes the sample, the leak-free splits and the models' random choices.", 0)


@dataclass(frozen=True, kw_only=True)
class VerifySettings(Scoring, AuditSettings):
    """The options of `leakcheck verify`."""
