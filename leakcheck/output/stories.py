"""Gathers findings that are about the same thing, so that one leak reads as one story."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from leakcheck.results.chart import Chart
from leakcheck.results.finding import Finding, Severity

SAME_ROWS = 0.9


@dataclass
class Story:
    lead: Finding
    repeats: list[Finding] = field(default_factory=list)  # the same rule, in other splits or columns
    sequels: list["Story"] = field(default_factory=list)  # other rules, about rows that the lead already counts

    @property
    def charts(self) -> list[Chart]:
        """The lead's pictures, and those of other columns in the same splits."""
        beside = (each for each in self.repeats if each.splits == self.lead.splits)
        return [chart for finding in (self.lead, *beside) for chart in finding.charts]

    @property
    def fixes(self) -> list[str]:
        return list(dict.fromkeys(finding.fix for finding in (self.lead, *self.repeats) if finding.fix))


def stories_of(findings: Sequence[Finding]) -> list[Story]:
    by_kind: dict[tuple[str, Severity], Story] = {}
    for finding in sorted(findings, key=lambda each: (each.severity.rank, each.splits[-1:] != ("test",))):
        story = by_kind.setdefault((finding.rule, finding.severity), Story(finding))
        if story.lead is not finding:
            story.repeats.append(finding)
    told: list[Story] = []
    for story in sorted(by_kind.values(), key=lambda each: (each.lead.severity.rank, -_held_out_rows(each.lead))):
        earlier = next((other for other in told if _covers(other.lead, story.lead)), None)
        (earlier.sequels if earlier else told).append(story)
    return told


def _held_out_rows(finding: Finding) -> int:
    return len(finding.matches) if finding.matches and finding.splits[1:] == (finding.matches.split,) else 0


def _covers(wider: Finding, narrower: Finding) -> bool:
    if not wider.matches or not narrower.matches or wider.splits != narrower.splits:
        return False
    if wider.matches.split != narrower.matches.split:
        return False
    return bool(np.isin(narrower.matches.rows, wider.matches.rows, kind="table").mean() >= SAME_ROWS)
