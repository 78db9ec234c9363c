"""Columns that name rows. Left among the features, a fresh ID would hide every copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from leakcheck.arrays import Ints
from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import Key
from leakcheck.data.schema import Kind
from leakcheck.evidence.id_shapes import (
    FEWEST_ROWS,
    NEARLY_ALL,
    is_named_as_id,
    is_numbering,
    is_token,
    is_whole,
    may_be_id,
)
from leakcheck.evidence.links.keyed import count_distinct, entity_nodes
from leakcheck.evidence.sample import sample
from leakcheck.evidence.sharing import shared
from leakcheck.wording import listed

RANDOM_TOKEN = r"(?i)^\{?([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,})\}?$"
NEVER_IDS = ("series", "subgroup", "text", "link", "relation", "coords")
FEWEST_OTHERS, HARDLY_ANY_PAIRS = 3, 1
MOST_STACKED = 10  # files that each count from the start, as `split` writes them into one


@dataclass(frozen=True)
class Identifier:
    key: Key
    is_certain: bool  # declared, or a UUID: an equal value is the same row
    restarts: bool  # each file or split counts from the start


def without_roles(data: Dataset) -> list[str]:
    taken = {
        *data.columns.named_by("target", "id", "group", "time", "label_end", "image", "exclude"),
        *data.assignment.columns,
    }
    return [name for name in data.shared_columns if name not in taken]


@shared
def identifiers(data: Dataset) -> Sequence[Identifier]:
    """The declared ID, and the row counters and tokens among the other columns."""
    declared = data.columns.id
    found = [Identifier(declared, True, _restarts(data, declared))] if declared else []
    names = [name for name in without_roles(data) if name not in data.columns.named_by(*NEVER_IDS)]
    detected = list(filter(None, (_detect(data, name) for name in names)))
    if len(detected) == len(names):  # they are all that a model could see
        detected = [each for each in detected if is_named_as_id(each.key.spec) or each.is_certain]
    if detected:
        data.assume(
            f"Set aside as row IDs, and not compared as features: {listed(each.key.spec for each in detected)}."
        )
    return found + detected


def possible_ids(data: Dataset, names: Sequence[str]) -> list[str]:
    """Those of the features that may be IDs, if the others are fine enough to tell the rows apart without them."""
    rows, declared = sample(data), data.columns.named_by(*NEVER_IDS)
    suspects = [name for name in names if name not in declared and may_be_id(rows[name].drop_nulls())]
    others = [name for name in names if name not in suspects]
    if not suspects or len(others) < FEWEST_OTHERS * len(suspects) or not _tell_apart(rows[others], len(data)):
        return []
    data.assume(f"Possibly row IDs, and so not compared when looking for copies: {listed(suspects)}.")
    return suspects


def _tell_apart(sampled: pl.DataFrame, rows: int) -> bool:
    """Whether columns tell nearly all of so many rows apart. Of a sample, that takes an estimate."""
    agreements = [((column.unique_counts().to_numpy() / len(column)) ** 2).sum() for column in sampled]
    if np.prod(agreements) * rows**2 / 2 <= HARDLY_ANY_PAIRS:
        return True
    return len(sampled) == rows and sampled.n_unique() >= NEARLY_ALL * rows


def _detect(data: Dataset, name: str) -> Identifier | None:
    values, key = sample(data)[name].drop_nulls(), Key.of_column(name)
    if len(values) < max(len(sample(data)) / 2, 2):
        return None
    if data.kinds[name] is Kind.NUMBER:
        if not is_whole(values) or not (is_named_as_id(name) or is_numbering(values, len(data))):
            return None
    elif data.kinds[name] is not Kind.TEXT or not is_token(values):
        return None
    if values.n_unique() * max(len(data.origins.names), len(data.assignment.splits)) < NEARLY_ALL * len(values) / 2:
        return None
    restarts = _restarts(data, key)
    is_random = values.dtype == pl.String and values.str.contains(RANDOM_TOKEN).all()
    if not restarts and not _is_distinct(data, key, len(values) < 5 * FEWEST_ROWS and not is_named_as_id(name)):
        return None
    return Identifier(key, is_random, restarts)


def _blocks(data: Dataset) -> list[list[Ints]]:
    """The ways in which rows may have been numbered: within each file, or within each split."""
    bounds = data.origins.bounds
    by_file = [np.arange(start, end) for start, end in pairwise(bounds) if end > start]
    by_split = [rows for rows in map(data.assignment.rows_of, data.assignment.splits) if len(rows)]
    return [by_file] if data.assignment.source == "simulated" else [by_file, by_split]


def _is_distinct(data: Dataset, key: Key, strictly: bool) -> bool:
    nodes = entity_nodes(data, key)
    needed = 1 if strictly else NEARLY_ALL
    if count_distinct(nodes) >= needed * np.count_nonzero(nodes >= 0):
        return True
    # Each split's file may list the same cases. In one of many shards, though, even an entity seldom recurs.
    blocks = _blocks(data)[-1 if data.assignment.source == "files" else 0]
    is_judged = len(data) >= 5 * FEWEST_ROWS and len(blocks) <= len(data.assignment.splits) + 1
    return is_judged and sum(count_distinct(nodes[rows]) for rows in blocks) >= needed * len(data)


def _restarts(data: Dataset, key: Key) -> bool:
    if len(key.columns) > 1 or key.pattern:
        return False
    number = pl.col(key.spec).cast(pl.Float64, strict=False)
    glance = sample(data).select(number).to_series()
    if glance.has_nulls() or (glance > _highest_restarting(data)).any():
        return False
    numbers = data.table.gather(key.columns, number).to_numpy()
    if np.count_nonzero(numbers <= 1) < 2:
        return False
    firsts = np.append(0, np.flatnonzero(np.diff(numbers) != 1) + 1)
    # A handful of rows that count from the start again are no further file, but the first rows repeated.
    are_runs_long = np.diff(firsts, append=len(data)).min() >= FEWEST_ROWS / 2
    are_files_stacked = are_runs_long and 1 < len(firsts) <= MOST_STACKED and np.isin(numbers[firsts], (0, 1)).all()
    return bool(are_files_stacked) or any(
        len(blocks) > 1 and all(_counts_from_start(numbers[rows]) for rows in blocks) for blocks in _blocks(data)
    )


def _highest_restarting(data: Dataset) -> float:
    """A counter that starts again stops short of the number of rows, which spares most IDs a full pass."""
    smallest = min((size for size in data.assignment.sizes.values() if size), default=0)
    return len(data) - min(smallest - 1, len(data) / 1000)


def _counts_from_start(numbers: Ints) -> bool:
    ordered = np.sort(numbers)
    return bool(ordered[0] in (0, 1) and (np.diff(ordered) == 1).all())
