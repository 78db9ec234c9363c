"""The first thing that a reader sees."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from leakcheck.arrays import Ints
from leakcheck.results.finding import Severity
from leakcheck.results.outcome import Outcome
from leakcheck.wording import agreeing, counted, listed, portion


@dataclass(frozen=True)
class Verdict:
    tone: str  # error, warning or pass
    title: str
    reach: str  # how many held-out rows the leaks touch
    tally: str

    def __str__(self) -> str:
        return f"{self.title}: {self.reach or self.tally}"


def verdict_of(outcome: Outcome) -> Verdict:
    counts = Counter(finding.severity for finding in outcome.findings)
    tally = listed(counted(counts[severity], severity) for severity in Severity if counts[severity]) or "no findings"
    if outcome.simulated:
        return Verdict("warning", "No split found", "this is what a random 80/20 split would leak", tally)
    if counts[Severity.ERROR]:
        return Verdict("error", "Leak found", _reach(outcome), tally)
    if outcome.obstacle:
        return Verdict("error", "Could not check", outcome.obstacle, tally)
    if counts[Severity.WARNING]:
        return Verdict("warning", "No proven leak, but look at the warnings", "", tally)
    return Verdict("pass", "No leak found", "", f"{counted(len(outcome.passed), 'rule')} passed, {tally}")


def _reach(outcome: Outcome) -> str:
    touched: dict[str, list[Ints]] = {}
    for finding in outcome.findings:
        matches = finding.matches
        if finding.severity is Severity.ERROR and matches and finding.splits[1:] == (matches.split,):
            touched.setdefault(matches.split, []).append(matches.rows)
    if not touched:
        return ""
    held_out = ["test"] if "test" in touched else [name for name in outcome.splits if name != "train"]
    rows = sum(np.count_nonzero(np.bincount(np.concatenate(touched[name]))) for name in held_out if name in touched)
    whole = sum(outcome.splits[name] for name in held_out)
    name = held_out[0] if len(held_out) == 1 else "held-out"
    return f"{portion(int(rows), whole, name)} {agreeing(int(rows), 'is', 'are')} affected"
