"""The JSON report. Its fields are a public contract: add to them, never change them."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from leakcheck.results.finding import Example, Excerpt, Finding
from leakcheck.results.outcome import Outcome
from leakcheck.version import JSON_SCHEMA, __version__


def render(outcomes: Sequence[Outcome]) -> str:
    return json.dumps(to_dict(outcomes[0]) if len(outcomes) == 1 else _together(outcomes), indent=2) + "\n"


def _together(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Several checks. What reads `ok`, `findings`, `passed` and `skipped` of one report can read this too."""
    reports: list[dict[str, Any]] = [{"check": outcome.title} | to_dict(outcome) for outcome in outcomes]
    merged = {
        key: [{"check": report["check"]} | each for report in reports for each in report[key]]
        for key in ("findings", "skipped", "accepted")
    }
    found = {each["rule"] for each in merged["findings"] + merged["accepted"]}
    passed = dict.fromkeys(rule for outcome in outcomes for rule in outcome.passed if rule not in found)
    is_ok = all(outcome.ok for outcome in outcomes)
    return {
        "schema": JSON_SCHEMA,
        "version": __version__,
        "ok": is_ok,
        **merged,
        "passed": list(passed),
        "checks": reports,
    }


def to_dict(outcome: Outcome) -> dict[str, Any]:
    report = {
        "schema": JSON_SCHEMA,
        "version": __version__,
        "ok": outcome.ok,
        "could_not_check": outcome.obstacle,
        "split_source": outcome.split_source,
        "splits": outcome.splits,
        **outcome.sections,
        "findings": [_finding(finding) for finding in outcome.findings],
        "passed": outcome.passed,
        "skipped": [{"rule": skip.rule, "reason": skip.reason} for skip in outcome.skipped],
        "accepted": [_finding(each.finding) | {"reason": each.reason} for each in outcome.accepted],
        "assumptions": [*outcome.assumptions, *outcome.judgements.remarks],
        "remedy": outcome.remedy or None,
    }
    return {key: _plain(value) for key, value in report.items()}


def _finding(finding: Finding) -> dict[str, Any]:
    keys = ("rule", "severity", "splits", "columns", "rows", "message", "fix", "details")
    return {key: getattr(finding, key) for key in keys} | {"examples": [_example(each) for each in finding.examples]}


def _example(example: Example) -> dict[str, Any]:
    match = example.partner and _excerpt(example.partner)
    return _excerpt(example.subject) | {"match": match, "similarity": example.similarity, "remark": example.remark}


def _excerpt(excerpt: Excerpt) -> dict[str, Any]:
    return asdict(excerpt.place) | {"label": excerpt.label, "cells": excerpt.cells}


def _plain(value: Any) -> Any:
    """The value in JSON's own types, which have no NaN or infinity."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, float):
        return float(f"{value:.10g}") if math.isfinite(value) else None
    return str(value) if isinstance(value, str) else value
