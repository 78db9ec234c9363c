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
from leakcheck.data.splits.names import words_of
from leakcheck.evidence.links.keyed import count_distinct, entity_nodes
from leakcheck.evidence.sample import sample
from leakcheck.evidence.sharing import shared
from leakcheck.wording import listed

ID_WORDS = {"id", "idx", "index", "uid", "uuid", "guid", "rowid", "rownames", "row", "key", "unnamed", "serial"}
RANDOM_TOKEN = r"(?i)^\{?([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,})\}?$"
NEARLY_ALL = 0.9
MOST_SHAPES = 3
MOST_STACKED = 10  # files that each count from the start, as `split` writes them into one
LONG_NUMBER = 500_000
FEWEST_ROWS = 20  # fewer whole numbers are easily distinct and close together by accident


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
    names = [
        name
        for name in without_roles(data)
        if name not in data.columns.named_by("series", "subgroup", "text", "link", "relation", "coords")
    ]
    detected = list(filter(None, (_detect(data, name) for name in names)))
    if len(detected) == len(names):  # they are all that a model could see
        detected = [each for each in detected if _is_named_as_id(each.key.spec) or each.is_certain]
    if detected:
        data.assume(
            f"Set aside as row IDs, and not compared as features: {listed(each.key.spec for each in detected)}."
        )
    return found + detected


def _detect(data: Dataset, name: str) -> Identifier | None:
    values, key = sample(data)[name].drop_nulls(), Key.of_column(name)
    if len(values) < max(len(sample(data)) / 2, 2):
        return None
    if data.kinds[name] is Kind.NUMBER:
        is_whole = values.head(20).round().equals(values.head(20)) and values.round().equals(values)
        if not is_whole or not (_is_named_as_id(name) or _is_counter(data, values) or _is_drawn(values)):
            return None
    elif data.kinds[name] is not Kind.TEXT or not _is_token(name, values):
        return None
    if values.n_unique() * max(len(data.origins.names), len(data.assignment.splits)) < NEARLY_ALL * len(values) / 2:
        return None
    restarts = _restarts(data, key)
    is_random = values.dtype == pl.String and values.str.contains(RANDOM_TOKEN).all()
    if not restarts and not _is_distinct(data, key, len(values) < 5 * FEWEST_ROWS and not _is_named_as_id(name)):
        return None
    return Identifier(key, is_random, restarts)


def _is_named_as_id(name: str) -> bool:
    words = words_of(name)
    return bool(words) and (words[-1] in ID_WORDS or words[0] in ("unnamed", "row", "index", "id"))


def _is_counter(data: Dataset, values: pl.Series) -> bool:
    """Whether whole numbers lie about as close together as counting would put them, or always rise."""
    numbers = values.to_numpy()
    if len(data) < FEWEST_ROWS:
        return bool(numbers.min() in (0, 1) and np.ptp(numbers) + 1 == values.n_unique() > 3)
    low, high = np.quantile(numbers, [0.1, 0.85])  # fresh IDs may start far from the others
    return bool(high - low <= 2 * len(data) or (np.diff(numbers) > 0).mean() > NEARLY_ALL)


def _is_drawn(values: pl.Series) -> bool:
    """Whether long whole numbers are spread evenly over their range, as random IDs are and measurements are not."""
    ordered = np.sort(values.to_numpy())
    if len(ordered) < 2 * FEWEST_ROWS or ordered[0] < 0 or np.ptp(ordered) < LONG_NUMBER or np.isinf(ordered[-1]):
        return False
    unevenness = np.abs((ordered - ordered[0]) / np.ptp(ordered) - np.linspace(0, 1, len(ordered))).max()
    return bool(unevenness < 2 / np.sqrt(len(ordered)) and (ordered % 10 == 0).mean() < 0.5)


def _is_token(name: str, values: pl.Series) -> bool:
    """Whether the values follow a pattern such as `img_0012`, unlike words, sequences or addresses."""
    start = values.head(1000)
    if start.n_unique() < len(start) / 4 or start.str.contains(r"\s").sum() > (1 - NEARLY_ALL) * len(start):
        return False
    if _is_named_as_id(name):
        return True
    shapes = start.str.replace_all(r"\d+", "0").unique_counts().sort(descending=True)
    has_pattern = start.str.contains(r"\d").all() and shapes.head(MOST_SHAPES).sum() >= NEARLY_ALL * len(start)
    is_hexadecimal = start.str.contains(r"^[0-9a-fA-F-]{8,}$").all()
    return bool((has_pattern and len(start) > MOST_SHAPES) or is_hexadecimal or _is_random_code(start))


def _is_random_code(values: pl.Series) -> bool:
    """Letters and digits of one length. Sequences of bases or amino acids have no digits."""
    is_uniform = values.str.len_bytes().n_unique() == 1 and values.str.contains(r"^[0-9A-Za-z_-]{5,64}$").all()
    return bool(len(values) >= FEWEST_ROWS and is_uniform and 3 * values.str.contains(r"\d").sum() >= len(values))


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
    by_file = _blocks(data)[0]
    return len(data) >= 5 * FEWEST_ROWS and sum(count_distinct(nodes[rows]) for rows in by_file) >= needed * len(data)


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
    starts = numbers[np.append(0, np.flatnonzero(np.diff(numbers) != 1) + 1)]
    are_files_stacked = len(data) >= FEWEST_ROWS and 1 < len(starts) <= MOST_STACKED and np.isin(starts, (0, 1)).all()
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
