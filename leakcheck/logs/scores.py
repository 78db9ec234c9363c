"""Compares scores, and lines up curves of them."""

from collections.abc import Iterable, Sequence
from math import isclose

from leakcheck.logs.ledger import Curve
from leakcheck.logs.metrics import Measure


def best_of(values: Iterable[float], measure: Measure) -> float:
    return min(values) if measure.sign < 0 else max(values)


def is_same(one: float, other: float) -> bool:
    """Equal, as far as a 32-bit float can tell."""
    return isclose(one, other, rel_tol=2e-7)


def moments(curve: Curve) -> Sequence[float | None]:
    """The steps, or the positions where the steps tell nothing apart."""
    steps = curve.steps
    are_mostly_distinct = 2 * len(set(steps)) > len(steps)
    return steps if are_mostly_distinct and steps[0] is not None else range(len(steps))


def beside(curve: Curve, test: Curve) -> dict[float | None, float]:
    """A curve's values by the moments of a test curve. Some trackers count each call as a step, so order may serve."""
    ours, theirs = moments(curve), moments(test)
    if len(ours) == len(theirs) and (
        isinstance(ours, range) or isinstance(theirs, range) or set(ours).isdisjoint(theirs)
    ):
        ours = theirs
    return dict(zip(ours, curve.values, strict=True))


def shares(one: float, other: float) -> tuple[float, float]:
    """Two scores such as accuracies on a scale of 0 to 1, whether or not they were logged as percentages."""
    return one / 100 if one > 1 else one, other / 100 if other > 1 else other
