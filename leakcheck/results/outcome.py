"""Everything that one run of leakcheck concluded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from leakcheck.arrays import Ints
from leakcheck.results.chart import Chart
from leakcheck.results.finding import Finding, Severity
from leakcheck.results.table import ResultTable
from leakcheck.wording import counted


class Origins(Protocol):
    """Where a dataset's rows came from. It outlives the data."""

    def locate(self, rows: Ints) -> tuple[pl.Series, pl.Series]:
        """The file of each row, and its position among that file's data rows."""

    def like_input(self, frame: pl.DataFrame) -> Any:
        """The frame, as the kind of frame that the user gave."""


@dataclass(frozen=True)
class Skipped:
    rule: str
    reason: str
    crashed: bool = False


@dataclass(frozen=True)
class Accepted:
    """A finding that does not count, because it is ignored or in the baseline."""

    finding: Finding
    reason: str


@dataclass(frozen=True)
class Judgements:
    """How each chosen rule ended: with findings (which may be accepted), passed, or skipped."""

    findings: Sequence[Finding]
    passed: Sequence[str]
    skipped: Sequence[Skipped]
    accepted: Sequence[Accepted] = ()
    remarks: Sequence[str] = ()  # on the ignores and the baseline themselves

    @property
    def all_findings(self) -> list[Finding]:
        """With the accepted ones."""
        return [*self.findings, *(each.finding for each in self.accepted)]

    @property
    def checked_rules(self) -> set[str]:
        """The rules that reached a verdict."""
        return {*self.passed, *(each.rule for each in self.all_findings)}


@dataclass(frozen=True, kw_only=True, repr=False)
class Outcome:
    judgements: Judgements
    subject: str  # what was checked, such as a file's name
    name: str = ""  # what the configuration calls the check
    failure: str = ""  # why the check as a whole could not be made
    extent: str = ""  # how much of it, such as "800 train and 200 test rows"
    headline: str = ""  # one sentence that belongs beside the verdict
    command: str = ""  # repeats the run
    remedy: str = ""  # the command that mends the split
    fail_on: Severity = Severity.ERROR
    splits: Mapping[str, int] = field(default_factory=dict)
    split_source: str | None = None
    assumptions: Sequence[str] = ()  # what was assumed, sampled, set aside or not seen
    sections: Mapping[str, Any] = field(default_factory=dict)  # further top-level fields of the JSON report
    tables: Sequence[ResultTable] = ()
    charts: Sequence[Chart] = ()  # pictures of the whole, beside those of single findings
    # Names of the user's that messages quote, as `repr` does, with what stands for each in a redacted report.
    private_names: Mapping[str, str] = field(default_factory=dict)
    origins: Origins | None = None
    inputs: Sequence[Path] = ()  # the files that were read, which no output may replace

    @property
    def title(self) -> str:
        return self.name or self.subject

    @property
    def findings(self) -> list[Finding]:
        return list(self.judgements.findings)

    @property
    def passed(self) -> list[str]:
        return list(self.judgements.passed)

    @property
    def skipped(self) -> list[Skipped]:
        return list(self.judgements.skipped)

    @property
    def accepted(self) -> list[Accepted]:
        return list(self.judgements.accepted)

    @property
    def skipped_by_reason(self) -> dict[str, str]:
        """Each reason, with the rules that it kept from being checked."""
        by_reason: dict[str, list[str]] = {}
        for skip in self.skipped:
            by_reason.setdefault(skip.reason, []).append(skip.rule)
        return {reason: ", ".join(rules) for reason, rules in by_reason.items()}

    @property
    def acceptances(self) -> list[str]:
        """A sentence for each reason for which a rule's findings were accepted, and then the remarks."""
        by_reason: dict[tuple[str, Severity, str], list[Finding]] = {}
        for each in self.accepted:
            by_reason.setdefault((each.finding.rule, each.finding.severity, each.reason), []).append(each.finding)
        sentences = [f"{rule}, {_size(found)}: {reason}" for (rule, _, reason), found in by_reason.items()]
        return [*sentences, *self.judgements.remarks]

    @property
    def simulated(self) -> bool:
        return self.split_source == "simulated"

    @property
    def obstacle(self) -> str | None:
        """Why this is no complete check, if it is not."""
        if self.failure:
            return self.failure
        if crashed := [skip for skip in self.skipped if skip.crashed]:
            return "; ".join(f"{skip.rule} {skip.reason}" for skip in crashed)
        if not self.findings and not self.passed and not self.accepted:
            reasons = dict.fromkeys(skip.reason for skip in self.skipped)
            return f"nothing to check: {'; '.join(reasons) or 'no rule is selected'}"
        return None

    @property
    def exit_code(self) -> int:
        if self.obstacle:
            return 2
        return int(any(map(self.fails_on, self.findings)))

    def fails_on(self, finding: Finding) -> bool:
        return finding.severity.rank <= self.fail_on.rank

    @property
    def ok(self) -> bool:
        """Whether the check was complete and nothing reached `fail_on`. Data with no split is never ok."""
        return self.exit_code == 0 and not self.simulated


def _size(findings: Sequence[Finding]) -> str:
    rows = sum(each.rows or 0 for each in findings)
    return counted(len(findings), findings[0].severity) + (f" on {counted(rows, 'row')}" if rows else "")
