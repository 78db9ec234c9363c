"""Guesses what a dataset's columns mean, from their names and from how their values recur."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from leakcheck.data.dataset import Dataset
from leakcheck.data.keys import Key
from leakcheck.data.schema import Kind
from leakcheck.data.splits.names import is_test, words_of
from leakcheck.evidence.features import is_prose
from leakcheck.evidence.identifiers import identifiers, without_roles
from leakcheck.evidence.links.keyed import count_distinct, entity_nodes
from leakcheck.wording import counted

TARGET_NAMES = ("target", "label", "labels", "y", "class", "outcome")
SOURCES = {
    *("account", "author", "client", "customer", "group", "household", "member", "participant", "patient", "person"),
    *("player", "reviewer", "session", "speaker", "student", "subject", "user", "writer"),
}
FORECAST = {"meter", "sensor", "series", "shop", "sku", "station", "store", "symbol", "ticker"}
NAMING = {"id", "uid", "uuid", "name", "no", "nr", "num", "number", "key", "code"}
TIME_NAMES = ("timestamp", "datetime", "date", "time", "created", "ts", "ds")
NOT_THE_ROWS_TIME = {"birth", "birthday", "birthdate", "born", "dob", "end", "due", "expiry", "updated", "exported"}
FEWEST_ENTITIES, MOST_DOUBTS = 5, 4


@dataclass(frozen=True)
class Proposal:
    key: str
    value: str | list[str]
    why: str
    is_doubtful: bool = False  # a wrong role gives false errors, so these are only suggested


def proposals(data: Dataset) -> Iterator[Proposal]:
    restarting = {each.key.spec: each.restarts for each in identifiers(data)}
    # An ID that names a person is a group even where most people have one row.
    row_ids = [
        name for name in restarting if restarting[name] or not (_entity(name) in SOURCES and _recurs(data, name))
    ]
    free = [name for name in without_roles(data) if name not in row_ids]
    targets = list(_targets(data, free))
    free = [name for name in free if name not in [each.value for each in targets if not each.is_doubtful]]
    times = list(_times(data, free))
    names = [name for name in row_ids if not restarting[name] and _is_surely_a_name(data, name)]
    yield from targets
    yield from (Proposal("id", name, "nearly every row has its own") for name in names[:1])
    yield from _entities(data, free, has_time=any(not each.is_doubtful for each in times))
    yield from times


def _is_surely_a_name(data: Dataset, name: str) -> bool:
    """Amounts can look like counters."""
    return data.kinds[name] is Kind.TEXT or not NAMING.isdisjoint(words_of(name))


def _targets(data: Dataset, free: list[str]) -> Iterator[Proposal]:
    if data.columns.target:
        return
    withheld = [name for name in data.kinds if _is_withheld(data, name)]
    by_name = [name for word in TARGET_NAMES for name in (*withheld, *free) if name.casefold() == word]
    if "x" in map(str.casefold, free):  # then y is a coordinate
        by_name = [name for name in by_name if name.casefold() != "y" or name in withheld]
    if len(withheld) == 1 and set(data.kinds) <= {*data.shared_columns, *withheld, *data.assignment.columns}:
        yield Proposal("target", withheld[0], "test lacks it")
    elif by_name:
        yield Proposal("target", by_name[0], "by its name")
    elif others := [name for name in free if data.kinds[name] is not Kind.DATE]:
        yield Proposal("target", others[-1], "only a guess, by its place", is_doubtful=True)


def _is_withheld(data: Dataset, name: str) -> bool:
    if name in data.assignment.columns:
        return False
    is_filled = data.table.gather([name], pl.col(name).is_not_null()).to_numpy()
    filled = {split: is_filled[data.assignment.rows_of(split)].any() for split in data.assignment.splits}
    return not all(filled.values()) and all(has or is_test(split) for split, has in filled.items())


def _entity(name: str) -> str | None:
    """`patient` for patient, PatientID or patient_no, and nothing for patient_age."""
    words = words_of(name)
    if len(words) > 1 and words[-1] in NAMING:
        return words[-2]
    return words[0].removesuffix("id").removesuffix("name") if len(words) == 1 else None


def _recurrence(data: Dataset, name: str) -> tuple[int, int]:
    """How many distinct values a column has, in how many rows."""
    nodes = entity_nodes(data, Key.of_column(name))
    return count_distinct(nodes), int(np.count_nonzero(nodes >= 0))


def _recurs(data: Dataset, name: str) -> bool:
    values, rows = _recurrence(data, name)
    return values < rows


def _entities(data: Dataset, free: list[str], has_time: bool) -> Iterator[Proposal]:
    names = [name for name in free if data.kinds[name] in (Kind.TEXT, Kind.NUMBER) and not is_prose(data, name)]
    names = [name for name in names if _entity(name) in SOURCES | FORECAST or words_of(name)[-1:] == ["id"]]
    sizes = {name: _recurrence(data, name) for name in names}
    why = {name: f"{counted(values, 'value')} in {counted(rows, 'row')}" for name, (values, rows) in sizes.items()}
    recurring = [name for name, (values, rows) in sizes.items() if 1 < values < rows]
    groups = [name for name in recurring if _entity(name) in SOURCES and sizes[name][0] >= FEWEST_ENTITIES]
    series = [name for name in recurring if _entity(name) in FORECAST][:1] if has_time else []
    if groups:
        yield Proposal("group", groups, f"each must stay in one split; {', '.join(why[name] for name in groups)}")
    for name in series:
        yield Proposal("series", name, f"each is forecast from its own past; {why[name]}")
    for name in [name for name in recurring if name not in chain(groups, series)][:MOST_DOUBTS]:
        yield Proposal("group", [*groups, name], f"if the model must work on an unseen {name}; {why[name]}", True)


def _times(data: Dataset, free: list[str]) -> Iterator[Proposal]:
    dates = [name for name in free if data.kinds[name] is Kind.DATE and NOT_THE_ROWS_TIME.isdisjoint(words_of(name))]
    plain = [name for word in TIME_NAMES for name in dates if words_of(name) in ([word], [word, "at"])]
    chosen = (plain or (dates if len(dates) == 1 else []))[:1]
    for name in chosen:
        yield Proposal("time", name, "train must come first; remove this if the model will not predict later rows")
    for name in [] if chosen else dates[:MOST_DOUBTS]:
        yield Proposal("time", name, "if this is when each row happened", is_doubtful=True)
