"""Decides on their pixels whether two pictures are one: they may differ only as compressing and resizing make them.

Those two change fine detail, and change it least where the picture is flat. Another scan, however alike, differs in
some patch, or in its grain.
"""

import numpy as np

from leakcheck.arrays import Floats
from leakcheck.evidence.images.decoding import LONGEST_SIDE, UNSTATED_LOSS, Picture
from leakcheck.evidence.images.thumbnails import turned

COARSEST_GRID = 8
CELL_SIDES = (8, 4, 2)  # in pixels of the smaller picture
# A cell may differ by these grey levels, plus these shares of the loss and of the contrast around it.
ROUNDING, BLOCK_LOSS, RINGING_LOSS, SOFTENING, RESAMPLING = 2.0, 0.06, 2.2, 0.04, 0.3
RINGING_DECAY = 1.7  # with the cell's side
# The cells as a whole may differ by this share of what one may, and by this share of the picture's own variation.
TYPICAL_SHARE, MOST_RESIDUAL = 0.2, 0.3
TILE, FAINTEST_GRAIN, LEAST_GRAIN_AGREEMENT = 6, 0.05, 0.3  # the faintest is a share of the loss
FEWEST_TILES, STRANGE_SHARE = 16, 0.35
MOST_TINT = 12.0


def is_copy(one: Picture, other: Picture, turn: int) -> bool:
    """Whether `other`, given this turn, is `one`."""
    side = min(*one.size, *other.size)
    is_resized = sorted(one.size) != sorted(other.size)
    loss = max(one.loss, other.loss)
    for cell in CELL_SIDES:
        grid = min(max(side // cell, COARSEST_GRID), side, LONGEST_SIDE * CELL_SIDES[-1] // cell)
        first, second = _grey(one, grid), turned(_grey(other, grid), turn)
        if not _agree_everywhere(first, second, side / grid, loss, is_resized):
            return False
    if not _agree_in_grain(first, second, FAINTEST_GRAIN * loss):
        return False
    is_saved_alike = not is_resized and one.loss == other.loss  # so neither has lost the finest grain alone
    if is_saved_alike and grid < (finest := min(side, LONGEST_SIDE)):
        first, second = _grey(one, finest), turned(_grey(other, finest), turn)
        if not _agree_in_grain(first, second, FAINTEST_GRAIN * loss * finest / grid):
            return False
    return _agree_in_colour(one, other, turn)


def _grey(picture: Picture, grid: int) -> Floats:
    from PIL.Image import Resampling

    return np.asarray(picture.pixels.convert("F").resize((grid, grid), Resampling.BILINEAR))


def _agree_everywhere(first: Floats, second: Floats, cell: float, loss: float, is_resized: bool) -> bool:
    from scipy.ndimage import maximum_filter, minimum_filter

    both, residual = (first + second) / 2, first - second
    contrast = maximum_filter(both, 3) - minimum_filter(both, 3)
    if is_resized:
        loss = max(loss, UNSTATED_LOSS)
    allowed = ROUNDING + loss * (BLOCK_LOSS + RINGING_LOSS / cell**RINGING_DECAY)
    blur = SOFTENING + is_resized * RESAMPLING / max(cell, CELL_SIDES[-1])
    typical = min(TYPICAL_SHARE * allowed + ROUNDING, MOST_RESIDUAL * both.std())
    return bool(np.all(np.abs(residual) <= allowed + blur * contrast) and residual.std() < typical)


def _agree_in_grain(first: Floats, second: Floats, faintest: float) -> bool:
    """Where both have fine detail, a copy has the same. Two exposures of one scene have each their own noise."""
    one, other = _grain(first), _grain(second)
    own, others, common = (np.einsum("aibj,aibj->ab", *pair) for pair in ((one, one), (other, other), (one, other)))
    is_grainy = np.minimum(own, others) > (TILE * faintest) ** 2
    is_strange = is_grainy & (common < LEAST_GRAIN_AGREEMENT * np.sqrt(own * others))
    return bool(is_strange.sum() < STRANGE_SHARE * max(is_grainy.sum(), is_grainy.size / 4, FEWEST_TILES))


def _grain(grey: Floats) -> Floats:
    """Second differences along both axes cancel shapes and keep noise, here at its own strength. In tiles."""
    detail = np.diff(np.diff(grey, 2, axis=0), 2, axis=1) / 6
    rows = max(len(grey) - 2, 0) // TILE
    return detail[: rows * TILE, : rows * TILE].reshape(rows, TILE, rows, TILE)


def _agree_in_colour(one: Picture, other: Picture, turn: int) -> bool:
    """A grey picture may be a copy of any colours."""
    first, second = _tint(one), turned(_tint(other), turn)
    is_grey = min(np.abs(first).max(), np.abs(second).max()) <= ROUNDING
    return bool(is_grey or np.abs(first - second).max() <= MOST_TINT)


def _tint(picture: Picture) -> Floats:
    """The two colour channels, first, on a grid so coarse that compression leaves them alone."""
    from PIL.Image import Resampling

    grid = COARSEST_GRID // 2
    coarse = picture.pixels.resize((grid, grid), Resampling.BILINEAR).convert("YCbCr")
    return np.asarray(coarse, np.float32).transpose(2, 0, 1)[1:] - 128
