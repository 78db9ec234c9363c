"""Folders of images, such as train/<class>/*.jpg, as tables of paths."""

from pathlib import Path

import polars as pl

from leakcheck.data.formats.frames import FrameSource
from leakcheck.data.splits.names import split_of_path

PATH, LABEL = "path", "label"
IMAGE_SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".png",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".webp",
    ".ppm",
    ".pgm",
    ".heic",
    ".avif",
    ".dcm",
}


class ImageFolder(FrameSource):
    """The images of one split. The folder that holds an image is its class, unless that is the split's own."""

    def __init__(self, folder: Path, images: list[Path]) -> None:
        labels = [None if each.parent == folder else each.parent.name for each in images]
        columns = {PATH: [each.as_posix() for each in images]} | ({LABEL: labels} if any(labels) else {})
        super().__init__(str(folder), pl.DataFrame(columns))


def image_folders(folder: Path, split: str | None) -> list[tuple[str | None, ImageFolder]]:
    """A source for each split folder in `folder`, or one for `folder` itself."""
    children = sorted(each for each in folder.iterdir() if each.is_dir())
    named = [] if split else [(name, each) for each in children if (name := split_of_path(each / "_", folder))]
    found = []
    for name, root in named or [(split or split_of_path(folder / "_"), folder)]:
        images = sorted(each for each in root.rglob("[!.]*") if each.suffix.lower() in IMAGE_SUFFIXES)
        if images:
            found.append((name, ImageFolder(root, images)))
    return found
