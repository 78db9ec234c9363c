"""What an estimator learns from the rows that it is fitted on."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any


class Learning(IntEnum):
    NOTHING = 0
    CATEGORIES = 1
    VALUES = 2


State = dict[str, tuple[int, int]]

LABEL_ENCODERS = frozenset({"LabelEncoder", "LabelBinarizer", "MultiLabelBinarizer"})
CATEGORY_ENCODERS = frozenset(
    {"OneHotEncoder", "OrdinalEncoder", "BinaryEncoder", "BaseNEncoder", "DictVectorizer", "MissingIndicator"}
)
KNOWN_LIBRARIES = ("sklearn.", "imblearn.", "category_encoders.")
CONTAINER_PARTS = ("steps", "transformers", "transformer_list")

# Whatever these store when they are fitted depends on the columns alone.
STATELESS = frozenset(
    {
        "AdditiveChi2Sampler",
        "Binarizer",
        "FeatureHasher",
        "FunctionSampler",
        "FunctionTransformer",
        "GaussianRandomProjection",
        "HashingEncoder",
        "HashingVectorizer",
        "Normalizer",
        "PolynomialCountSketch",
        "PolynomialFeatures",
        "SkewedChi2Sampler",
        "SparseRandomProjection",
    }
)
STATELESS_WHEN: dict[str, Callable[[Any], bool]] = {
    "CountVectorizer": lambda it: it.vocabulary is not None,
    "OneHotEncoder": lambda it: not isinstance(getattr(it, "categories", ""), str) and not _counts_categories(it),
    "OrdinalEncoder": lambda it: not isinstance(getattr(it, "categories", ""), str) and not _counts_categories(it),
    "RBFSampler": lambda it: it.gamma != "scale",
    "SimpleImputer": lambda it: it.strategy == "constant",
    "SplineTransformer": lambda it: not isinstance(it.knots, str),
    "TfidfTransformer": lambda it: not it.use_idf,
    "TfidfVectorizer": lambda it: it.vocabulary is not None and not it.use_idf,
}


def state_of(estimator: Any) -> State:
    """Enough of the attributes to tell whether a fit replaced or filled any."""
    return {name: _stamp(value) for name, value in getattr(estimator, "__dict__", {}).items()}


def learning_of(estimator: Any, data: Any, before: State, parts: list[Learning]) -> Learning:
    """`before` is its state ahead of the fit, and `parts` is what the fits inside this one learned."""
    name = type(estimator).__name__
    if parts and any(hasattr(estimator, attribute) for attribute in CONTAINER_PARTS):
        return max(parts)
    if not type(estimator).__module__.startswith(KNOWN_LIBRARIES) and not hasattr(estimator, "fit_resample"):
        return Learning.VALUES if _stored_anything(estimator, data, before) else max(parts, default=Learning.NOTHING)
    if name in STATELESS or (name in STATELESS_WHEN and STATELESS_WHEN[name](estimator)):
        return Learning.NOTHING
    return Learning.CATEGORIES if name in CATEGORY_ENCODERS and not _counts_categories(estimator) else Learning.VALUES


def members_of(estimator: Any) -> Iterator[Any]:
    """The estimators inside this one that were fitted on all of its rows, and that users call directly."""
    attributes = getattr(estimator, "__dict__", {})
    steps = attributes.get("steps") if type(estimator).__name__.endswith("Pipeline") else None
    for member in [attributes.get("best_estimator_"), *(step[-1] for step in steps or ())]:
        if hasattr(member, "fit"):
            yield member
            yield from members_of(member)


def is_search(estimator: Any) -> bool:
    return any(kind.__name__.endswith("SearchCV") for kind in type(estimator).__mro__)


def _counts_categories(encoder: Any) -> bool:
    return any(getattr(encoder, name, None) is not None for name in ("min_frequency", "max_categories"))


def _stamp(value: Any) -> tuple[int, int]:
    return id(value), len(value) if isinstance(value, dict | list | set) else 0


def _stored_anything(estimator: Any, data: Any, before: State) -> bool:
    if not hasattr(estimator, "__dict__"):
        return True
    stored = (value for name, value in vars(estimator).items() if before.get(name) != _stamp(value))
    return not all(_describes_shape(value, data) for value in stored)


def _describes_shape(value: Any, data: Any) -> bool:
    """Whether it is a flag, or the number or the names of the columns."""
    if value is None or isinstance(value, bool):
        return True
    if isinstance(value, int):
        return (value,) == getattr(data, "shape", ())[1:]
    if not hasattr(data, "columns") or not (isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1):
        return False
    return all(isinstance(name, str | int) for name in value) and list(value) == list(data.columns)
