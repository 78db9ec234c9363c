"""Tells copies from coincidences among the rows that repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints, Mask, tally
from leakcheck.data.dataset import Dataset
from leakcheck.evidence.features import is_prose
from leakcheck.evidence.identifiers import identifiers
from leakcheck.evidence.likelihood import Neighbourhood, cell_hashes
from leakcheck.evidence.links.keyed import entity_nodes, first_rows
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sample import sample, sample_size
from leakcheck.evidence.significance import poisson_tail
from leakcheck.execution.table import ROW
from leakcheck.randomness import spread_sample

EXCESS, SIGNIFICANCE = 5, 0.005
OVERALL_SIGNIFICANCE = 0.001  # of all repeats; those that straddle the split get a test of their own
STRICT_EXCESS, STRICT_SIGNIFICANCE = 10, 1e-4  # for a few rare repeats among many coincidences
HARDLY_ANY = 3  # repeats by chance, in a table of measurements
RARE = 0.003  # among coincidences, a row that recurs by chance more often than this proves nothing
FEWEST_RARE = 3  # and one or two such rows prove something only if they are all but impossible
GLANCE, BATCH, MOST_JUDGED = 16, 100, 2_000
BACKGROUND_CELLS = 250_000
PROFILE_RECURRENCE, FEW_PROFILES = 5, 30


@dataclass(frozen=True)
class Repeats:
    copied: Ints  # the nodes that chance does not explain
    expected: float  # how many of these chance would give


def judge_repeats(data: Dataset, columns: Sequence[str], nodes: Ints) -> Repeats:
    sizes = tally(nodes, len(data) + 1)[:-1]
    found = _beyond_chance(data, columns, nodes, sizes)
    if len(found.copied) == np.count_nonzero(sizes > 1):
        return found
    return Repeats(reduce(np.union1d, _sharing_an_id(data, nodes, sizes), found.copied), found.expected)


def _sharing_an_id(data: Dataset, nodes: Ints, sizes: Ints) -> Iterator[Ints]:
    """The nodes whose rows mostly share an ID too, provided that IDs recur mostly on equal rows."""
    for each in identifiers(data):
        if each.restarts or each.key == data.columns.series:
            continue
        firsts = entity_nodes(data, each.key)
        again = np.flatnonzero((firsts != NONE) & (firsts != np.arange(len(firsts), dtype=np.int32)))
        equal = nodes[again][(nodes[again] == nodes[firsts[again]]) & (nodes[again] != NONE)]
        if 2 * len(equal) >= len(again):
            found, counts = np.unique(equal, return_counts=True)
            yield found[2 * (counts + 1) >= sizes[found]]


def _beyond_chance(data: Dataset, columns: Sequence[str], nodes: Ints, sizes: Ints) -> Repeats:
    """Find the rarest stretch of repeated rows that outnumbers chance. If that is most of them, all are copies."""
    repeated = np.flatnonzero(sizes > 1)
    if not len(repeated) or _are_profiles(data, nodes, sizes):
        return Repeats(repeated[:0], 0.0)
    judge = _Judge(data, columns, sizes)
    typical = judge.shuffled(repeated)
    glance = judge.chances(typical[:GLANCE])
    if glance.max() * judge.distinct < SIGNIFICANCE:
        return Repeats(repeated, float(glance.max() * judge.distinct))
    if judge.around.has_key():
        return Repeats(repeated, 0.0)
    ordinary = judge.chances(judge.shuffled(first_rows(nodes))[:BATCH])
    chances = np.concatenate([glance, judge.chances(typical[GLANCE:BATCH])])
    weight = len(repeated) / len(chances)
    limit, expected = _limit(chances, weight, ordinary, judge.distinct, EXCESS, OVERALL_SIGNIFICANCE)
    is_mostly_excess = limit >= 0 and ordinary.mean() * judge.distinct <= max(len(repeated) / 2, HARDLY_ANY)
    if is_mostly_excess or 2 * np.count_nonzero(chances <= limit) >= len(chances):
        return Repeats(repeated, expected)
    if len(repeated) <= BATCH:
        straddles, share = _straddling(data, nodes, typical)
        limit, expected = _limit(chances[straddles], 1, ordinary, share * judge.distinct, EXCESS, SIGNIFICANCE)
        if 2 * np.count_nonzero(chances[straddles] <= limit) > straddles.sum():
            return Repeats(np.sort(typical[straddles]), expected)
    return _rarest_copies(judge, typical, ordinary)


def _straddling(data: Dataset, nodes: Ints, repeated: Ints) -> tuple[Mask, float]:
    """Which nodes have rows in several splits, as copies made after the split do, and how often coincidences would."""
    parts = data.assignment.part_of_row
    rows = np.flatnonzero(np.isin(nodes, repeated))
    straddles = np.isin(repeated, nodes[rows][parts[rows] != parts[nodes[rows]]])
    shares = data.assignment.part_sizes / len(data)
    return straddles, 1 - float(np.sum(shares**2))


def _rarest_copies(judge: "_Judge", typical: Ints, ordinary: Floats) -> Repeats:
    """Most repeats are coincidences, but the rarest may still be copies."""
    rarest, chances = judge.rarest_first(typical)[:MOST_JUDGED], np.empty(0)
    for start in range(0, len(rarest), BATCH):
        chances = np.concatenate([chances, judge.chances(rarest[start : start + BATCH])])
        limit, expected = _limit(
            chances[chances <= RARE], 1, ordinary, judge.distinct, STRICT_EXCESS, STRICT_SIGNIFICANCE
        )
        if chances[start:].min() > limit:
            break
    copied = rarest[: len(chances)][chances <= limit]
    if len(copied) < FEWEST_RARE and limit * judge.distinct > SIGNIFICANCE:
        return Repeats(copied[:0], 0.0)
    return Repeats(np.sort(copied), expected)


def _limit(
    chances: Floats, weight: float, ordinary: Floats, distinct: float, excess: float, significance: float
) -> tuple[float, float]:
    """The highest chance up to which repeats are in clear excess, and how many of those chance would give.

    Each of `chances` stands for `weight` repeated rows, and `ordinary` is a sample of all distinct rows.
    """
    for count, limit in reversed(list(enumerate(np.sort(chances), 1))):
        expected = float(distinct * (ordinary[ordinary <= limit].sum() + limit) / (len(ordinary) + 1))
        if count * weight >= excess * expected and poisson_tail(count, expected / weight) < significance:
            return float(limit), expected
    return -1.0, 0.0


def _are_profiles(data: Dataset, nodes: Ints, sizes: Ints) -> bool:
    """Whether the features only say which of a few shops or treatments a row is about, so that all rows recur."""
    distinct, rows = np.count_nonzero(sizes), int(sizes.sum())
    if rows < PROFILE_RECURRENCE * distinct or 10 * np.count_nonzero(sizes == 1) > rows:
        return False
    if data.columns.target is None:
        return bool(distinct <= FEW_PROFILES)
    labelled = pl.DataFrame({"node": nodes[sample(data)[ROW].to_numpy()], "label": sample(data)[data.columns.target]})
    labels = (
        labelled.drop_nulls().group_by("node").agg(pl.len(), kinds=pl.col("label").n_unique()).filter(pl.col("len") > 1)
    )
    return bool(2 * (labels["kinds"] > 1).sum() > labels.height or distinct <= FEW_PROFILES / 3)


class _Judge:
    def __init__(self, data: Dataset, columns: Sequence[str], sizes: Ints) -> None:
        self._data, self._columns, self._sizes = data, sorted(columns), sizes
        self.distinct = int(np.count_nonzero(sizes))
        rows = sample(data)[self._columns]
        background = rows[spread_sample(len(rows), max(BACKGROUND_CELLS // rows.width, 1_000))]
        if len(background) < len(data):
            data.assume(f"How many equal rows chance gives is estimated from {len(background):,} sampled rows.")
        self.around = Neighbourhood(background, len(data), [name for name in columns if is_prose(data, name)])

    def shuffled(self, nodes: Ints) -> Ints:
        """A sample of the nodes, ordered by content so that the order of the rows does not matter."""
        chosen = nodes[spread_sample(len(nodes), sample_size(self._data))]
        return chosen[np.argsort(self._fetch(chosen).hash_rows().to_numpy())]

    def rarest_first(self, nodes: Ints) -> Ints:
        return nodes[np.argsort(-self.around.surprise(cell_hashes(self._fetch(nodes))), kind="stable")]

    def chances(self, nodes: Ints) -> Floats:
        """For each node, the chance that a row like it recurs, given that it occurs."""
        rows = self._fetch(nodes)
        twins = np.array(
            [self.around.expected_twins(*each) for each in zip(cell_hashes(rows).T, self._sizes[nodes], strict=True)]
        )
        twins = np.where(_holds_one_number(rows), 50, np.clip(twins, 1e-300, 50))
        return np.asarray(np.where(twins < 1e-6, twins / 2, 1 - twins / np.expm1(twins)))

    def _fetch(self, nodes: Ints) -> pl.DataFrame:
        return self._data.table.fetch(nodes, self._columns).drop(ROW)


def _holds_one_number(rows: pl.DataFrame) -> Ints:
    """A row of zeros is a failed measurement, however rare."""
    numbers = rows.select(pl.col(pl.Float64))
    if numbers.width < max(rows.width, 2):
        return np.zeros(len(rows), np.int8)
    return (numbers.min_horizontal() == numbers.max_horizontal()).fill_null(False).cast(pl.Int8).to_numpy()
