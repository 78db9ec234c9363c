"""Applies any scikit-learn scorer to predictions that are already made."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from leakcheck.arrays import Ints, Mask
from leakcheck.errors import InputError, unknown
from leakcheck.reference.predictions import Predictions, Repeats
from leakcheck.reference.target import Target

LOPSIDED = 0.8  # from this share of one class, accuracy says little
WEIGHS_EVERY_CLASS = ("log_loss", "brier", "top_k")
NEEDS_PROBABILITIES = ("roc_auc", "average_precision", *WEIGHS_EVERY_CLASS)
SHARES = ("accuracy", "balanced", "roc_auc", "average_precision", "f1", "precision", "recall", "jaccard", "top_k")
OF_NUMBERS = ("r2", "explained_variance", "_error", "_deviance")


@dataclass(frozen=True, eq=False)
class Metric:
    """Higher is better, as with every scorer."""

    name: str
    target: Target

    @property
    def is_loss(self) -> bool:
        return self.name.startswith("neg_")

    @property
    def is_share(self) -> bool:
        """Whether it runs from 0 to 1."""
        return self.name.startswith(SHARES)

    @property
    def needs_probabilities(self) -> bool:
        return _mentions(self.name, NEEDS_PROBABILITIES)

    def score(self, predictions: Predictions) -> float:
        """NaN where the metric is not defined on these rows."""
        try:
            return self._score(predictions) if len(predictions) else np.nan
        except ValueError:
            return np.nan

    def mean_score(self, repeats: Repeats, among: Mask | None = None) -> float:
        """`among` has a value for each row of the dataset."""
        return float(np.mean([self.score(each if among is None else each[among[each.rows]]) for each in repeats]))

    def require_suitable(self, rows: Ints) -> None:
        truth, count = self.target.of(rows), self.target.class_count
        if not count and task_of(self.name) == "classification":
            raise InputError(f"--metric {self.name} needs classes, and the target is a number. Try r2.")
        if count and task_of(self.name) == "regression":
            raise InputError(f"--metric {self.name} needs numbers, and the target holds classes. Try accuracy.")
        try:
            self._score(Predictions(rows, truth, _one_hot(truth, count) if self.needs_probabilities else None))
        except ValueError as error:
            reason = f"It has {count} classes: try f1_macro or roc_auc_ovr." if count > 2 else str(error)
            raise InputError(f"--metric {self.name} does not suit the target. {reason}") from error

    def _score(self, predictions: Predictions) -> float:
        truth, scorer = self.target.of(predictions.rows), get_scorer(self.name)
        if not self.target.class_count:
            return float(scorer(_Numbers(predictions.values), truth, truth))
        guesses, probabilities, weights = predictions.values.astype(np.intp), predictions.probabilities, {}
        classes = np.arange(self.target.class_count)
        if probabilities is not None and _mentions(self.name, WEIGHS_EVERY_CLASS):
            # Rows without weight let the scorer see the classes that these rows lack.
            weights = {"sample_weight": np.append(np.ones(len(truth)), np.zeros(len(classes)))}
            truth, probabilities = np.append(truth, classes), np.vstack([probabilities, np.eye(len(classes))])
        elif probabilities is not None and self.needs_probabilities and len(classes) > 2:
            classes = np.unique(truth)
            probabilities = probabilities[:, classes] + np.finfo(float).tiny
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return float(scorer(_Classes(guesses, probabilities, classes), truth, truth, **weights))


def task_of(metric: str | None) -> str | None:
    """What a metric implies that the target is."""
    if metric is None:
        return None
    if metric not in get_scorer_names():
        raise unknown("metric", str(metric), get_scorer_names(), "scikit-learn")
    return "regression" if _mentions(metric, OF_NUMBERS) else "classification"


def default_metric(target: Target, training_rows: Ints, has_probabilities: bool) -> str:
    if not target.class_count:
        return "r2"
    if np.bincount(target.of(training_rows)).max() < LOPSIDED * len(training_rows):
        return "accuracy"
    return "roc_auc" if target.class_count == 2 and has_probabilities else "balanced_accuracy"


def _one_hot(classes: Ints, count: int) -> Any:
    return (classes[:, None] == np.arange(count)).astype(float)


def _mentions(name: str, words: tuple[str, ...]) -> bool:
    return any(word in name for word in words)


class _Numbers(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Stands in for a fitted model, since a scorer asks one for its predictions."""

    def __init__(self, values: Any) -> None:
        self.values = values

    def predict(self, _: Any) -> Any:
        return self.values


class _Classes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, guesses: Any, probabilities: Any, classes_: Any) -> None:
        self.guesses, self.probabilities, self.classes_ = guesses, probabilities, classes_

    def predict(self, _: Any) -> Any:
        return self.guesses

    def predict_proba(self, _: Any) -> Any:
        return self.probabilities
