"""Finds and reads the file that each row names."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.errors import NotChecked
from leakcheck.evidence.images.decoding import SeveralFrames, Undecodable, decodable_suffixes, decode
from leakcheck.evidence.images.thumbnails import SIDE, Thumbnails, thumbnail
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.execution.threads import in_threads
from leakcheck.progress import announce

FILES_A_TASK = 64
NOWHERE = Path()  # a folder, and so no image


class State(IntEnum):
    DECODED = 0
    OTHER_FORMAT = 1  # compared by its bytes only
    DAMAGED = 2  # likewise
    ABSENT = 3  # no path, no file, no permission or no bytes


@dataclass(frozen=True, eq=False)
class ImageFiles:
    """Each has an entry for every row."""

    paths: Sequence[Path]  # NOWHERE where there is no file
    states: Ints
    nodes: Ints  # the first row with the same bytes, or NONE
    thumbnails: Thumbnails  # black where nothing was decoded
    sizes: Ints  # width and height
    losses: Floats  # see `Picture`


@dataclass(frozen=True, eq=False)
class _Content:
    """Files with the same bytes share one of these."""

    thumbnail: Thumbnails | None
    size: tuple[int, int] = (0, 0)
    loss: float = 0
    has_frames: bool = False


@shared
def image_files(data: Dataset) -> ImageFiles:
    if (column := data.columns.image) is None:
        raise NotChecked("no --image given")
    suffixes = decodable_suffixes()
    paths = _paths(data, column)
    contents = _read_all(list(dict.fromkeys(paths)))
    states, nodes = np.full(len(data), State.ABSENT, np.int8), np.full(len(data), NONE, np.int32)
    thumbnails = np.zeros((len(data), SIDE, SIDE), np.float16)
    sizes, losses = np.zeros((len(data), 2), np.int32), np.zeros(len(data), np.float32)
    firsts: dict[_Content, int] = {}
    for row, path in enumerate(paths):
        if (content := contents[path]) is None:
            continue
        nodes[row] = firsts.setdefault(content, row)
        if content.thumbnail is not None:
            states[row], thumbnails[row] = State.DECODED, content.thumbnail
            sizes[row], losses[row] = content.size, content.loss
        else:
            states[row] = (
                State.DAMAGED if path.suffix.lower() in suffixes and not content.has_frames else State.OTHER_FORMAT
            )
    return ImageFiles(paths, states, nodes, thumbnails, sizes, losses)


def _paths(data: Dataset, column: str) -> list[Path]:
    cells = data.table.gather([column], pl.col(column).cast(pl.String))
    paths: list[Path] = []
    for name, start, end in zip(data.origins.names, data.origins.bounds, data.origins.bounds[1:], strict=False):
        folders = [Path(name).parent, Path()] if Path(name) in data.inputs else [Path()]
        own = cells[int(start) : int(end)].to_list()
        found = {cell: _locate(cell, folders) for cell in set(own) - {None}}
        paths += (found.get(cell, NOWHERE) for cell in own)
    return paths


def _locate(cell: str, folders: Sequence[Path]) -> Path:
    """Only a regular file will do: a pipe or a device might never end."""
    for spelling in dict.fromkeys([cell, cell.replace("\\", "/")]):
        for folder in folders:
            if os.path.isfile(path := folder / spelling):  # noqa: PTH113 (Path.is_file raises on an overlong name)
                return path
    return NOWHERE


def _read_all(paths: list[Path]) -> dict[Path, _Content | None]:
    read = partial(_read, {})

    def read_some(start: int) -> list[_Content | None]:
        return [read(path) for path in paths[start : start + FILES_A_TASK]]

    contents: list[_Content | None] = []
    for some in in_threads(read_some, range(0, len(paths), FILES_A_TASK), pl.thread_pool_size()):
        contents += some
        announce(f"Reading images ({len(contents):,} of {len(paths):,})")
    return dict(zip(paths, contents, strict=True))


def _read(by_digest: dict[bytes, _Content], path: Path) -> _Content | None:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
            if not file.tell():
                return None
            return by_digest.get(digest) or by_digest.setdefault(digest, _decoded(file))
    except OSError:
        return None


def _decoded(file: BinaryIO) -> _Content:
    try:
        picture = decode(file)
    except Undecodable as reason:
        return _Content(None, has_frames=isinstance(reason, SeveralFrames))
    return _Content(thumbnail(picture), picture.size, picture.loss)
