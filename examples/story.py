"""What an example consists of."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Story:
    name: str  # of its folder
    flags: str  # the roles, the same for both forms
    rule: str  # what leaky.csv trips, and fixed.csv does not
    make: Callable[[np.random.Generator], dict[str, pl.DataFrame]]  # leaky.csv, fixed.csv and any side file
    command: str = "audit"  # the one that runs the rule


def split_by(table: pl.DataFrame, position: np.ndarray) -> pl.DataFrame:
    """Add a split column: 60% train, 20% validation and 20% test, by a position from 0 to 1."""
    return table.with_columns(split=np.select([position < 0.6, position < 0.8], ["train", "validation"], "test"))


def shuffled(random: np.random.Generator, count: int) -> np.ndarray:
    """Evenly spread positions in a random order."""
    return random.permutation(count) / count
