"""Makes the report on a watched run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from leakcheck.arrays import Ints
from leakcheck.baseline.comparing import less_baseline, with_baseline
from leakcheck.baseline.subjects import Fits
from leakcheck.guarding.observations import LEAK_SHIFT, Gap, Observations
from leakcheck.report import Report
from leakcheck.results.finding import Severity
from leakcheck.results.outcome import Skipped
from leakcheck.rules.engine import ChosenRule, judge
from leakcheck.settings import Choice
from leakcheck.wording import counted, listed

GAPS = {
    Gap.WORKERS: "Calls in worker processes were not seen ({}). Cross-validation and searches are still judged by "
    "the rows that go into them. To watch everything, run with n_jobs=1.",
    Gap.UNREADABLE: "Rows were not followed through data of a kind that cannot be read in passing: {}.",
    Gap.UNSEEN_FIT: "These were used, but were not seen being fitted, and so are unchecked: {}.",
    Gap.LOST_OUTPUT: "The output of these was not recognised in any later call, and so is unchecked: {}.",
    Gap.REPEATS: "To save time, some later turns of a loop were not watched: {}.",
    Gap.FAULT: "leakcheck failed on these calls, which ran unwatched: {}. Set LEAKCHECK_DEBUG=1 to see where.",
}


@dataclass(frozen=True)
class ScoredRows:
    """Places a row by the line that scored it, and by its position in that call's data."""

    lines: Sequence[str]

    def locate(self, rows: Ints) -> tuple[pl.Series, pl.Series]:
        leaks, positions = divmod(rows, 1 << LEAK_SHIFT)
        return pl.Series(self.lines).gather(leaks), pl.Series(positions)

    def like_input(self, frame: pl.DataFrame) -> Any:
        return frame


def report_on_run(
    observations: Observations,
    rules: Sequence[ChosenRule],
    choice: Choice,
    subject: str,
    failure: str = "",
    command: str = "",
    inputs: Sequence[Path] = (),
) -> Report:
    """`failure` says why the code did not run to its end. A leak that was seen before then still stands."""
    reason = failure or ("leakcheck failed on some calls" if Gap.FAULT in observations.gaps else "")
    judgements, fail_on = judge(rules, observations), Severity(choice.fail_on)
    if reason:
        judgements = replace(judgements, passed=[])
    if reason and choice.update_baseline:  # it would lose the known leaks that the run did not reach
        judgements = replace(judgements, remarks=[*judgements.remarks, "The baseline is left as it was."])
    else:
        judgements = less_baseline(judgements, choice, Fits(list(map(str, inputs))))
    if reason and all(finding.severity.rank > fail_on.rank for finding in judgements.findings):
        unfinished = [Skipped(rule.name, f"did not see the whole run: {reason}", crashed=True) for rule in rules]
        judgements = replace(judgements, skipped=unfinished)
    return Report(
        judgements=judgements,
        subject=subject,
        extent=f"{counted(observations.fits, 'fit')} and {counted(observations.scorings, 'scoring')} watched",
        headline=f"{failure}, so there may be more." if failure and not judgements.skipped else "",
        command=command,
        fail_on=fail_on,
        assumptions=list(_gaps(observations)),
        sections={"run": {"fits": observations.fits, "scorings": observations.scorings, "failure": failure or None}},
        origins=ScoredRows([str(leak.scored) for leak in observations.leaks]),
        inputs=with_baseline(inputs, choice),
    )


def _gaps(observations: Observations) -> Iterator[str]:
    for gap, text in GAPS.items():
        if lines := observations.gaps.get(gap):
            yield text.format(listed(f"{what} at {line}" if what else str(line) for line, what in lines.items()))
    if observations.fits and not observations.scorings:
        yield "No call of predict or score was seen, so no rows count as held out."
