"""Copies whose numbers moved a little: rounded, cast to float32 or jittered.

Such a copy is close in every column, and several times closer than the row's next neighbours. Chance gives such pairs
too, but then gives more that are a little less close or less isolated. So each class of pairs is weighed against the
shell around it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from leakcheck.arrays import Ints, Mask, mask_of, positions_of
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.near_rows.curves import close_partners, rarest, sketch
from leakcheck.evidence.near_rows.gauges import distinct_rows, gauges
from leakcheck.evidence.near_rows.isolation import PARTNERS, Isolation, isolate
from leakcheck.evidence.near_rows.pairs import ALLOWANCE, CERTAIN, DOUBTFUL, Pairs, chance_of

HOW = "rounded or jittered"
RATIOS, DRIFTS, MOVED = (1000, 100, 25, 10, 5, 3), (0.001, 0.01, 0.03, 0.06, 0.12), (8, 4, 3, 2, 1)
SHELL, EXCESS = 2.5, 3
SEVERAL = 3  # real rows often differ slightly in fewer cells than this, but then in equal precision
CHANCE_DIGITS = 0.002  # the share of close pairs whose digits look telling by chance
FEWEST_ROWS, JUDGED, WINDOW, JUDGED_PAIRS = 4, 1_000, 128, 400_000
LARGE_CROWD, WIDEST_WINDOW = 16, 768


@dataclass(frozen=True)
class _Class:
    moved: int  # at least
    ratio: float  # at least
    drift: float  # at most
    changed: int = 0

    def members(self, found: Isolation) -> Mask:
        is_alike = (found.changed == self.changed) & (found.moved >= self.moved)
        if self.moved < SEVERAL:
            is_alike &= found.is_unequal | (found.moved >= SEVERAL)
        return np.asarray(is_alike & (found.ratio >= self.ratio) & (found.drift <= self.drift))

    def widened(self) -> "_Class":
        return _Class(self.moved, max(self.ratio / SHELL, self.ratio**0.5), self.drift * SHELL, self.changed)


def nudged_copies(data: Dataset) -> Iterator[Pairs]:
    distinct = len(distinct_rows(data))
    if distinct < FEWEST_ROWS or len(gauges(data)) < 2 or not any(gauge.deviation for gauge in gauges(data)):
        return
    partners = close_partners(data)
    suspects = positions_of(partners != NONE)
    if not len(suspects):
        return
    found, is_copy, is_certain = _first_look(data, suspects, partners)
    if len(others := suspects[~mask_of(found.rows, len(data))[suspects]]):
        if is_certain:
            window = np.clip(3 * np.median(found.crowd[is_copy]), WINDOW, WIDEST_WINDOW)
            rest = isolate(data, others, partners, int(window))
            found, is_copy = Isolation.joined([found, rest]), np.append(is_copy, _copies(rest, distinct, True)[0])
        else:
            data.assume(f"Of {len(suspects):,} rows with a close neighbour, only the rarest were tested for jitter.")
    if is_certain:
        is_copy |= _like(found, is_copy)
    if is_copy.any():
        yield Pairs(HOW, np.repeat(found.rows[is_copy], PARTNERS), found.partners[is_copy].ravel(), is_certain)


def _first_look(data: Dataset, suspects: Ints, partners: Ints) -> tuple[Isolation, Mask, bool]:
    """Judge the rarest suspects, where copies stand out best, and failing that the rarest of the very closest."""
    distinct, judged = len(distinct_rows(data)), rarest(data, suspects, JUDGED)
    found = isolate(data, judged, partners, max(JUDGED_PAIRS // len(judged), WINDOW))
    is_copy, is_certain = _copies(found, distinct)
    if not is_certain and len(judged) < len(suspects):
        first, second = (words[suspects] == words[partners[suspects]] for words in sketch(data).view(np.uint64).T)
        if len(closest := suspects[first & second]):
            tight = isolate(data, rarest(data, closest, JUDGED // 4), partners, WINDOW)
            # These were chosen for being close, so only the tightest classes still have their whole shell.
            is_tight_copy, is_proven = _copies(tight, distinct, most_drift=DRIFTS[0])
            if is_proven:
                return tight, is_tight_copy, True
    return found, is_copy, is_certain


def _classes() -> Iterator[_Class]:
    """The tightest first. The fewer cells have moved, the more readily chance isolates a pair."""
    for ratio, moved, drift in product(RATIOS, MOVED, DRIFTS):
        if moved > 1 or ratio >= 10:
            yield _Class(moved, ratio, drift)
        if moved >= SEVERAL and ratio >= 5:
            yield _Class(moved, ratio, drift, changed=1)


def _copies(
    found: Isolation, distinct: int, is_certain: bool = False, most_drift: float = DRIFTS[-1]
) -> tuple[Mask, bool]:
    """Each class is judged without the copies of tighter ones, or it would pass on their evidence."""
    weights = (2 * (found.crowd + 1)) ** -0.5  # a pair counts once, and a crowd for less than its rows
    is_copy, is_doubtful = np.zeros((2, len(weights)), bool)
    for members, shell, allowance in _tests(found, distinct):
        if not (members := members & ~is_copy & (found.drift <= most_drift)).any():
            continue
        expected = weights[shell & ~members & ~is_copy].sum() / 2
        chance = chance_of(weights[members].sum(), expected, EXCESS, allowance)
        if chance < (DOUBTFUL if is_certain else CERTAIN):
            is_copy, is_certain = is_copy | members, True
        elif chance < DOUBTFUL and not expected:
            is_doubtful |= members
    return (is_copy, True) if is_certain else (is_doubtful, False)


def _tests(found: Isolation, distinct: int) -> Iterator[tuple[Mask, Mask, float]]:
    """Members, their shell, and how many members chance may give though the shell is empty."""
    for each in _classes():
        if (members := each.members(found)).any():
            yield members, each.widened().members(found), min(distinct * each.ratio ** (1.0 - each.moved), ALLOWANCE)
    # Where rows lie too densely for a copy to stand out, its digits can still give it away.
    is_close = (found.changed == 0) & (found.drift <= DRIFTS[-2])
    allowance = ALLOWANCE + CHANCE_DIGITS * len(is_close)
    yield is_close & found.is_rounded, np.zeros_like(is_close), allowance
    yield is_close & found.is_refined, ~is_close & found.is_refined, allowance


def _like(found: Isolation, is_copy: Mask) -> Mask:
    """Pairs that differ as the proven copies do, in places too crowded to prove it."""
    ratio = 0 if np.median(found.crowd[is_copy]) >= LARGE_CROWD else 1.5
    moved, drift = np.quantile(found.moved[is_copy], 0.1), np.quantile(found.drift[is_copy], 0.9)
    return _Class(int(moved), ratio, 1.5 * float(drift)).members(found)
