"""Measures what the leaks in a dataset's split are worth."""

import math
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from leakcheck.data.dataset import Dataset
from leakcheck.errors import InputError, NotChecked
from leakcheck.progress import announce
from leakcheck.randomness import spread_sample
from leakcheck.reference.comparing import compare
from leakcheck.reference.impact import Impact, Share
from leakcheck.reference.leaks import ScoredSplit, scored_split
from leakcheck.reference.metrics import Metric, default_metric
from leakcheck.reference.own_predictions import read_predictions
from leakcheck.reference.predictions import Predictions
from leakcheck.reference.settings import Scoring
from leakcheck.reference.study import Study
from leakcheck.reference.target import Target, read_target
from leakcheck.reference.training import train_and_compare

OWN_PREDICTIONS = "your predictions"
TRIAL_ROWS = 2_000


@contextmanager
def quietly_on_one_thread() -> Iterator[None]:
    """Small fits gain nothing from OpenMP's threads, which stall on a busy machine.

    The warnings are about folds that lack a class and the like, which the scores already show.
    """
    with threadpool_limits(1, "openmp"), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


def study_of(data: Dataset, scoring: Scoring, estimator: Any, errors: Collection[str]) -> Study:
    """`errors` are the rules that the audit failed."""
    announce("Finding the leaked rows")
    target = _target(data)
    given = scored_split(data, target.is_labelled, errors)
    may_train = scoring.predictions is None
    predictions = None if may_train else read_predictions(data, given, target, scoring.predictions)
    metric = _metric(given, target, scoring.metric, predictions is None or predictions.probabilities is not None)
    if predictions is not None:
        impact = _of_predictions(data, given, metric, predictions, scoring.tolerance)
    else:
        try:
            impact, predictions = train_and_compare(data, given, metric, scoring, estimator)
        except NotChecked as reason:
            impact = Impact(metric=metric.name, model="", obstacle=str(reason), causes=given.unweighed_causes)
    if impact.includes_drift or not may_train:  # these rows are not scored again
        impact = replace(impact, by_leak=[replace(each, leak_free=math.nan) for each in impact.by_leak])
    return Study(data, target, given.ties, impact, predictions, may_train, scoring.seed)


def _target(data: Dataset) -> Target:
    try:
        target = read_target(data)
    except NotChecked as reason:
        raise InputError(f"verify needs a --target of classes or numbers, and {reason}") from None
    if target.is_labelled.any() and not np.ptp(target.values[target.is_labelled]):
        raise InputError(f"{data.columns.target!r} has one value throughout, so there is nothing to predict")
    return target


def _metric(given: ScoredSplit, target: Target, name: str | None, has_probabilities: bool) -> Metric:
    train = np.flatnonzero(given.comparisons[0].train.mask & target.is_labelled)
    metric = Metric(name or default_metric(target, train, has_probabilities), target)
    metric.require_suitable(train[spread_sample(len(train), TRIAL_ROWS)])
    if metric.needs_probabilities and not has_probabilities:
        raise InputError(f"--metric {name} needs probabilities, and the predictions are classes. Try accuracy.")
    return metric


def _of_predictions(
    data: Dataset, given: ScoredSplit, metric: Metric, predictions: Predictions, tolerance: float | None
) -> Impact:
    """With no model to fit again, the clean rows stand for a leak-free split."""
    announce("Scoring the predictions")
    clean = predictions[~given.leaked[predictions.rows]]
    impact = compare(data, given, metric, OWN_PREDICTIONS, (predictions, [clean]), tolerance)
    if given.causes:
        data.assume("The leak-free score is that of the clean rows, which may be easier or harder than the others.")
    return replace(
        impact,
        obstacle=impact.obstacle if len(clean) else f"every {given.name} row is leaked, so none is clean to score",
        causes=_shares(given, metric, predictions),
        includes_drift=given.is_out_of_order,
    )


def _shares(given: ScoredSplit, metric: Metric, predictions: Predictions) -> list[Share]:
    """How the score falls as the rows of one cause after another are left out."""
    shares = []
    for cause in given.causes:
        rest = predictions[~cause.rows[predictions.rows]]
        shares.append(cause.worth(metric.score(predictions) - metric.score(rest)))
        predictions = rest
    return shares
