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
from leakcheck.evidence.entities.names import is_named_as_entity
from leakcheck.evidence.entities.shape import MANY, Bar, Shape
from leakcheck.evidence.features import features_of_kind, is_prose
from leakcheck.evidence.labels import class_columns
from leakcheck.evidence.links.equal_rows import copies
from leakcheck.evidence.links.link import NONE
from leakcheck.evidence.sharing import shared
from leakcheck.randomness import spread_sample

MOST_WITNESSES = 32
ALPHA = 0.001  # for all the witnesses of one candidate
PLACEHOLDER_SHARE, PLACEHOLDER_AMONG = 0.2, 50  # one value that is this common among so many means "unknown"
WAVE_RATIO, MOST_WAVES, ROWS_IN_WAVE = 0.3, 50, 4


@dataclass(frozen=True, eq=False)
class Entity:
    key: Key
    agreeing: Mapping[str, float]  # the intraclass correlation of each column that agrees, highest first
    fixed: Sequence[str]  # the columns that never vary within one
    is_many: bool
    wave: str | None  # the column that every entity runs through, such as the visit or the year
    rows: Rows  # those that it was judged on

    def is_evident_without(self, target: str | None) -> bool:
        """By its name, by its waves, or by fixing another column."""
        is_named = is_named_as_entity(self.key) or self.key.pattern is not None
        return is_named or self.wave not in (None, target) or any(name != target for name in self.fixed)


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
    if shape.bar(is_panel=True) is None or (known and not shape.could_be_second):
        return None

    columns = {name: rows.ranks(name)[chosen] for name in dict.fromkeys([*names, *data.columns.time[:1]])}
    plain = {name: agreement(entities, values) for name, values in columns.items()}
    wave, fixed = _wave(plain), [name for name in columns if plain[name].is_constant]
    synonyms = {name for name in fixed if pl.Series(columns[name]).n_unique() >= len(shape.sizes)}
    if (bar := shape.bar(is_panel=wave is not None)) is None or _has_role(data, key, synonyms):
        return None

    silent = {wave, *_restating(data, shape, fixed, synonyms)}
    telling = {name: columns[name] for name in names if name not in silent}
    if wave or shape.could_be_quantity:
        telling = _beyond_wave(columns[wave], telling) if wave else telling
        agreements = {name: agreement(entities, each, shape.could_be_quantity) for name, each in telling.items()}
    else:
        agreements = {name: plain[name] for name in telling}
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


def _beyond_wave(wave: Floats, columns: Mapping[str, Floats]) -> dict[str, Floats]:
    """Growth over the visits would otherwise drown the differences between entities."""
    levels = np.nan_to_num(np.ceil(wave * min(MOST_WAVES, len(wave) // ROWS_IN_WAVE))).astype(np.intp)
    return {name: without_effect_of(levels, values) for name, values in columns.items()}


def _has_role(data: Dataset, key: Key, synonyms: set[str]) -> bool:
    """Whether the candidate is just another spelling of the classes, the time or a subgroup."""
    roles = [*class_columns(data), *data.columns.named_by("time", "subgroup")]
    return not synonyms.isdisjoint(roles) and not is_named_as_entity(key)


def _restating(data: Dataset, shape: Shape, fixed: Sequence[str], synonyms: set[str]) -> set[str]:
    """A category fixes its own code and its parent category, so such features are no evidence."""
    words = {name for name in fixed if data.kinds[name] is Kind.TEXT}
    return (words & synonyms if shape.is_named else words | synonyms) - {data.columns.target}


def _reaching(bar: Bar, agreements: Mapping[str, Agreement]) -> dict[str, float]:
    """The columns that agree enough, if there are enough of them."""
    agreeing = {
        name: each.correlation
        for name, each in sorted(agreements.items(), key=lambda item: -item[1].correlation)
        if each.correlation >= bar.correlation and each.p_value < ALPHA / len(agreements)
    }
    return agreeing if len(agreeing) >= max(bar.columns, bar.share * len(agreements)) else {}
