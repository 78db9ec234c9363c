"""GitHub Actions workflow commands, which show each finding on its line."""

from collections.abc import Iterator, Sequence

from leakcheck.output.locations import account, place_of
from leakcheck.results.finding import Place, Severity
from leakcheck.results.outcome import Outcome
from leakcheck.wording import counted, printable

LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
IN_PROPERTY = IN_MESSAGE | {":": "%3A", ",": "%2C"}


def render(outcomes: Sequence[Outcome]) -> str:
    # The runner searches plain lines for commands too, so this one holds none of the user's text.
    tally = f"leakcheck: {sum(each.ok for each in outcomes)} of {counted(len(outcomes), 'check')} passed"
    return "\n".join([*(line for outcome in outcomes for line in _commands(outcome)), tally]) + "\n"


def _commands(outcome: Outcome) -> Iterator[str]:
    if outcome.obstacle:
        yield _command("error", "could not check", printable(f"{outcome.title}: {outcome.obstacle}"))
    elif outcome.simulated:
        yield _command("warning", "no split", printable(f"{outcome.title} has no split, so a random one was audited."))
    for finding in outcome.findings:
        yield _command(LEVELS[finding.severity], finding.rule, "\n".join(account(finding)), place_of(finding, outcome))


def _command(level: str, title: str, message: str, place: Place | None = None) -> str:
    properties = {"file": printable(place.file), "line": str(place.line or 1)} if place else {}
    properties["title"] = f"leakcheck {title}"
    written = ",".join(f"{key}={value.translate(str.maketrans(IN_PROPERTY))}" for key, value in properties.items())
    return f"::{level} {written}::{message.translate(str.maketrans(IN_MESSAGE))}"
