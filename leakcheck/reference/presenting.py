"""The impact as a headline, tables, charts and a section of the JSON report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from leakcheck.reference.impact import Conclusion, DepthCurve, Impact, Scores
from leakcheck.results.chart import Axis, Chart, Series
from leakcheck.results.table import ResultTable

WAYS = ("as split", "leak-free")


def headline(impact: Impact, conclusion: Conclusion) -> str:
    if impact.obstacle:
        return f"What the leak is worth is inconclusive: {impact.obstacle}."
    drift = " Drift over time is part of the gap." if impact.includes_drift else ""
    return f"{impact.sentence}. {_verdict(impact, conclusion)}{drift}"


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
    return "This is inconclusive: only a split that is given, and fully audited, can pass."


def section(impact: Impact, conclusion: Conclusion) -> dict[str, Any]:
    return {
        "metric": impact.metric,
        "model": impact.model or None,
        "as_split": impact.as_split,
        "leak_free": impact.leak_free,
        "inflation": impact.inflation,
        "interval": impact.interval,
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
        # The subgroups' names are cell values, which stand only under `examples`.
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
        lines = [[each.name, *_figures(impact, each), figure(each.as_split - each.leak_free)] for each in impact.models]
        title = f"{impact.metric} by model, each fitted on {impact.training_rows:,} rows"
        yield ResultTable(title, ["model", *WAYS, "gap"], lines)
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


def _of_rows(impact: Impact, title: str, heading: str, sets: Sequence[Scores], shows_values: bool) -> ResultTable:
    width = 4 if any(math.isfinite(each.leak_free) for each in sets) else 3
    lines = [[each.name, f"{each.rows:,}", *_figures(impact, each)][:width] for each in sets]
    header = [heading, f"{impact.split} rows", *WAYS][:width]
    return ResultTable(f"{impact.metric} of {impact.model} {title}", header, lines, shows_values)


def _figures(impact: Impact, scores: Scores) -> list[str]:
    return [impact.figure(scores.as_split), impact.figure(scores.leak_free)]


def charts(impact: Impact) -> Iterator[Chart]:
    score = Axis(impact.metric)
    if models := [each for each in impact.models if math.isfinite(each.as_split - each.leak_free)]:
        names, heights = (
            [each.name for each in models],
            zip(*((each.as_split, each.leak_free) for each in models), strict=True),
        )
        bars = [Series(way, "bars", names, each) for way, each in zip(WAYS, heights, strict=True)]
        yield Chart(
            f"{impact.metric} as split and leak-free", Axis("model", "category"), score, bars, shows_values=False
        )
    if depth := impact.depth:
        lines = [Series(name, "line", depth.depths, scores) for name, scores in _depth_lines(depth).items()]
        yield Chart(_depth_title(impact), Axis("depth"), score, lines, shows_values=False)


def _depth_title(impact: Impact) -> str:
    return f"{impact.metric} of a decision tree by depth, without the test rows"


def _depth_lines(depth: DepthCurve) -> dict[str, Sequence[float]]:
    lines = {"train": depth.train, "validation as split": depth.as_split, "validation leak-free": depth.leak_free}
    return {name: scores for name, scores in lines.items() if all(map(math.isfinite, scores))}
