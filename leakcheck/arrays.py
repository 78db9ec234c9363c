"""Names for the NumPy arrays that pass between layers, and the plainest operations on them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def mask_of(positions: Ints, length: int) -> Mask:
    mask = np.zeros(length, bool)
    mask[positions] = True
    return mask


def sorted_positions(values: Ints | Floats) -> Ints:
    """Where each value would stand if they were sorted. Equal values keep their order."""
    return np.argsort(np.argsort(values, kind="stable"))
