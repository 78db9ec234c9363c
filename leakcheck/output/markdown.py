"""The report as a comment on a pull request, or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from leakcheck.output.locations import pointers
from leakcheck.output.verdict import verdict_of
from leakcheck.results.finding import Finding
from leakcheck.results.outcome import Outcome
from leakcheck.results.redaction import NOTICE
from leakcheck.wording import counted, printable, shortened

FINDINGS_CHARACTERS = 40_000  # a comment on GitHub holds 65,536 in all
LONGEST_TEXT = 1_000
OUR_CODE = re.compile(r"(`(?:leakcheck |--)[a-z -]+`)")
# What Markdown or HTML would act on, and the marks that start a link, an emoji or a list.
MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=#]|#(?= *$)", re.IGNORECASE)
# GitHub finds mentions, issue numbers and emoji after Markdown's escapes are gone. A word joiner hides them.
REFERENCE = re.compile(r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=[\w+-]+:)", re.IGNORECASE)


def render(outcomes: Sequence[Outcome]) -> str:
    room = FINDINGS_CHARACTERS // len(outcomes)
    return "\n\n".join(block for outcome in outcomes for block in _blocks(outcome, room) if block) + "\n"


def escaped(text: str) -> str:
    """Text that renders as itself, in a paragraph, a heading or a table's cell."""
    pieces = OUR_CODE.split(shortened(printable(text), LONGEST_TEXT).strip())
    pieces[::2] = [REFERENCE.sub("\\g<0>&#8288;", MARKUP.sub(r"\\\g<0>", piece)) for piece in pieces[::2]]
    return "".join(pieces)


def _blocks(outcome: Outcome, room: int) -> Iterator[str]:
    verdict = verdict_of(outcome)
    yield f"### leakcheck: {escaped(str(verdict))}"
    context = dict.fromkeys([outcome.name, outcome.subject, outcome.extent, verdict.reach and verdict.tally])
    yield f"Checked: {escaped(' · '.join(filter(None, context)))}"
    yield escaped(outcome.headline)
    if outcome.obstacle and outcome.obstacle not in str(verdict):
        yield f"**Could not check:** {escaped(outcome.obstacle)}"
    yield from _findings(outcome.findings, room)
    for table in outcome.tables:
        yield f"**{escaped(table.title)}**"
        yield _table(table.header, (_row(map(escaped, row)) for row in table.rows))
    if outcome.remedy:
        yield f"To split without the leaks:\n\n    {printable(outcome.remedy)}"
    yield from _rest(outcome)


def _findings(findings: Sequence[Finding], room: int) -> Iterator[str]:
    rows = list(map(_finding, findings))
    fitting = [row for row, used in zip(rows, accumulate(map(len, rows)), strict=True) if used <= room]
    if fitting:
        yield _table(("Rule", "Finding", "Fix"), fitting)
    if left := len(rows) - len(fitting):
        yield f"And {counted(left, 'more finding')}; `--format json` lists them all."


def _finding(finding: Finding) -> str:
    example = "".join(f"<br>For example: {escaped(each)}" for each in pointers(finding)[:1])
    return _row(
        [f"**{finding.severity}**<br>`{finding.rule}`", escaped(finding.message) + example, escaped(finding.fix)]
    )


def _table(header: Sequence[str], rows: Iterable[str]) -> str:
    return "\n".join([_row(map(escaped, header)), _row(["---"] * len(header)), *rows])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _rest(outcome: Outcome) -> Iterator[str]:
    items = [
        *([("Passed", ", ".join(outcome.passed))] if outcome.passed else []),
        *(("Accepted", each) for each in outcome.acceptances),
        *(("Not checked", f"{rules}: {reason}") for reason, rules in outcome.skipped_by_reason.items()),
        *(("Assumed", each) for each in outcome.assumptions if each != NOTICE),
    ]
    if items:
        counts = {"passed": len(outcome.passed), "accepted": len(outcome.accepted), "not checked": len(outcome.skipped)}
        summary = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
        yield f"<details><summary>{summary or 'More'}</summary>"
        yield "\n".join(f"- **{label}:** {escaped(text)}" for label, text in items)
        yield "</details>"
