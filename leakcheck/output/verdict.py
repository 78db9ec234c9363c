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
    share: float | None = None  # of those rows

    def __str__(self) -> str:
        return f"{self.title}: {self.reach or self.tally}"


def verdict_of(outcome: Outcome) -> Verdict:
    counts = Counter(finding.severity for finding in outcome.findings)
    tally = listed(counted(counts[severity], severity) for severity in Severity if counts[severity]) or "no findings"
    if outcome.accepted:
        tally += f", {len(outcome.accepted):,} accepted"
    has_known_leak = any(each.finding.severity is Severity.ERROR for each in outcome.accepted)
    if outcome.simulated:
        return Verdict("warning", "No split found", "this is what a random 80/20 split would leak", tally)
    if counts[Severity.ERROR]:
        reach, share = _reach(outcome)
        return Verdict("error", "Leak found", reach, tally, share)
    if outcome.obstacle:
        return Verdict("error", "Could not check", outcome.obstacle, tally)
    if counts[Severity.WARNING]:
        return Verdict(
            "warning", f"No {'new' if has_known_leak else 'proven'} leak, but look at the warnings", "", tally
        )
    return Verdict(
        "pass",
        "No new leak found" if has_known_leak else "No leak found",
        "",
        f"{counted(len(outcome.passed), 'rule')} passed, {tally}",
    )


def _reach(outcome: Outcome) -> tuple[str, float | None]:
    """The rows that errors count: of test if any, or else of the other held-out splits, or else of train."""
    touched: dict[str, list[Ints]] = {}
    for finding in outcome.findings:
        if finding.severity is Severity.ERROR and finding.matches and finding.matches.split in outcome.splits:
            # A row that is held out in one comparison may be too late for training in another.
            is_held_out = finding.splits[1:] == (finding.matches.split,)
            if is_held_out or finding.matches.split == "train":
                touched.setdefault(finding.matches.split, []).append(finding.matches.rows)
    held_out = [name for name in outcome.splits if name != "train"]
    names = next((each for each in (["test"], held_out, ["train"]) if touched.keys() & set(each)), None)
    if names is None:
        return "", None
    rows = sum(int(np.count_nonzero(np.bincount(np.concatenate(touched[name])))) for name in names if name in touched)
    whole = sum(outcome.splits[name] for name in names)
    if rows > whole:  # each fold has its own training rows
        return "", None
    affected = portion(rows, whole, names[0] if len(names) == 1 else "held-out")
    return f"{affected} {agreeing(rows, 'is', 'are')} affected", rows / whole
