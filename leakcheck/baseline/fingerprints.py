"""The hash that baselines store. docs/configuration.md specifies it, and it must never change."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np
import polars as pl
from numpy.typing import NDArray

Fingerprints = NDArray[np.uint64]

SIZE = 8
BLANK = 2**64 - 1
EXACT_INTEGERS = 2.0**53


def of_texts(texts: Iterable[str]) -> Fingerprints:
    return _digests(text.encode("utf-8", "surrogatepass") for text in texts)


def of_rows(frame: pl.DataFrame, columns: Sequence[str]) -> Fingerprints:
    cells = np.empty((frame.height, len(columns)), ">u8")
    for position, name in enumerate(columns):
        cells[:, position] = _cells(frame[name])
    packed, width = cells.tobytes(), SIZE * len(columns)
    return _digests(packed[row * width : (row + 1) * width] for row in range(frame.height))


def _digests(messages: Iterable[bytes]) -> Fingerprints:
    joined = b"".join([blake2b(message, digest_size=SIZE).digest() for message in messages])
    return np.frombuffer(joined, ">u8").astype(np.uint64)


def _cells(values: pl.Series) -> Fingerprints:
    """Eight bytes for each cell."""
    if values.dtype == pl.String:
        cells = _text_cells(values.fill_null(""))
    elif isinstance(values.dtype, pl.List):
        cells = _digests(np.asarray(vector or [], ">f8").tobytes() for vector in values.to_list())
    else:
        cells = _number_cells(values.to_physical().cast(pl.Float64))
    return np.where(values.is_null().to_numpy(), np.uint64(BLANK), cells)


def _number_cells(numbers: pl.Series) -> Fingerprints:
    return np.asarray(numbers.to_numpy() + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0


def _text_cells(texts: pl.Series) -> Fingerprints:
    """A number counts as one in a column of text too, so that a new role or a stray word changes no other row."""
    numbers = texts.cast(pl.Float64, strict=False)
    cells = _number_cells(numbers)
    is_text = ~(np.abs(numbers.to_numpy()) < EXACT_INTEGERS)
    cells[is_text] = of_texts(texts.filter(is_text).to_list())
    return cells
