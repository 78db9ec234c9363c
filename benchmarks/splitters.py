"""LeakFreeKFold against scikit-learn's StratifiedGroupKFold: CPU time, and how even the folds are.

usage: python -m benchmarks.splitters [NAME ...]
"""

import sys
import time
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from leakcheck import LeakFreeKFold

FOLDS = 5
# rows, groups, classes and feature columns
SHAPES = {
    "small": (10_000, 500, 2, 20),
    "groups-only": (1_000_000, 50_000, 2, 0),
    "narrow": (1_000_000, 50_000, 2, 4),
    "wide": (1_000_000, 50_000, 10, 20),
}


def made(rows: int, groups: int, classes: int, columns: int) -> tuple[Any, Any, Any]:
    """Groups of uneven size that lean towards a class. With no columns, X is a placeholder."""
    random = np.random.default_rng(0)
    weights = random.lognormal(size=groups)
    group = random.permutation(
        np.append(np.arange(groups), random.choice(groups, rows - groups, p=weights / weights.sum()))
    )
    y = np.where(random.random(rows) < 0.5, group % classes, np.minimum(random.geometric(0.5, rows), classes) - 1)
    return random.normal(size=(rows, columns)) if columns else np.zeros((rows, 1)), y, group


def measured(splitter: Any, features: Any, y: Any, groups: Any) -> tuple[float, str]:
    """CPU seconds, and the largest misses in points."""
    start = time.process_time()
    tests = [test for _, test in splitter.split(features, y, groups)]
    seconds = time.process_time() - start
    size = max(abs(len(test) / len(y) - 1 / FOLDS) for test in tests)
    share = max(np.abs(np.bincount(y[test]) / len(test) - np.bincount(y) / len(y)).max() for test in tests)
    return seconds, f"{seconds:.2f} s, sizes within {100 * size:.4f} points and classes within {100 * share:.4f}"


def main(names: list[str]) -> None:
    measured(LeakFreeKFold(FOLDS), *made(1000, 100, 2, 4))  # imports
    for name in names or SHAPES:
        arguments = made(*SHAPES[name])
        theirs, result = measured(StratifiedGroupKFold(FOLDS), *arguments)
        print(f"{name}\n  {'StratifiedGroupKFold':24} {'':6} {result}")
        for label, skip in (("LeakFreeKFold", ()), ("... without near copies", "near-duplicate-rows")):
            ours, result = measured(LeakFreeKFold(FOLDS, skip=skip), *arguments)
            print(f"  {label:24} {theirs / ours:5.1f}x {result}")


if __name__ == "__main__":
    main(sys.argv[1:])
