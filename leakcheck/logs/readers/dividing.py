"""Works out which records belong to one run, where a log does not say."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from leakcheck.logs.params import Kind
from leakcheck.logs.readers.columns import Columns, Record
from leakcheck.logs.values import number

MOSTLY = 0.7


class Part(NamedTuple):
    records: list[Record]
    settings: Sequence[str]  # the columns that hold its parameters


def divided(records: Sequence[Record], columns: Columns, *, is_named: bool) -> Iterator[Part]:
    """By name, seed and data; then where the settings differ; then where training starts again."""
    keys = [*columns.naming, *columns.of_kind(Kind.REPEAT), *columns.of_kind(Kind.DATA)]
    settings = columns.of_kind(Kind.SETTING)
    is_row_a_run = bool(settings) and not is_named and not columns.axis
    for group in _grouped(records, keys, columns):
        if len(group) == 1:
            yield Part(group, list(columns.params))
            continue
        varying = [key for key in settings if len({str(values[key]) for _, values in group if key in values}) > 1]
        drifting = _drifting(group, varying, columns.axis)
        steady = [key for key in columns.params if key not in drifting]
        for alike in _grouped(group, [key for key in varying if key not in drifting], columns):
            yield from (Part(each, steady) for each in _restarts(alike, columns, is_row_a_run))


def _grouped(records: Sequence[Record], keys: Sequence[str], columns: Columns) -> list[list[Record]]:
    """A record that lacks a key continues with its latest value. So does a blank cell, in a log of steps."""
    groups: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    latest = dict.fromkeys(keys, "")
    is_blank_a_value = not columns.axis
    for record in records:
        values = record[1]
        for key in keys:
            if key in values and (values[key] is not None or is_blank_a_value):
                latest[key] = str(values[key])
        groups[tuple(latest.values())].append(record)
    return list(groups.values())


def _drifting(group: list[Record], varying: list[str], axis: str) -> set[str]:
    """The columns that change as training goes on, such as a scheduled learning rate."""
    if not varying or not axis:
        return set()
    stepped = [(step, values) for _, values in group if (step := number(values.get(axis))) is not None]
    moves = [(before, after) for (before, _), (after, _) in pairwise(stepped) if before != after]
    falls = {after for before, after in moves if after < before}
    if not moves or (len(falls) > 1 and sum(before < after for before, after in moves) < MOSTLY * len(moves)):
        return set()  # not a curve: the column gives each configuration's length
    return {key for key in varying if _drifts([(at, each[key]) for at, each in stepped if each.get(key) is not None])}


def _drifts(cells: list[tuple[float, Any]]) -> bool:
    """A setting changes between rows of one step, or at a restart. What seldom repeats is a measurement."""
    moves = Counter(after - before for (before, old), (after, new) in pairwise(cells) if old != new)
    onward = sum(count for move, count in moves.items() if move > 0)
    return onward > moves[0] or (onward > 0 and len({str(cell) for _, cell in cells}) > MOSTLY * len(cells))


def _restarts(records: list[Record], columns: Columns, is_row_a_run: bool) -> list[list[Record]]:
    """Training starts again where a metric returns to its first step. Without steps, a repeated row is a refit."""
    axis = columns.axis
    kinds = [columns.roles[role] for role in ("split", "metric") if role in columns.roles]
    parts: list[list[Record]] = [[]]
    spans: dict[tuple[Any, ...], tuple[float, float]] = {}
    for record in records:
        values = record[1]
        kind = (
            *[str(values.get(key)) for key in kinds],
            *[key for key in columns.scores if values.get(key) is not None],
        )
        step = 0 if is_row_a_run else number(values.get(axis))
        if kind and step is not None:
            first, last = spans.get(kind, (step, step))
            if kind in spans and (is_row_a_run or step <= first < last):
                parts.append([])
                spans, first = {}, step
            spans[kind] = (first, step)
        parts[-1].append(record)
    return parts
