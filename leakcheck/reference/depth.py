"""Train against validation score over tree depth. It reads no test row, since people choose a depth by it."""

from collections.abc import Sequence

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.reference.bench import Bench, Split
from leakcheck.reference.designs import Splits
from leakcheck.reference.impact import DepthCurve
from leakcheck.reference.metrics import Metric
from leakcheck.reference.models import MODELS, Shape
from leakcheck.reference.predictions import Predictions, pooled

DEPTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)


def depth_curve(bench: Bench, metric: Metric, as_split: Split, leak_free: Splits) -> DepthCurve:
    on_train, on_validation = _by_depth(bench, as_split.train, (as_split.train, as_split.held_out))
    folds = [_by_depth(bench, each.train, (each.held_out,))[0] for each in leak_free]
    return DepthCurve(
        DEPTHS,
        [metric.score(each) for each in on_train],
        [metric.score(each) for each in on_validation],
        [metric.score(pooled(parts)) for parts in zip(*folds, strict=True)],
    )


def _by_depth(bench: Bench, train: Ints, asked: Sequence[Ints]) -> list[list[Predictions]]:
    """One deep tree serves for all: cut off at a depth, it is the tree that would have been grown to that depth."""
    matrix, classes = bench.encoding(train).for_trees, bench.target.class_count
    tree = MODELS["tree"].make(Shape(classes, len(train), bench.seed)).fit(matrix[train], bench.labels(train))

    def predictions(positions: Ints) -> list[Predictions]:
        paths = tree.decision_path(matrix[positions])
        nodes = (paths.indices[np.minimum(paths.indptr[:-1] + depth, paths.indptr[1:] - 1)] for depth in DEPTHS)
        values = (tree.tree_.value[each, 0] for each in nodes)
        if classes:
            return [bench.by_probabilities(positions, each, tree.classes_) for each in values]
        return [Predictions(bench.rows[positions], each[:, 0]) for each in values]

    return [predictions(positions) for positions in asked]
