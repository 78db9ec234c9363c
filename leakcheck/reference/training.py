"""Chooses the rows and the models of the experiment."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.schema import Kind
from leakcheck.errors import InputError
from leakcheck.progress import announce
from leakcheck.randomness import spread_sample
from leakcheck.reference.bench import Predictor, bench_of
from leakcheck.reference.designs import Designer
from leakcheck.reference.encoding import columns_of
from leakcheck.reference.experiment import Experiment
from leakcheck.reference.impact import Impact
from leakcheck.reference.inputs import model_inputs, prose_columns
from leakcheck.reference.leaks import ScoredSplit
from leakcheck.reference.metrics import Metric
from leakcheck.reference.models import BASELINE, MANY_CLASSES, MODELS, default_model
from leakcheck.reference.own_model import name_of, predict_with
from leakcheck.reference.predictions import Predictions
from leakcheck.reference.settings import Scoring
from leakcheck.reference.target import Target
from leakcheck.reference.units import sampled

MOST_ROWS, MOST_TEXTS, FEWEST_ROWS, MOST_CELLS = 50_000, 20_000, 2_000, 2_000_000
MOST_CLASSES, GLANCE_ROWS = 1_000, 100


def train_and_compare(
    data: Dataset, given: ScoredSplit, metric: Metric, scoring: Scoring, estimator: Any
) -> tuple[Impact, Predictions]:
    """The impact, and the headline model's predictions as split. Raises NotChecked where there is no comparison."""
    target = metric.target
    if target.class_count > MOST_CLASSES:
        raise InputError(
            f"{data.columns.target!r} has {target.class_count:,} classes, and verify trains on at most "
            f"{MOST_CLASSES:,}. Score your own model with --predictions."
        )
    announce("Sampling linked rows")
    pool = _pool(data, given, target)
    rows = sampled(data, given.ties, pool, given.held_out[pool], _most_rows(data, target), scoring.seed)
    if len(rows) < len(pool):
        data.assume(f"Models are fitted and scored on {len(rows):,} of the {len(pool):,} rows, in whole linked sets.")
    bench = bench_of(data, rows, target, scoring.seed)
    has_vectors = Kind.VECTOR.value in bench.frame.dtypes
    chosen = MODELS.get(scoring.model or "") or default_model(target.class_count, bench.columns.is_wide, has_vectors)
    models = [BASELINE, *MODELS.values()]
    if target.class_count > MANY_CLASSES and chosen is not MODELS["boosting"]:
        models.remove(MODELS["boosting"])
        data.assume(f"Gradient boosting is left out, being slow with {target.class_count} classes.")
    predictors: dict[str, Predictor] = {model.name: partial(bench.predict, model) for model in models}
    name = chosen.name if estimator is None else name_of(estimator)
    if estimator is not None:
        predictors[name] = partial(predict_with, estimator, data, bench, metric.needs_probabilities)
    experiment = Experiment(data, given, metric, bench, Designer(data, given.ties, rows, scoring.seed))
    impact, predictions = experiment.run(predictors, name, scoring.tolerance)
    return replace(impact, sampled_rows=len(rows) if len(rows) < len(pool) else None), predictions


def _pool(data: Dataset, given: ScoredSplit, target: Target) -> Ints:
    """The labelled rows of the scored split, and of those that models may be fitted on."""
    trained_on = np.any([each.train.mask for each in given.comparisons], axis=0)
    return np.flatnonzero(target.is_labelled & (given.held_out | trained_on | data.assignment.fitting.mask))


def _most_rows(data: Dataset, target: Target) -> int:
    glance = columns_of(model_inputs(data, spread_sample(len(data), GLANCE_ROWS)), ())
    width = glance.numbers.shape[1] + glance.levels.shape[1] + target.class_count
    return min(MOST_TEXTS if prose_columns(data) else MOST_ROWS, max(MOST_CELLS // width, FEWEST_ROWS))
