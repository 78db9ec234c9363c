"""Image files as pixels."""

from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from leakcheck.errors import missing_extra

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 128
DRAFT_SIDE = 512  # JPEG decodes faster at a fraction of its size, but too small a fraction changes fine print
# Those of JPEG at quality 80, 75, 40 and 20. A lossless file may have been a JPEG once.
PAST_LOSS, LEAST_LOSS, UNSTATED_LOSS, MOST_LOSS = 6.0, 8.0, 20.0, 40.0
WIDE_MODES = ("I", "I;16", "I;16B", "I;16L", "I;16N", "F")


@dataclass(frozen=True)
class Picture:
    pixels: "Image"  # 8-bit grey or colour
    size: tuple[int, int]  # in the file
    loss: float  # how coarsely it was compressed, as the step in which JPEG stores a block's brightness


class Undecodable(Exception):
    """The file is damaged, or is no still image in a format that Pillow reads."""


class SeveralFrames(Undecodable):
    """The first frame of an animation or a volume does not stand for the rest."""


def decodable_suffixes() -> dict[str, str]:
    """The format for each suffix. EPS is left out, since reading it runs the file as a program."""
    try:
        from PIL import Image
    except ImportError:
        raise missing_extra("comparing images", "images") from None
    return {
        suffix: name for suffix, name in Image.registered_extensions().items() if name in Image.OPEN and name != "EPS"
    }


def decode(file: Path | BinaryIO) -> Picture:
    """The picture, squeezed to at most LONGEST_SIDE pixels each way."""
    from PIL import Image

    try:
        with Image.open(file, formats=_formats()) as image:
            if image.format != "MPO" and getattr(image, "is_animated", False):
                raise SeveralFrames
            size = image.size
            drafted = image.draft(None, (DRAFT_SIDE, DRAFT_SIDE))
            fitted = (min(size[0], LONGEST_SIDE), min(size[1], LONGEST_SIDE))
            pixels = _flattened(image).resize(fitted, Image.Resampling.BILINEAR, drafted[1] if drafted else None)
            return Picture(pixels, size, _loss(image))
    except (Undecodable, MemoryError):
        raise
    except Exception as error:  # decoders raise errors of every kind on damaged files
        raise Undecodable from error


def preview(path: Path) -> bytes | None:
    """A small JPEG for the report."""
    try:
        picture = decode(path)
    except Undecodable:
        return None
    width, height = picture.size
    scale, saved = LONGEST_SIDE / max(width, height), BytesIO()
    image = picture.pixels.resize((max(round(width * scale), 1), max(round(height * scale), 1)))
    image.info.clear()  # a comment in the file would be copied into the report
    image.save(saved, "JPEG", quality=80)
    return saved.getvalue()


@cache
def _formats() -> list[str]:
    """Those that are quick to rule out come first."""
    return list(dict.fromkeys(["JPEG", "PNG", *decodable_suffixes().values()]))


def _loss(image: "Image") -> float:
    if tables := getattr(image, "quantization", None):
        return float(np.clip(next(iter(tables.values()))[0], LEAST_LOSS, MOST_LOSS))
    return {"WEBP": UNSTATED_LOSS, "AVIF": UNSTATED_LOSS, "GIF": MOST_LOSS}.get(image.format or "", PAST_LOSS)


def _flattened(image: "Image") -> "Image":
    from PIL import Image

    if image.mode in WIDE_MODES:  # converting would clip these to white
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        values -= min(values.min(), 0)
        return Image.fromarray((values * (255 / (values.max() or 1))).round().astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("L", "RGB") else image.convert("RGB")
