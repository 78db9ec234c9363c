"""Orders the rows along space-filling curves, on which near rows stand near each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from leakcheck.arrays import Ints, blocks, lowest, mask_of, stable_order
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.near_rows.gauges import CELLS_AT_ONCE, GAUGED_ROWS, Gauge, distinct_rows, gauges, names_of
from leakcheck.evidence.sharing import shared
from leakcheck.execution.threads import in_threads
from leakcheck.randomness import scramble, spread_sample

Codes = NDArray[np.uint8]
SKETCHED, ON_A_CURVE = 16, 8  # columns, of a byte each
CLOSE_CODES = 10
CURVES, SMALL_TABLE, HUGE_TABLE = 4, 5_000, 4_000_000
PAIRS_AT_ONCE = 2**15
BIT_TRANSPOSITION = ((7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0x00000000F0F0F0F0))


@dataclass(frozen=True, eq=False)
class Stretch:
    """The rows that some probes need, fetched together, and those probes in small batches."""

    rows: Ints
    frame: pl.DataFrame
    batches: Iterator[tuple[Ints, Ints]]  # the probes, and for each a line of its neighbours; as places in `rows`


@shared
def sketch(data: Dataset) -> Codes:
    """Every row as a few bytes."""
    chosen = gauges(data)[:SKETCHED]
    return data.table.array(names_of(chosen), partial(_codes, chosen))


@shared
def main_curve(data: Dataset) -> Ints:
    return along_curve(data, 0)


def along_curve(data: Dataset, curve: int) -> Ints:
    """The distinct rows in Z-order on a shifted grid: by the highest bit of each column, then the next, and so on."""
    rows, codes = distinct_rows(data), sketch(data)
    columns = _columns_of(curve, min(len(gauges(data)), SKETCHED))
    keys = np.empty(len(rows), np.uint64)
    for block in blocks(len(rows)):
        keys[block] = _interleaved(codes.take(rows[block], axis=0), columns, curve)
    return rows[stable_order(keys)]


def close_partners(data: Dataset) -> Ints:
    """For each row, the nearest row beside it on any curve that is close in all columns but one, or else NONE."""
    partners, best = np.full(len(data), NONE, np.int32), np.full(len(data), np.iinfo(np.int16).max, np.int16)
    curves = range(CURVES * (2 if len(main_curve(data)) <= SMALL_TABLE else 1))
    for pairs in in_threads(partial(_close_pairs, data), curves, 1 if len(data) > HUGE_TABLE else 2):
        for left, right, distance in pairs:
            for rows, others in ((left, right), (right, left)):
                is_better = distance < best[rows]
                partners[rows[is_better]], best[rows[is_better]] = others[is_better], distance[is_better]
    return partners


def rarest(data: Dataset, rows: Ints, most: int) -> Ints:
    if len(rows) <= most:
        return rows
    codes = sketch(data)
    typical = codes[spread_sample(len(codes), GAUGED_ROWS)] >> 3
    likelihood = np.zeros(len(rows), np.float32)
    commonness = [np.log(np.bincount(known, minlength=32) + 1, dtype=np.float32) for known in typical.T]
    for block in blocks(len(rows)):
        for of_code, asked in zip(commonness, codes.take(rows[block], axis=0).T >> 3, strict=True):
            likelihood[block] += of_code.take(asked)
    return rows[lowest(likelihood, most)]


def stretches(
    data: Dataset, order: Ints, probes: Ints, window: int, names: Sequence[str], partners: Ints | None = None
) -> Iterator[Stretch]:
    """Bring each probe together with the `window` rows around it in `order`, itself among them, and its partner."""
    positions = np.flatnonzero(mask_of(probes, len(data))[order])
    window = min(window, len(order))
    lines = np.lib.stride_tricks.sliding_window_view(order, window)
    # Each stretch costs a pass over the table, so it holds as many rows as memory allows, however far apart they are.
    needed = np.minimum(np.diff(positions, prepend=0), window).cumsum()
    span = max(CELLS_AT_ONCE // len(names), window)

    def neighbours(chosen: Ints) -> Ints:
        around = lines[np.clip(chosen - window // 2, 0, len(lines) - 1)]
        return around if partners is None else np.column_stack([around, partners[order[chosen]]])

    def fetched(batches: Sequence[Ints]) -> Stretch:
        is_needed = np.zeros(len(data), bool)
        for batch in batches:
            is_needed[neighbours(batch)] = True
        rows, local = np.flatnonzero(is_needed), np.zeros(len(data), np.int32)
        local[rows] = np.arange(len(rows))
        pairs = ((local[order[batch]], local[neighbours(batch)].astype(np.intp)) for batch in batches)
        return Stretch(rows, data.table.fetch(rows, names), pairs)

    for part in np.split(positions, np.flatnonzero(np.diff(needed // span)) + 1):
        yield fetched(np.array_split(part, min(len(part) * window // PAIRS_AT_ONCE + 1, len(part))))


def _codes(chosen: Sequence[Gauge], chunk: pl.DataFrame) -> Codes:
    codes = np.zeros((SKETCHED, chunk.height), np.uint8)
    for place, gauge in enumerate(chosen):
        codes[place] = gauge.codes(chunk)
    return np.ascontiguousarray(codes.T)


def _interleaved(codes: Codes, columns: Sequence[int], curve: int) -> Ints:
    cells = np.zeros((len(codes), ON_A_CURVE), np.uint8)
    shifts = scramble(np.arange(ON_A_CURVE), curve).astype(np.uint8)
    for place, column in enumerate(columns):
        np.add(codes[:, column], shifts[place], out=cells[:, -1 - place])
    keys = cells.view("<u8").ravel()
    for distance, mask in BIT_TRANSPOSITION:
        swapped = (keys ^ (keys >> np.uint64(distance))) & np.uint64(mask)
        keys ^= swapped ^ (swapped << np.uint64(distance))
    return keys


def _columns_of(curve: int, width: int) -> list[int]:
    """Later curves each leave out some columns, so that no changed cell parts two copies on all of them."""
    leaves_out = curve > 0 and width > 4
    return [column for column in range(width) if not leaves_out or column % 3 != curve % 3][:ON_A_CURVE]


def _close_pairs(data: Dataset, curve: int) -> list[tuple[Ints, Ints, Ints]]:
    order = along_curve(data, curve) if curve else main_curve(data)
    pairs = []
    for step, block in product(range(1, 4 if len(order) <= SMALL_TABLE else 2), blocks(len(order))):
        rows = order[block.start : block.stop + step]
        codes = sketch(data).take(rows, axis=0)
        apart = codes[step:] - codes[:-step]
        apart += CLOSE_CODES
        far = np.bitwise_count((apart > 2 * CLOSE_CODES).view(np.uint64))
        close = np.flatnonzero(far[:, 0] + far[:, 1] <= 1)
        steps = np.abs(np.minimum(apart.take(close, axis=0), 2 * CLOSE_CODES + 1).view(np.int8) - CLOSE_CODES)
        pairs.append((rows[close], rows[close + step], np.einsum("ij->i", steps.view(np.uint8)).astype(np.int16)))
    return pairs
