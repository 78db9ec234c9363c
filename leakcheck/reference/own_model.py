"""Fits the user's estimator in place of a reference model."""

from typing import Any

import numpy as np
import polars as pl
from scipy.special import softmax
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.pipeline import Pipeline

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset
from leakcheck.errors import InputError
from leakcheck.reference.bench import Bench, Split
from leakcheck.reference.predictions import Predictions
from leakcheck.wording import listed, shortened


def task_of_estimator(estimator: Any) -> str | None:
    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in ("fit", "predict")):
        raise InputError(f"estimator takes an object with fit and predict, such as Ridge(), not {estimator!r}")
    if not hasattr(estimator, "__sklearn_tags__"):
        return None
    if is_classifier(estimator):
        return "classification"
    return "regression" if is_regressor(estimator) else None


def name_of(estimator: Any) -> str:
    return name_of(estimator[-1]) if isinstance(estimator, Pipeline) else type(estimator).__name__


def predict_with(estimator: Any, data: Dataset, bench: Bench, needs_probabilities: bool, split: Split) -> Predictions:
    """The estimator is cloned, and sees the features and the labels as the user's table holds them."""
    rows, labels = bench.rows[split.held_out], bench.labels(split.train)
    classes = None if bench.target.classes is None else _as_given(bench.target.classes).to_numpy()
    train, held_out = (_inputs(estimator, data, bench.frame, each) for each in (split.train, split.held_out))
    try:
        fitted = clone(estimator, safe=False)
        fitted.fit(train, labels if classes is None else classes[labels])
        guesses = np.asarray(fitted.predict(held_out)).reshape(len(rows))
        probabilities = _probabilities(fitted, held_out) if classes is not None and needs_probabilities else None
    except Exception as error:
        raise InputError(
            f"{name_of(estimator)} failed on the features {listed(bench.frame.columns)}: "
            f"{type(error).__name__}: {shortened(str(error).strip(), 300)}"
        ) from error
    if classes is None:
        return Predictions(rows, guesses.astype(float))
    if not np.isin(guesses, classes).all():
        raise InputError(f"{name_of(estimator)} predicts values that are no classes. Give task='regression'.")
    if probabilities is not None:
        probabilities = bench.by_probabilities(split.held_out, probabilities, np.unique(labels)).probabilities
    return Predictions(rows, np.searchsorted(classes, guesses).astype(float), probabilities)


def _inputs(estimator: Any, data: Dataset, frame: pl.DataFrame, positions: Ints) -> Any:
    first = estimator[0] if isinstance(estimator, Pipeline) else estimator
    if frame.width == 1 and isinstance(first, CountVectorizer | HashingVectorizer):
        return frame.to_series().gather(positions).fill_null("").to_list()
    chosen = pl.DataFrame([_as_given(each) for each in frame])[positions]
    if data.origins.library == "numpy":
        return chosen.to_numpy()
    return chosen.to_pandas() if data.origins.library == "pandas" else chosen


def _as_given(values: pl.Series) -> pl.Series:
    """Every number is read as a float, but whole ones were most likely integers."""
    if values.dtype != pl.Float64 or values.has_nulls():
        return values
    whole = values.cast(pl.Int64, strict=False)
    return whole if whole.cast(pl.Float64).equals(values) else values


def _probabilities(fitted: Any, inputs: Any) -> Any:
    if hasattr(fitted, "predict_proba"):
        return np.asarray(fitted.predict_proba(inputs))
    margins = np.asarray(fitted.decision_function(inputs))
    # Scaled, so that large margins keep their order.
    margins = margins / max(np.abs(margins).max() / 10, 1)
    return softmax(np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins, axis=1)
