"""SARIF 2.1.0, with the fields that GitHub's code scanning requires."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any
from urllib.parse import quote

from leakcheck.output.catalogue import page
from leakcheck.output.locations import account, in_repository, place_of
from leakcheck.results.finding import Finding, Place
from leakcheck.results.outcome import Outcome
from leakcheck.rules.definition import Rule
from leakcheck.rules.registry import rule_named
from leakcheck.version import __version__
from leakcheck.wording import printable, shortened

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
MOST_RESULTS, LONGEST_DESCRIPTION = 25_000, 1024
Json = dict[str, Any]


def render(outcomes: Sequence[Outcome]) -> str:
    """One run for all checks: GitHub refuses several runs of one tool in a file."""
    results = [result for outcome in outcomes for result in _results(outcome)][:MOST_RESULTS]
    names = {*(result["ruleId"] for result in results), *(name for outcome in outcomes for name in outcome.passed)}
    notifications = [each for outcome in outcomes for each in _notifications(outcome)]
    rules = [_rule(rule_named(name)) for name in sorted(names)]
    run = {
        "tool": {"driver": {"name": "leakcheck", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not any(outcome.obstacle for outcome in outcomes),
                "toolExecutionNotifications": notifications,
            }
        ],
        "results": results,
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> Json:
    why = " ".join(rule.sections.get("Why it matters", "").split())
    summary = rule.summary or rule.name
    return {
        "id": rule.name,
        "shortDescription": {"text": shortened(summary, LONGEST_DESCRIPTION)},
        "fullDescription": {"text": shortened(f"{summary} {why}".strip(), LONGEST_DESCRIPTION)},
        "help": {"text": rule.sections.get("How to fix it") or summary, "markdown": page(rule)},
        "properties": {"tags": [rule.family]},
    }


def _results(outcome: Outcome) -> Iterator[Json]:
    seen: Counter[str] = Counter()
    caveat = ["No split was found; a random one would leak this."] if outcome.simulated else []
    for finding in outcome.findings:
        identity = _identity(finding, outcome)
        seen[identity] += 1
        partners = (in_repository(each.partner.place) for each in finding.examples[:1] if each.partner)
        yield {
            "ruleId": finding.rule,
            "level": finding.severity,
            "message": _message("\n".join([*caveat, *account(finding)])),
            "locations": [_location(place_of(finding, outcome) or Place(outcome.title))],
            "relatedLocations": [_location(place) for place in partners if place],
            "partialFingerprints": {"primaryLocationLineHash": f"{identity}:{seen[identity]}"},
            "properties": {"splits": finding.splits, "columns": finding.columns, "rows": finding.rows},
        }


def _identity(finding: Finding, outcome: Outcome) -> str:
    """It does not depend on the line, so that an alert stays one alert while its rows move."""
    what = json.dumps([outcome.title, finding.rule, finding.splits, finding.columns])
    return blake2b(what.encode(), digest_size=8).hexdigest()


def _location(place: Place) -> Json:
    path, line = Path(place.file), place.line or 1
    uri = path.as_uri() if path.is_absolute() else quote(place.file, errors="surrogateescape")
    region = {"startLine": line, "endLine": line, "startColumn": 1, "endColumn": 2}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _notifications(outcome: Outcome) -> Iterator[Json]:
    notes = [f"{skip.rule} was not checked: {skip.reason}" for skip in outcome.skipped] + outcome.acceptances
    for level, texts in (("error", filter(None, [outcome.obstacle])), ("note", notes)):
        yield from ({"level": level, "message": _message(printable(f"{outcome.title}: {text}"))} for text in texts)


def _message(text: str) -> Json:
    """In SARIF, square brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", text))}
