"""Runs checks."""

from collections.abc import Sequence
from dataclasses import replace

import leakcheck
from leakcheck.errors import InputError
from leakcheck.project.check import Check, only
from leakcheck.project.presence import explain_failure, require_present
from leakcheck.report import Report
from leakcheck.results.outcome import Judgements
from leakcheck.rules.engine import selected
from leakcheck.wording import without_secrets

NO_SPLIT = "the data has no split, so nothing is held out. Add one, or say where it is with `split` or `split-file`."


def run(check: Check) -> Report:
    """Bad input raises InputError."""
    require_present(check)
    function = getattr(leakcheck, check.kind.function)
    try:
        report: Report = function(list(check.paths), **only(check.options, check.kind.settings))
    except InputError:
        explain_failure(check)
        raise
    assumptions = list(report.assumptions)
    if check.configured_in:
        assumptions.append(f"Options come from {check.configured_in} too; --no-config leaves them out.")
    return replace(report, name=check.title, assumptions=assumptions)


def run_unattended(check: Check) -> Report:
    """As one of several, where nobody reads a pass: bad input is reported, and so is data with no split."""
    try:
        report = run(check)
    except (InputError, OSError) as error:
        return Report(judgements=Judgements([], [], []), subject=check.title, failure=without_secrets(str(error)))
    return replace(report, failure=NO_SPLIT) if report.simulated else report


def with_rules(checks: Sequence[Check]) -> Sequence[Check]:
    """Less those that `select` and `skip` leave no rule for. If that is all of them, running them says so."""
    return [each for each in checks if selected(each.settings, each.kind.command)] or checks
