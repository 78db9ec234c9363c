"""What the models see: the feature columns, and the pixels and vectors that the rows point to."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.features import features, is_prose
from leakcheck.evidence.images.files import image_files
from leakcheck.evidence.vectors.reading import unit_vectors

PIXELS_A_SIDE = 8


def model_inputs(data: Dataset, rows: Ints) -> pl.DataFrame:
    """An image or an embedding is one column of lists."""
    names = _feature_columns(data)
    columns = data.table.fetch(rows, names).select(names).get_columns()
    if data.settings.embedding is not None:
        columns.append(_lists(data.columns.embedding or "(embedding)", unit_vectors(data)[rows]))
    if data.columns.image:
        columns.append(_lists(data.columns.image, _coarse(image_files(data).thumbnails[rows])))
    if not columns:
        raise NotChecked("there is no feature column to train on")
    return pl.DataFrame(columns)


def prose_columns(data: Dataset) -> Sequence[str]:
    return [name for name in _feature_columns(data) if name in data.columns.text or is_prose(data, name)]


def _feature_columns(data: Dataset) -> list[str]:
    try:
        return [name for name in features(data) if name != data.columns.embedding]
    except NotChecked:
        return []


def _coarse(squares: Floats) -> Floats:
    blocks = squares.reshape(len(squares), PIXELS_A_SIDE, -1, PIXELS_A_SIDE, squares.shape[2] // PIXELS_A_SIDE)
    return np.asarray(blocks.mean(axis=(2, 4), dtype=float).reshape(len(squares), -1))


def _lists(name: str, matrix: Floats) -> pl.Series:
    return pl.Series(name, matrix.astype(float)).arr.to_list()
