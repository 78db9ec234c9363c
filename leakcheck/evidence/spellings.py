"""Values that are one and the same but for how a split spells them, such as `>50K` and `>50K.`."""

from collections.abc import Mapping

import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import folded
from leakcheck.data.schema import Kind
from leakcheck.evidence.sample import sample
from leakcheck.evidence.sharing import shared
from leakcheck.execution.table import ROW

MOST_VALUES = 1_000
# Signs, and marks between digits, are kept: `A+` is not `A-`, nor is `1.5` `15`.
DECORATION = r"""^[\s"'`]+|[\s"'`.,;:]+$"""
WORD_BREAK = r"(\p{L})[\s_-]+(\p{L})"


@shared
def respellings(data: Dataset, name: str) -> Mapping[str, str]:
    """Each spelling that the first training split lacks, with the only one there that differs just in style."""
    if data.kinds[name] is not Kind.TEXT or not data.assignment.comparisons:
        return {}
    sampled = sample(data)[name].drop_nulls().unique().sort()
    if len(sampled) > MOST_VALUES or _plain(sampled).n_unique() == len(sampled):
        return {}
    is_train = data.comparisons[0].train.parts[data.assignment.part_of_row[sample(data)[ROW].to_numpy()]]
    known = sample(data)[name].filter(is_train).drop_nulls().unique().sort()
    known = known.filter(_plain(known).is_unique())
    usual = dict(zip(_plain(known), known, strict=True))
    return {
        value: usual[plain]
        for value, plain in zip(sampled, _plain(sampled), strict=True)
        if usual.get(plain, value) != value
    }


def respelled(data: Dataset, values: pl.Series) -> pl.Series:
    """The column's values as train spells them."""
    return values.replace(dict(others)) if (others := respellings(data, values.name)) else values


def _plain(values: pl.Series) -> pl.Series:
    return folded(values.str.replace_all(DECORATION, "")).str.replace_all(WORD_BREAK, "${1}${2}")
