"""Takes the cell values out of an outcome. Places, counts and column names stay."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from leakcheck.results.finding import Example, Excerpt, Finding
from leakcheck.results.outcome import Outcome, Skipped

AnyOutcome = TypeVar("AnyOutcome", bound=Outcome)

NOTICE = "Cell values are left out of this report."
# In an error, whatever is quoted is taken for a value, unless the word before it says that it is a name.
NAMING = r"\b(?:column|family|file|folder|key|matches|mean|named|option|rule|sheet|severity) "
QUOTED = re.compile(rf"""({NAMING})?(?<!\w)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)""")
OUR_COMMANDS = ("`leakcheck ", "`git ", "`dvc ", "`pip ")


def redacted(outcome: AnyOutcome) -> AnyOutcome:
    judgements = replace(
        outcome.judgements,
        findings=list(map(_finding, outcome.findings)),
        skipped=list(map(_skipped, outcome.skipped)),
        accepted=[replace(each, finding=_finding(each.finding)) for each in outcome.accepted],
    )
    return replace(
        outcome,
        judgements=judgements,
        failure=without_values(outcome.failure),
        assumptions=list(dict.fromkeys([*outcome.assumptions, NOTICE])),
        sections=_without_cells(outcome.sections),
        tables=[table for table in outcome.tables if not table.shows_values],
        charts=[chart for chart in outcome.charts if not chart.shows_values],
    )


def without_values(error: str) -> str:
    """An error's message, which may quote the cell that caused it."""
    return QUOTED.sub(lambda match: match[0] if match[1] or match[2].startswith(OUR_COMMANDS) else "(a value)", error)


def _without_cells(value: Any) -> Any:
    """In a section of the JSON report, values stand under the key `cells` only."""
    if isinstance(value, Mapping):
        return {key: {} if key == "cells" else _without_cells(item) for key, item in value.items()}
    return list(map(_without_cells, value)) if isinstance(value, list) else value


def _skipped(skip: Skipped) -> Skipped:
    """Of an exception, only the type is kept: a library may put anything in its message."""
    return replace(skip, reason=re.sub(r"(?s)^(crashed: \w+):.*", r"\1", skip.reason))


def _finding(finding: Finding) -> Finding:
    return replace(
        finding,
        examples=tuple(map(_example, finding.examples)),
        charts=tuple(chart for chart in finding.charts if not chart.shows_values),
    )


def _example(example: Example) -> Example:
    return Example(_excerpt(example.subject), example.partner and _excerpt(example.partner), example.similarity)


def _excerpt(excerpt: Excerpt) -> Excerpt:
    return Excerpt(excerpt.place, excerpt.label)
