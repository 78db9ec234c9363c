"""Folders of images, such as train/<class>/*.jpg, as tables of paths."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from leakcheck.data.formats.frames import FrameSource
from leakcheck.data.splits.names import is_test, split_of_path, split_order
from leakcheck.errors import InputError
from leakcheck.wording import counted

PATH, LABEL = "path", "label"
IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".jp2", ".jxl", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".heic"),
    *(".heif", ".ppm", ".pgm", ".pbm", ".pnm", ".tga", ".svg", ".exr", ".dng", ".dcm", ".dicom", ".nii", ".nii.gz"),
)
NOT_CLASSES = {"images", "imgs"}
IMAGES_IN_NAME = re.compile(r"[ _-]?(images|imgs)[ _-]?", re.IGNORECASE)
HIDDEN = (".", "__MACOSX")


@dataclass(frozen=True)
class _Shelf:
    """The images that lie directly in one folder."""

    paths: list[str]
    folders: tuple[str, ...]  # from the folder that the user gave


class ImageFolder(FrameSource):
    """The images of one split. An image's class is the outermost folder that it is in, apart from the split's."""

    def __init__(self, name: str, paths: list[str], labels: list[str | None] | None) -> None:
        columns = {PATH: paths, LABEL: labels} if labels and any(labels) else {PATH: paths}
        super().__init__(name, pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)))


def image_folders(folder: Path, split: str | None) -> list[tuple[str | None, ImageFolder]]:
    """A source for each split that has a folder within `folder`, or else one for `folder` itself."""
    shelves = list(_shelves(folder, (), frozenset()))
    by_split = {} if split else _by_split(folder, shelves)
    strays = [path for shelf in by_split.pop(None, []) for path in shelf.paths]
    if len(by_split) < 2:  # one alone may be a class, as trains are among vehicles
        own_name = split or split_of_path(Path(IMAGES_IN_NAME.sub("", folder.name), "_"))
        by_split, strays = {own_name: shelves} if shelves else {}, []
    labels = {name: [_class_of(shelf) for shelf in own for _ in shelf.paths] for name, own in by_split.items()}
    is_labelled = all(any(own) for name, own in labels.items() if not is_test(name))
    found = []
    for name in sorted(by_split, key=lambda name: split_order(name or "")):
        paths = [path for shelf in by_split[name] for path in shelf.paths]
        home = (
            os.path.commonpath([Path(shelf.paths[0]).parent for shelf in by_split[name]])
            if len(by_split) > 1
            else folder
        )
        found.append((name, ImageFolder(str(home), paths, labels[name] if is_labelled else None)))
    if strays:
        found[0][1].assumptions = [
            f"Not read, because no split is in the path: {counted(len(strays), 'image')} in {folder}."
        ]
    return found


def _shelves(folder: Path, folders: tuple[str, ...], above: frozenset[Path]) -> Iterator[_Shelf]:
    """Links are followed, except to a folder above, which would never end."""
    if (real := folder.resolve()) in above:
        return
    with os.scandir(folder) as scan:
        is_folder = {entry.name: entry.is_dir() for entry in scan if not entry.name.startswith(HIDDEN)}
    names = sorted(is_folder)
    if images := [name for name in names if not is_folder[name] and name.lower().endswith(IMAGE_SUFFIXES)]:
        yield _Shelf([_as_text(f"{folder.as_posix()}/{name}") for name in images], folders)
    for name in filter(is_folder.get, names):
        yield from _shelves(folder / name, (*folders, name), above | {real})


def _as_text(path: str) -> str:
    try:
        path.encode()
    except UnicodeEncodeError:
        raise InputError(f"the name {os.fsencode(path)!r} is not UTF-8. Rename the file.") from None
    return path


def _by_split(folder: Path, shelves: list[_Shelf]) -> dict[str | None, list[_Shelf]]:
    """The shelves of each split, without the folder that names it."""
    by_split: dict[str | None, list[_Shelf]] = {}
    for shelf in shelves:
        names = [split_of_path(folder / each / "_", folder) for each in shelf.folders]
        split = next(filter(None, names), None)
        at = names.index(split) if split else len(names)
        below, above = shelf.folders[at + 1 :], shelf.folders[:at]
        by_split.setdefault(split, []).append(_Shelf(shelf.paths, (*below, *above[::-1])))
    return by_split


def _class_of(shelf: _Shelf) -> str | None:
    return next((name for name in shelf.folders if name.casefold() not in NOT_CLASSES), None)
