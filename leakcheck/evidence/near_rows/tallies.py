"""Weighs the rows that differ from another in one cell only against how many chance would give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leakcheck.arrays import Floats, Mask
from leakcheck.evidence.near_rows.cells import WHOLE, Cells
from leakcheck.evidence.near_rows.pairs import ALLOWANCE, chance_of

RARITIES = np.array([24, 16, 8, 4, 2, 0])
EXCESS = 3.5
DESIGNED = 0.4  # if this share of the rows differs from another in one column only, that column was varied on purpose
COARSE_PAIRS = 1  # real twins, such as spouses, differ in one coarse column more often than any estimate says


class Edit(NamedTuple):
    column: int
    is_blanking: bool


@dataclass(frozen=True, eq=False)
class Tally:
    """Pairs of rows, for each of the RARITIES."""

    edit: Edit
    found: Floats
    expected: Floats


def tallies(cells: Cells, typical: Cells, most_columns: int, undercount: float) -> Iterator[Tally]:
    """`typical` is a sample of all rows. `cells` lack some pairs that differ in two cells, by a factor `undercount`."""
    has_partner = {column: cells.partners(column) > 0 for column in [WHOLE, *range(cells.width)]}
    counts = {column: int(each.sum()) for column, each in has_partner.items() if each.any()}
    for column in sorted(counts, key=counts.__getitem__, reverse=True)[:most_columns]:
        is_rare = cells.rarity(column) >= RARITIES[:, None]
        if not (found := is_rare & has_partner[column]).any():
            continue
        dependent = is_rare * (undercount * -np.expm1(-cells.expected_partners(column)))
        independent = _if_independent(typical, column)
        if not _is_designed(column, counts, cells.table_rows):
            expected = (dependent.sum(axis=1) + independent.sum(axis=1)) / 2 + COARSE_PAIRS * typical.is_coarse(column)
            yield Tally(Edit(column, False), found.sum(axis=1) / 2, expected)
        if column != WHOLE and (is_blank := cells.is_blank(column)).any():
            expected = dependent @ is_blank + independent @ typical.is_blank(column)
            yield Tally(Edit(column, True), (found & is_blank).sum(axis=1), expected)


def in_excess(counted: Sequence[Tally], limit: float) -> dict[Edit, float]:
    """For each edit whose count has a chance below `limit`, the lowest rarity at which it does."""
    return {
        edit: float(rarity)
        for level, rarity in enumerate(RARITIES)
        for is_blanking in (True, False)
        for edit in _proven([each for each in counted if each.edit.is_blanking == is_blanking], level, limit)
    }


def _if_independent(typical: Cells, column: int) -> Floats:
    """For each rarity, the partners that the rows which each sampled row stands for would have."""
    rarity = typical.rarity(column)
    is_rare: Mask = rarity >= RARITIES[:, None]
    return np.asarray(is_rare * np.exp(-rarity.clip(0)) * (typical.table_rows / len(typical)))


def _is_designed(column: int, counts: Mapping[int, int], rows: int) -> bool:
    """Not if several columns vary about as often: that is a table full of edited copies."""
    alike = sum(2 * count >= counts[column] for count in counts.values())
    return column != WHOLE and counts[column] > DESIGNED * rows and alike <= 2


def _proven(counted: Sequence[Tally], level: int, limit: float) -> Iterator[Edit]:
    """Edits may all be in one column, or be spread thinly: so columns are pooled too, the least expected first."""
    # Rarity assumes independent columns, so it is trusted only as far as commoner rows show no chance pairs either.
    allowance = min(2 * np.exp(-RARITIES[level] / 3) + sum(each.expected[-1] for each in counted), ALLOWANCE)
    ordered = sorted(counted, key=lambda each: each.expected[level])
    found, expected = np.array([[each.found[level] for each in ordered], [each.expected[level] for each in ordered]])
    pooled = [
        chance_of(a, b, EXCESS, allowance) < limit for a, b in zip(found.cumsum(), expected.cumsum(), strict=True)
    ]
    for place, each in enumerate(ordered):
        in_pool = any(pooled[place:]) and found[place] > 2 * expected[place]
        if in_pool or chance_of(found[place], expected[place], EXCESS, allowance) < limit / len(ordered):
            yield each.edit
