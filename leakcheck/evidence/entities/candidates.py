"""Columns, and parts of IDs, whose values could name entities."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import Key
from leakcheck.data.schema import Kind
from leakcheck.evidence.entities.names import is_named_as_attribute, is_named_as_entity
from leakcheck.evidence.features import is_prose
from leakcheck.evidence.id_shapes import NEARLY_ALL
from leakcheck.evidence.identifiers import RANDOM_TOKEN, identifiers
from leakcheck.evidence.sample import sample

YEARS = (1800, 2100)
FEWEST_ENTITIES, MOST_CANDIDATES, GLANCE_ROWS = 5, 40, 1_000
SEPARATORS = "_-.:#"


def candidates(data: Dataset) -> list[Key]:
    """The likeliest first."""
    keys = list(islice(_all_candidates(data), MOST_CANDIDATES + 1))
    if len(keys) > MOST_CANDIDATES:
        data.assume(f"Undeclared groups are sought in the {MOST_CANDIDATES} likeliest columns only.")
    return keys[:MOST_CANDIDATES]


def _all_candidates(data: Dataset) -> Iterator[Key]:
    """An ID or a path is no candidate, but its start is, and so is each column of an ID such as `patient+visit`."""
    ids = {name for each in identifiers(data) for name in each.key.columns} | {*data.columns.named_by("image")}
    taken = {name for names in data.columns.by_flag().values() for name in names} | {*data.assignment.columns}
    taken -= ids - {*data.columns.named_by("group", "series")}
    whole_ids = {*data.columns.named_by("image"), *(each.key.spec for each in identifiers(data))}
    for name in _likeliest_first(data, [name for name in data.shared_columns if name not in taken]):
        glance = sample(data).get_column(name).gather_every(len(sample(data)) // GLANCE_ROWS + 1)
        if name not in whole_ids and _could_name(data, glance):
            yield Key.of_column(name)
        yield from _prefixes(glance)


def _likeliest_first(data: Dataset, names: Sequence[str]) -> list[str]:
    """By name, then words before numbers, and then from both edges of the table inwards."""
    ranks = {
        name: (
            not is_named_as_entity(Key.of_column(name)),
            data.kinds[name] is not Kind.TEXT,
            min(place, len(names) - place),
        )
        for place, name in enumerate(names)
    }
    return sorted(names, key=ranks.__getitem__)


def _could_name(data: Dataset, values: pl.Series) -> bool:
    key = Key.of_column(values.name)
    if data.kinds[values.name] is Kind.TEXT and values.n_unique() >= FEWEST_ENTITIES:
        return is_named_as_entity(key) or not (is_named_as_attribute(key) or _is_sentences(data, values))
    if data.kinds[values.name] is not Kind.NUMBER:
        return False
    numbers = values.drop_nulls().to_numpy()
    if not (np.isfinite(numbers) & (numbers.round() == numbers)).all() or values.n_unique() < FEWEST_ENTITIES:
        return False
    is_year = YEARS[0] <= numbers.min() and numbers.max() <= YEARS[1]
    return is_named_as_entity(key) or not (is_named_as_attribute(key) or is_year)


def _is_sentences(data: Dataset, values: pl.Series) -> bool:
    """The name of a firm has several words too, but not this many."""
    return is_prose(data, values.name) and values.str.contains(r"(\S+\s+){6}").sum() > len(values) / 4


def _prefixes(column: pl.Series) -> Iterator[Key]:
    """Of tokens such as `p07_visit2` or `scans/p07/3.png`."""
    if column.dtype != pl.String:
        return
    ids = column.drop_nulls()
    if 4 * ids.n_unique() <= len(ids) or not _mostly(ids.str.contains(r"^\S+$|[/\\]")):
        return
    if ids.str.contains(RANDOM_TOKEN).all():
        return
    seen = set()
    for pattern in _patterns(ids):
        prefixes = ids.str.extract(pattern, 1)
        if _mostly(prefixes.is_not_null()) and prefixes.n_unique() >= FEWEST_ENTITIES:
            if (spelling := int(prefixes.str.len_bytes().sum())) not in seen:
                yield Key(f"{column.name}~{pattern}", (column.name,), pattern)
            seen.add(spelling)


def _patterns(ids: pl.Series) -> Iterator[str]:
    start = "^"
    if _mostly(ids.str.contains(r"[/\\]")):
        start = r"^.*[/\\]"
        yield r"([^/\\]+)[/\\][^/\\]*$"
    stems = ids.str.replace(start, "").str.replace(r"\.[A-Za-z]\w{1,3}$", "")
    for mark in SEPARATORS:
        if _mostly(stems.str.contains(mark, literal=True)):
            cut = re.escape(mark) if mark == "." else mark
            yield from (f"{start}(.+){cut}", f"{start}(.+?){cut}", f"{start}(.+?{cut}.+?){cut}")
    if _mostly(stems.str.contains(r"^\D*\d+\D")):
        yield rf"{start}(\D*\d+)"


def _mostly(holds: pl.Series) -> bool:
    return holds.sum() > NEARLY_ALL * len(holds)
