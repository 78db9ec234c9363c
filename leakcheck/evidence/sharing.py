"""Computes each piece of evidence once for a dataset."""

from collections.abc import Callable
from functools import wraps
from inspect import unwrap
from typing import Any, Concatenate, ParamSpec, TypeVar

from leakcheck.data.dataset import Dataset

Arguments = ParamSpec("Arguments")
Evidence = TypeVar("Evidence")


def shared(
    compute: Callable[Concatenate[Dataset, Arguments], Evidence],
) -> Callable[Concatenate[Dataset, Arguments], Evidence]:
    """Remember a function's result on the dataset. Further arguments must be hashable."""

    @wraps(compute)
    def remembered(data: Dataset, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Evidence:
        key = (compute, arguments, tuple(keywords.items()))
        if key not in data.evidence:
            data.evidence[key] = compute(data, *arguments, **keywords)
        result: Evidence = data.evidence[key]
        return result

    return remembered


def forget(data: Dataset, *functions: Callable[..., Any]) -> None:
    """Free large results that have served. They are computed again if they are asked for."""
    for key in [key for key in data.evidence if key[0] in map(unwrap, functions)]:
        del data.evidence[key]
