"""Divides findings into those that the baseline knows and those that are new."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from leakcheck.arrays import Mask
from leakcheck.bags import Bag
from leakcheck.baseline import file
from leakcheck.baseline.file import Entry
from leakcheck.baseline.fingerprints import Fingerprints
from leakcheck.baseline.subjects import Subject
from leakcheck.files import local_path
from leakcheck.results.finding import Finding, Severity
from leakcheck.results.outcome import Accepted, Judgements
from leakcheck.settings import Choice
from leakcheck.wording import agreeing, counted, listed

REASON = "in the baseline"
Parts = tuple[Finding | None, Finding | None]  # of one finding: the new part, and the known part


def less_baseline(judgements: Judgements, choice: Choice, subject: Subject) -> Judgements:
    """Accept what `--baseline` records. `--update-baseline` records all that stands, but notes only where they fail."""
    if choice.baseline is None:
        return judgements
    path = local_path(choice.baseline)
    baseline = Baseline(path, choice.name or subject.name(path.parent), subject)
    parts: list[Parts]
    if choice.update_baseline:
        has_notes = choice.fail_on == Severity.NOTE
        parts = [
            (each, None) if each.severity is Severity.NOTE and not has_notes else (None, each)
            for each in judgements.findings
        ]
        baseline.update([known for _, known in parts if known], judgements.checked_rules)
        remarks = [f"Updated the baseline {path}."]
    else:
        entries = file.read(path)
        parts = [baseline.new_and_known(each, entries) for each in judgements.findings]
        remarks = baseline.remarks(entries, judgements)
    return replace(
        judgements,
        findings=[new for new, _ in parts if new],
        accepted=[*judgements.accepted, *(Accepted(known, REASON) for _, known in parts if known)],
        remarks=[*judgements.remarks, *remarks],
    )


def with_baseline(inputs: Sequence[Path], choice: Choice) -> Sequence[Path]:
    """The files that a report must not replace. The last is where findings with no place of their own point."""
    return inputs if choice.baseline is None else [local_path(choice.baseline), *inputs]


@dataclass(frozen=True)
class Baseline:
    path: Path
    check: str
    subject: Subject

    def update(self, findings: Sequence[Finding], judged: set[str]) -> None:
        """The entries of other checks, and of rules that did not run, are kept."""
        entries = file.read(self.path) if self.path.exists() else []
        kept = [each for each in entries if each.check != self.check or each.rule not in judged]
        file.write(self.path, [*kept, *map(self._entry, findings)])

    def new_and_known(self, finding: Finding, entries: Sequence[Entry]) -> Parts:
        alike = [each for each in self._own(entries) if _is_alike(each, finding)]
        if any(each.fingerprints is None and (finding.rows or 0) <= (each.rows or 0) for each in alike):
            return None, finding
        masks = list(self._known_rows(finding, alike))
        is_known = np.any(masks, axis=0) if masks else np.zeros(1, bool)
        if is_known.all():
            return None, finding
        if not is_known.any() or finding.matches is None:
            return finding, None
        fresh, known = finding.matches[~is_known], finding.matches[is_known]
        news = f"{counted(len(fresh), 'row')} {agreeing(len(fresh), 'is', 'are')} new since the baseline."
        new = replace(
            finding,
            message=f"{news} In all: {finding.message}",
            rows=len(fresh),
            details={**finding.details, "in_baseline": len(known)},
            examples=self.subject.examples(finding, fresh),
            matches=fresh,
        )
        return new, replace(finding, rows=len(known), examples=(), matches=known)

    def remarks(self, entries: Sequence[Entry], judgements: Judgements) -> list[str]:
        own = [each for each in entries if each.check == self.check]
        remarks = []
        if entries and not own and judgements.findings:
            remarks.append(f"{self.path} has no entry for {self.check or 'this data'}; only equal rows are recognised.")
        if lost := dict.fromkeys(name for each in own for name in self.subject.lacks(each.hashed)):
            remarks.append(f"The data has lost {listed(lost)}, so the rows in {self.path} cannot be recognised.")
        if mended := dict.fromkeys(each.rule for each in own if each.rule in judgements.passed):
            remarks.append(f"Mended since the baseline: {listed(mended)}. --update-baseline keeps it so.")
        return remarks

    def _entry(self, finding: Finding) -> Entry:
        hashed = self.subject.columns_to_hash(finding) if finding.matches else ()
        fingerprints = self.subject.fingerprints(finding, hashed, self.path.parent)
        splits, columns = tuple(finding.splits), tuple(sorted(finding.columns))
        return Entry(self.check, finding.rule, finding.severity, splits, columns, finding.rows, hashed, fingerprints)

    def _own(self, entries: Sequence[Entry]) -> list[Entry]:
        """Data that was moved or renamed has no entries, but its rows are still the same rows."""
        own = [each for each in entries if each.check == self.check]
        return own or [each for each in entries if each.hashed]

    def _known_rows(self, finding: Finding, alike: Sequence[Entry]) -> Iterator[Mask]:
        by_columns: dict[tuple[str, ...], list[Fingerprints]] = {}
        for entry in alike:
            if entry.fingerprints is not None and not self.subject.lacks(entry.hashed):
                by_columns.setdefault(entry.hashed, []).append(entry.fingerprints)
        for hashed, recorded in by_columns.items():
            if (present := self.subject.fingerprints(finding, hashed, self.path.parent)) is not None:
                # A fingerprint that was recorded twice excuses its first two rows, and no third.
                yield from (Bag(each).holds(Bag(present)) for each in recorded)


def _is_alike(entry: Entry, finding: Finding) -> bool:
    """A finding that has grown graver is new. Known rows stay known when the data gains a column."""
    recorded, present = set(entry.columns), set(finding.columns)
    return (
        (entry.rule, entry.splits) == (finding.rule, tuple(finding.splits))
        and entry.severity.rank <= finding.severity.rank
        and (recorded == present or (bool(entry.hashed) and recorded < present))
    )
