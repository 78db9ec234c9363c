"""The reference models. Their settings depend on the shape of the data, and never on a score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

MANY_CLASSES = 12  # boosting grows a tree for each class in each round
MOST_ROUNDS, MOST_TREES, NEIGHBOURS = 40, 100, 5


@dataclass(frozen=True)
class Shape:
    classes: int  # 0 for regression
    rows: int
    seed: int


@dataclass(frozen=True)
class Model:
    name: str
    make: Callable[[Shape], Any]
    reads_distances: bool = False


def _baseline(shape: Shape) -> Any:
    return DummyClassifier() if shape.classes else DummyRegressor()


def _linear(shape: Shape) -> Any:
    if shape.classes > MANY_CLASSES:
        return SGDClassifier("log_loss", alpha=1e-5, max_iter=5, tol=None, random_state=shape.seed)
    return LogisticRegression(C=10, max_iter=60, tol=1e-3) if shape.classes else Ridge()


def _neighbours(shape: Shape) -> Any:
    kind = KNeighborsClassifier if shape.classes else KNeighborsRegressor
    return kind(min(NEIGHBOURS, shape.rows), weights="distance", algorithm="brute")


def _tree(shape: Shape) -> Any:
    return (DecisionTreeClassifier if shape.classes else DecisionTreeRegressor)(max_depth=32, random_state=shape.seed)


def _boosting(shape: Shape) -> Any:
    """Few rounds of large trees with small leaves: quick, and able to memorise as a tuned model would."""
    kind = HistGradientBoostingClassifier if shape.classes else HistGradientBoostingRegressor
    return kind(
        max_iter=max(min(MOST_ROUNDS, MOST_TREES // max(shape.classes, 1)), 1),
        learning_rate=0.3,
        max_leaf_nodes=48,
        min_samples_leaf=5,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=shape.seed,
    )


BASELINE = Model("baseline", _baseline)
MODELS = {
    "linear": Model("linear model", _linear, reads_distances=True),
    "knn": Model("k-nearest neighbours", _neighbours, reads_distances=True),
    "tree": Model("decision tree", _tree),
    "boosting": Model("gradient boosting", _boosting),
}


def default_model(classes: int, is_wide: bool, has_vectors: bool) -> Model:
    """`is_wide` says that the features are mostly words, or too many for trees to take all."""
    if classes > MANY_CLASSES or has_vectors:
        return MODELS["knn"]
    return MODELS["linear" if is_wide else "boosting"]
