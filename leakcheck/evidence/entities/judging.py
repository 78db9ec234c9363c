"""Whether one candidate behaves like an entity."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from leakcheck.arrays import Floats, Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import Key
from leakcheck.data.schema import Kind
from leakcheck.errors import NotChecked
from leakcheck.evidence.entities.agreement import Agreement, agreement, without_effect_of
from leakcheck.evidence.entities.members import Rows, members, values_of
from leakcheck.evidence.entities.shape import MANY, Bar, Shape
from leakcheck.evidence.features import features_of_kind, is_prose
from leakcheck.evidence.links.equal_rows import copies
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.randomness import spread_sample

MOST_WITNESSES = 32
ALPHA = 0.001  # for all the witnesses of one candidate
PLACEHOLDER_SHARE, PLACEHOLDER_AMONG = 0.2, 50  # one value that is this common among so many means "unknown"
WAVE_RATIO, MOST_WAVES = 0.3, 50


@dataclass(frozen=True, eq=False)
class Entity:
    key: Key
    agreeing: Mapping[str, float]  # the intraclass correlation of each column that agrees, highest first
    fixed: Sequence[str]  # the columns that never vary within one
    is_many: bool
    wave: str | None  # the column that every entity runs through, such as the visit or the year
    rows: Rows  # those that it was judged on


def as_entity(data: Dataset, key: Key, known: Sequence[Key]) -> Entity | None:
    """What the `known` entities explain does not count."""
    names = [name for name in _witnesses(data) if name not in key.columns]
    if not names:
        return None
    rows = members(data, key)
    codes = rows.codes(key)
    chosen = _independent_rows(data, rows, codes, known)
    entities = codes[chosen]
    shape = Shape.of(key, entities, values_of(key, rows.frame))
    if shape.bar(is_panel=True) is None or (known and shape.could_be_time_step):
        return None
    columns = {name: rows.ranks(name)[chosen] for name in dict.fromkeys([*names, *data.columns.time[:1]])}
    plain = {name: agreement(entities, values) for name, values in columns.items()}
    wave = _wave(plain)
    if (bar := shape.bar(is_panel=wave is not None)) is None:
        return None
    fixed = [name for name in names if plain[name].is_constant]
    restating = [name for name in fixed if _restates(data, shape, name, columns[name])]
    if data.columns.target in restating:
        return None
    telling = {name: columns[name] for name in names if name not in restating and name != wave}
    if wave:
        waves = np.nan_to_num(np.ceil(columns[wave] * MOST_WAVES)).astype(np.intp)
        if len(waves) >= 4 * len(np.unique(waves)):
            telling = {name: without_effect_of(waves, values) for name, values in telling.items()}
    is_quantity = shape.could_be_quantity
    agreements = {
        name: agreement(entities, values, is_quantity) if wave or is_quantity else plain[name]
        for name, values in telling.items()
    }
    agreeing = _reaching(bar, agreements)
    return Entity(key, agreeing, fixed, shape.effective_count >= MANY, wave, rows) if agreeing else None


@shared
def _witnesses(data: Dataset) -> Sequence[str]:
    """The columns in which agreement is sought: the target, and some features."""
    names: list[str] = []
    with suppress(NotChecked):
        names = features_of_kind(data, Kind.NUMBER, Kind.TEXT, Kind.DATE)
    names = [names[position] for position in spread_sample(len(names), MOST_WITNESSES)]
    target = [name for name in data.columns.named_by("target") if data.kinds[name] is not Kind.VECTOR]
    return [*target, *(name for name in names if not is_prose(data, name))]


def _independent_rows(data: Dataset, rows: Rows, codes: Ints, known: Sequence[Key]) -> Ints:
    """The rows with a real value. Of those that agree anyway, as copies or as one known entity, only the first."""
    sizes = np.bincount(codes - NONE)
    is_placeholder = (sizes > PLACEHOLDER_SHARE * sizes[1:].sum()) & (len(sizes) > PLACEHOLDER_AMONG)
    chosen = np.flatnonzero((codes != NONE) & ~is_placeholder[codes - NONE])
    alike = [rows.codes(key) for key in known]
    with suppress(NotChecked):
        alike.append(copies(data).nodes[rows.positions])
    for nodes in alike:
        if (is_linked := nodes[chosen] != NONE).any():
            pairs = pl.Series(nodes[chosen].astype(np.int64) * len(sizes) + codes[chosen])
            chosen = chosen[pairs.is_first_distinct().to_numpy() | ~is_linked]
    return chosen


def _wave(agreements: Mapping[str, Agreement]) -> str | None:
    """The column in which entities differ far less than chance would have them."""
    name, least = min(agreements.items(), key=lambda item: item[1].ratio)
    return name if least.ratio < WAVE_RATIO and least.p_value > 1 - ALPHA else None


def _restates(data: Dataset, shape: Shape, name: str, ranks: Floats) -> bool:
    """Whether a column that is constant within each value is only another spelling, or a broader category."""
    is_text, is_one_to_one = data.kinds[name] is Kind.TEXT, pl.Series(ranks).n_unique() >= len(shape.sizes)
    if name == data.columns.target:
        return is_one_to_one and not shape.is_named
    return (is_text or is_one_to_one) and not shape.is_named


def _reaching(bar: Bar, agreements: Mapping[str, Agreement]) -> dict[str, float]:
    """The columns that agree enough, if there are enough of them."""
    agreeing = {
        name: each.correlation
        for name, each in sorted(agreements.items(), key=lambda item: -item[1].correlation)
        if each.correlation >= bar.correlation and each.p_value < ALPHA / len(agreements)
    }
    return agreeing if len(agreeing) >= max(bar.columns, bar.share * len(agreements)) else {}
