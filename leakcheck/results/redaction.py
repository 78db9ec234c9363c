"""Takes the user's values out of an outcome. Places, counts and column names stay."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from leakcheck.errors import without_values
from leakcheck.results.finding import Example, Excerpt, Finding
from leakcheck.results.outcome import Outcome, Skipped

AnyOutcome = TypeVar("AnyOutcome", bound=Outcome)

NOTICE = "Cell values are left out of this report."


def redacted(outcome: AnyOutcome) -> AnyOutcome:
    names = _PrivateNames(outcome.private_names)
    judgements = replace(
        outcome.judgements,
        findings=[_finding(each, names) for each in outcome.findings],
        skipped=list(map(_skipped, outcome.skipped)),
        accepted=[replace(each, finding=_finding(each.finding, names)) for each in outcome.accepted],
    )
    return replace(
        outcome,
        judgements=judgements,
        failure=without_values(outcome.failure),
        assumptions=list(dict.fromkeys([*map(names.hidden_in, outcome.assumptions), NOTICE])),
        sections=_without_cells(outcome.sections),
        tables=[table for table in outcome.tables if not table.shows_values],
        charts=[chart for chart in outcome.charts if not chart.shows_values],
        private_names={},
    )


class _PrivateNames:
    def __init__(self, stand_ins: Mapping[str, str]) -> None:
        self._stand_ins = stand_ins
        self._longest_first = sorted(stand_ins, key=len, reverse=True)  # one name may quote another

    def hidden_in(self, text: str) -> str:
        for name in self._longest_first:
            text = text.replace(repr(name), self._stand_ins[name])
        return text

    def hidden(self, detail: Any) -> Any:
        return self._stand_ins.get(detail, detail) if isinstance(detail, str) else detail


def _without_cells(value: Any) -> Any:
    """In a section of the JSON report, values stand under the key `cells` only."""
    if isinstance(value, Mapping):
        return {key: {} if key == "cells" else _without_cells(item) for key, item in value.items()}
    return list(map(_without_cells, value)) if isinstance(value, list) else value


def _skipped(skip: Skipped) -> Skipped:
    """Of an exception, only the type is kept: a library may put anything in its message."""
    return replace(skip, reason=re.sub(r"(?s)^(crashed: \w+):.*", r"\1", skip.reason))


def _finding(finding: Finding, names: _PrivateNames) -> Finding:
    return replace(
        finding,
        message=names.hidden_in(finding.message),
        details={key: names.hidden(value) for key, value in finding.details.items()},
        examples=tuple(map(_example, finding.examples)),
        charts=tuple(chart for chart in finding.charts if not chart.shows_values),
    )


def _example(example: Example) -> Example:
    return Example(_excerpt(example.subject), example.partner and _excerpt(example.partner), example.similarity)


def _excerpt(excerpt: Excerpt) -> Excerpt:
    return Excerpt(excerpt.place, excerpt.label)
