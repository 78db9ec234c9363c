"""Each row's vector, from a column of lists or of text, an .npy file or an array."""

import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.formats.files import reading_errors, require_file
from leakcheck.data.schema import Kind
from leakcheck.errors import InputError, NotChecked
from leakcheck.evidence.sharing import shared
from leakcheck.files import local_path
from leakcheck.wording import counted, listed, shortened

BLANK, NOT_NUMBERS = 0, -1  # in place of a length
VALUES_AT_ONCE = 2**20


@shared
def unit_vectors(data: Dataset) -> Floats:
    """Scaled to length 1. A vector that has no direction, being blank, zero or not finite, is zero."""
    if data.settings.embedding is None:
        raise NotChecked("no --embedding given")
    name = data.columns.embedding
    return _of_column(data, name) if name else _of_array(data, data.settings.embedding)


def _of_column(data: Dataset, name: str) -> Floats:
    if data.kinds[name] not in (Kind.VECTOR, Kind.TEXT):
        raise InputError(f"--embedding {name} holds single values. It takes a list of numbers, such as [0.1, 0.2].")
    lengths = np.zeros(len(data), np.int64)
    vectors = np.zeros((len(data), 0), np.float32)
    parsed = data.table.summarise([name], partial(_parse, name))
    for start, (own_lengths, block) in zip((chunk.start for chunk in data.table.chunks), parsed, strict=True):
        lengths[start : start + len(own_lengths)] = own_lengths
        if block.size and not vectors.size:
            vectors = np.zeros((len(data), block.shape[1]), np.float32)
        if block.size and block.shape[1] == vectors.shape[1]:
            vectors[start + np.flatnonzero(own_lengths > 0)] = block
    _require_one_length(data, lengths, [name])
    return vectors


def _parse(name: str, chunk: pl.DataFrame) -> tuple[Ints, Floats]:
    """Each row's length, and the vectors that are not blank, if all have the same."""
    lists, is_broken = _split(chunk[name]) if chunk[name].dtype == pl.String else (chunk[name], False)
    lengths = np.where(is_broken, NOT_NUMBERS, lists.list.len().fill_null(BLANK).cast(pl.Int64).to_numpy())
    is_filled = lengths > 0
    if len(np.unique(lengths[is_filled])) != 1:
        return lengths, np.zeros((0, 0), np.float32)
    return lengths, _scaled(lists.filter(is_filled).explode().to_numpy().reshape(is_filled.sum(), -1))


def _split(texts: pl.Series) -> tuple[pl.Series, Any]:
    """Lists from JSON arrays, or from numbers between spaces, as NumPy prints them. Also which are neither."""
    bare = texts.str.strip_chars("[](){} \r\n")
    bare = bare.set(bare == "", None)
    if not bare.str.contains(",", literal=True).all():
        bare = bare.str.replace_all(r"\s*,\s*|\s+", ",")
    words = bare.str.split(",")
    lists = words.list.eval(pl.element().str.strip_chars().replace("null", "nan").cast(pl.Float64, strict=False))
    return lists, (lists.list.drop_nulls().list.len() < words.list.len()).fill_null(False).to_numpy()


def _of_array(data: Dataset, given: Any) -> Floats:
    name = "--embedding"
    if isinstance(given, str | os.PathLike):
        name, given = os.fspath(given), _load(data, local_path(given))
    if not hasattr(given, "__len__") or not getattr(given, "ndim", 1):
        raise InputError(f"{name} takes a column, an .npy file or an array with a vector for each row")
    if len(given) != len(data):
        raise InputError(f"{name} has {counted(len(given), 'vector')}, but the data has {counted(len(data), 'row')}")
    if len(sources := data.origins.names) > 1:
        data.assume(f"The vectors of {name} follow the rows of {listed(sources)}, in that order.")
    if getattr(given, "ndim", 1) == 1:
        given = list(given)
        _require_one_length(data, np.array([np.size(each) for each in given]), [])
    with reading_errors(name):
        array = np.asarray(given).reshape(len(data), -1)
    if array.dtype.kind not in "fiub" or array.shape[1] < 2:
        raise InputError(f"{name} must hold two numbers or more for each row, not {array.shape[1]} of {array.dtype}")
    vectors = np.empty(array.shape, np.float32)
    step = VALUES_AT_ONCE // array.shape[1] + 1
    for start in range(0, len(array), step):
        vectors[start : start + step] = _scaled(array[start : start + step])
    return vectors


def _load(data: Dataset, path: Path) -> Any:
    require_file(path)
    data.inputs.append(path)
    with reading_errors(str(path)):
        return np.lib.format.open_memmap(path, mode="r")


def _scaled(block: Floats) -> Floats:
    block = block.astype(np.float64, copy=False)
    norms = np.sqrt(np.einsum("ij,ij->i", block, block))[:, None]
    scaled = np.zeros(block.shape, np.float32)
    np.divide(block, norms, out=scaled, where=np.isfinite(norms) & (norms > 0))
    return scaled


def _require_one_length(data: Dataset, lengths: Ints, columns: list[str]) -> None:
    usual = next((length for length, _ in Counter(lengths[lengths > 0].tolist()).most_common(1)), BLANK)
    odd = np.flatnonzero((lengths != usual) & (lengths != BLANK)) if usual > 1 else np.flatnonzero(lengths)
    if not len(odd):
        return
    (excerpt,) = data.excerpts(odd[:1], columns)
    others = f" ({len(odd):,} rows are wrong)" if len(odd) > 1 else ""
    if (length := int(lengths[odd[0]])) == NOT_NUMBERS or usual <= 1:
        value = shortened("".join(excerpt.cells.values()), 40)
        raise InputError(f"{excerpt.place}: --embedding takes a list of numbers, such as [0.1, 0.2], not {value!r}")
    raise InputError(
        f"{excerpt.place}: the vector has the wrong length, {length:,} where most have {usual:,}{others}. "
        "Make all the vectors with one model."
    )
