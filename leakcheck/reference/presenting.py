"""The impact as a headline, tables, charts and a section of the JSON report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from leakcheck.reference.impact import Conclusion, DepthCurve, Impact, Scores
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.table import ResultTable

WAYS = ("as split", "leak-free")
NOT_FULLY_AUDITED = "This is inconclusive: only a split that is given, and fully audited, can pass."


def headline(impact: Impact, conclusion: Conclusion) -> str:
    if impact.obstacle:
        return f"What the leak is worth is inconclusive: {impact.obstacle}."
    if not impact.is_measured:
        return (
            f"{impact.metric} {impact.figure(impact.as_split)} for {impact.model}. No known link crosses the split, "
            f"so there is no gap to measure. {_unmeasured_verdict(impact, conclusion)}"
        )
    drift = " Drift over time is part of the gap." if impact.includes_drift else ""
    return f"{_gap(impact)}. {_verdict(impact, conclusion)}{drift}"


def _gap(impact: Impact) -> str:
    figure, (low, high) = impact.figure, impact.interval
    interval = f"{figure(low)} to {figure(high)}" if math.isfinite(high) else "too few rows or groups for an interval"
    return (
        f"{impact.metric} {figure(impact.as_split)} as split, {figure(impact.leak_free)} leak-free; "
        f"the leak is worth {figure(impact.inflation)} ({interval})"
    )


def _verdict(impact: Impact, conclusion: Conclusion) -> str:
    tolerance = f"the tolerance of {impact.figure(impact.tolerance)}"
    if conclusion is Conclusion.HOLDS:
        return f"The split holds for {impact.model}: no leak error remains, and the upper end is below {tolerance}."
    if conclusion is Conclusion.INFLATED:
        return f"The split flatters {impact.model}."
    if conclusion is Conclusion.LEAKS:
        if impact.is_within_tolerance:
            return f"A leak remains, though {impact.model} gains little from how the rows are split."
        return f"A leak remains; what {impact.model} gains from it is inconclusive."
    if not impact.is_within_tolerance:
        return f"This is inconclusive: there is too little data to show that the gap is below {tolerance}."
    return NOT_FULLY_AUDITED


def _unmeasured_verdict(impact: Impact, conclusion: Conclusion) -> str:
    if conclusion is Conclusion.HOLDS:
        return (
            "The split holds as far as the audit sees; a link that is neither declared nor detected is in this score."
        )
    if conclusion is Conclusion.LEAKS:
        return "An error of another kind remains, and what it adds to this score is inconclusive."
    if not impact.is_within_tolerance:
        return "This is inconclusive: too few rows or groups are held out."
    return NOT_FULLY_AUDITED


def section(impact: Impact, conclusion: Conclusion) -> dict[str, Any]:
    return {
        "metric": impact.metric,
        "model": impact.model or None,
        "as_split": impact.as_split,
        "leak_free": impact.leak_free,
        "inflation": impact.inflation,
        "interval": impact.interval,
        "measured": impact.is_measured,
        "conclusion": conclusion,
        "headline": headline(impact, conclusion),
        "tolerance": impact.tolerance,
        "split": impact.split,
        "units": round(impact.units),
        "repeats": impact.repeats,
        "training_rows": impact.training_rows,
        "sampled_rows": impact.sampled_rows,
        "includes_drift": impact.includes_drift,
        "causes": [{"rule": each.rule, "rows": each.rows, "inflation": each.worth} for each in impact.causes],
        "models": [
            {"model": each.name, "as_split": each.as_split, "leak_free": each.leak_free} for each in impact.models
        ],
        "rows": {each.name: _scores(each) for each in impact.by_leak},
        # The subgroups' names are cell values, which stand only under `cells`.
        "subgroups": [
            {"column": name, "examples": [{"cells": {name: each.name}, **_scores(each)} for each in subgroups]}
            for name, subgroups in impact.by_subgroup
        ],
        "depth": impact.depth and asdict(impact.depth),
    }


def _scores(scores: Scores) -> dict[str, Any]:
    return {"rows": scores.rows, "as_split": scores.as_split, "leak_free": scores.leak_free}


def tables(impact: Impact) -> Iterator[ResultTable]:
    figure, rows = impact.figure, f"{impact.split} rows"
    if impact.models:
        yield _of_models(impact)
    if any(math.isfinite(each.worth) for each in impact.causes):
        lines = [[each.rule, f"{each.rows:,}", figure(each.worth)] for each in impact.causes]
        yield ResultTable("The gap by cause, each removed after those above it", ["cause", rows, "worth"], lines)
    if impact.causes and impact.by_leak:
        yield _of_rows(impact, "on leaked and clean rows", "rows", impact.by_leak, shows_values=False)
    for name, subgroups in impact.by_subgroup:
        yield _of_rows(impact, f"by {name}", name, subgroups, shows_values=True)
    if depth := impact.depth:
        lines = [[name, *map(figure, scores)] for name, scores in _depth_lines(depth).items()]
        yield ResultTable(_depth_title(impact), ["depth", *map(str, depth.depths)], lines)


def _of_models(impact: Impact) -> ResultTable:
    ways = _ways(impact, impact.models)
    header = ["model", *ways]
    lines = [[each.name, *map(impact.figure, _by_way(each, ways))] for each in impact.models]
    if impact.is_measured:
        header.append("gap")
        for line, each in zip(lines, impact.models, strict=True):
            line.append(impact.figure(each.as_split - each.leak_free))
    return ResultTable(f"{impact.metric} by model, each fitted on {impact.training_rows:,} rows", header, lines)


def _of_rows(impact: Impact, title: str, heading: str, sets: Sequence[Scores], shows_values: bool) -> ResultTable:
    ways = _ways(impact, sets)
    lines = [[each.name, f"{each.rows:,}", *map(impact.figure, _by_way(each, ways))] for each in sets]
    header = [heading, f"{impact.split} rows", *ways]
    return ResultTable(f"{impact.metric} of {impact.model} {title}", header, lines, shows_values)


def _ways(impact: Impact, scores: Sequence[Scores]) -> Sequence[str]:
    """The ways of splitting under which these were scored."""
    return WAYS if impact.is_measured and any(math.isfinite(each.leak_free) for each in scores) else WAYS[:1]


def _by_way(scores: Scores, ways: Sequence[str]) -> list[float]:
    return [scores.as_split, scores.leak_free][: len(ways)]


def charts(impact: Impact) -> Iterator[Chart]:
    score = Axis(impact.metric)
    if models := [each for each in impact.models if math.isfinite(each.as_split - each.leak_free)]:
        ways, names = _ways(impact, models), [each.name for each in models]
        heights = zip(*(_by_way(each, ways) for each in models), strict=True)
        bars = [Series(way, "bars", names, each) for way, each in zip(ways, heights, strict=True)]
        title = f"{impact.metric} {' and '.join(ways)}"
        yield Chart(title, Axis("model", "category"), score, bars, shows_values=False)
    if depth := impact.depth:
        lines = [Series(name, "line", depth.depths, scores) for name, scores in _depth_lines(depth).items()]
        yield Chart(_depth_title(impact), Axis("depth"), score, lines, shows_values=False)


def _depth_title(impact: Impact) -> str:
    return f"{impact.metric} of a decision tree by depth, without the test rows"


def _depth_lines(depth: DepthCurve) -> dict[str, Sequence[float]]:
    lines = {"train": depth.train, "validation as split": depth.as_split, "validation leak-free": depth.leak_free}
    return {name: scores for name, scores in lines.items() if all(map(math.isfinite, scores))}
