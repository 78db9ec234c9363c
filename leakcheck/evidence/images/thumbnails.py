"""The small grey square that is kept of each image, and the perceptual hash that is made of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from leakcheck.arrays import Floats, Ints
from leakcheck.evidence.images.decoding import Picture

SIDE = 32
FREQUENCIES = 16
TURNS = 8  # the flips and quarter turns of a square
AT_ONCE = 2048
Thumbnails = NDArray[np.float16]  # whole grey levels would blur look-alikes into one


def thumbnail(picture: Picture) -> Thumbnails:
    from PIL.Image import Resampling

    return np.asarray(picture.pixels.convert("F").resize((SIDE, SIDE), Resampling.BILINEAR), np.float16)


def turned(squares: NDArray[Any], turn: int) -> NDArray[Any]:
    """One of the TURNS of the last two axes."""
    flipped = squares[..., :: -1 if turn & 1 else 1, :: -1 if turn & 2 else 1]
    return flipped.swapaxes(-1, -2) if turn & 4 else flipped


def perceptual_hashes(thumbnails: Thumbnails) -> Floats:
    """The strength of the low frequencies but brightness, in grey levels, arranged so that no turn changes it."""
    waves = np.cos(np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5) * np.pi / SIDE).astype(np.float32)
    waves /= np.linalg.norm(waves, axis=1, keepdims=True) * np.float32(SIDE**0.5)
    is_upper = np.triu(np.ones((FREQUENCIES, FREQUENCIES), bool))
    hashes = []
    for block in np.array_split(thumbnails, len(thumbnails) // AT_ONCE + 1):
        strengths = np.abs(waves @ block.astype(np.float32) @ waves.T)
        across = strengths.swapaxes(1, 2)
        hashes.append(np.where(is_upper, np.maximum(strengths, across), np.minimum(strengths, across)))
    return np.concatenate(hashes).reshape(len(thumbnails), FREQUENCIES**2)[:, 1:]


def best_turn(one: Thumbnails, other: Thumbnails) -> int:
    """The turn of `other` that best fits `one`."""
    first, second = one.astype(np.float32), other.astype(np.float32)
    return int(np.square(first - [turned(second, turn) for turn in range(TURNS)]).sum(axis=(1, 2)).argmin())


def correlations(thumbnails: Thumbnails, left: Ints, right: Ints) -> Floats:
    """Of each pair, under its best turn."""
    found = np.empty(len(left), np.float32)
    for start in range(0, len(left), AT_ONCE):
        some = slice(start, start + AT_ONCE)
        first, second = _standardised(thumbnails[left[some]]), _standardised(thumbnails[right[some]])
        found[some] = np.max([np.einsum("nij,nij->n", first, turned(second, turn)) for turn in range(TURNS)], axis=0)
    return found.clip(0, 1)


def _standardised(thumbnails: Thumbnails) -> Floats:
    centred = thumbnails.astype(np.float32)
    centred -= centred.mean(axis=(1, 2), keepdims=True)
    return np.asarray(centred / np.linalg.norm(centred, axis=(1, 2), keepdims=True).clip(1e-6))
