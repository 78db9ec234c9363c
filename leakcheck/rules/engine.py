"""Chooses rules and runs them on evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from polars.exceptions import PanicException

from leakcheck.errors import InputError, NotChecked
from leakcheck.progress import announce
from leakcheck.results.finding import Finding, Severity
from leakcheck.results.outcome import Accepted, Judgements, Skipped
from leakcheck.rules.definition import Rule
from leakcheck.rules.policy import Ignore, ignores, rules_meant, severities, thresholds
from leakcheck.rules.registry import in_order, rule_named, rules_for
from leakcheck.settings import Choice
from leakcheck.wording import without_secrets


@dataclass(frozen=True)
class ChosenRule:
    """A rule with the user's settings for it."""

    rule: Rule
    options: Mapping[str, Any]
    levels: Mapping[Severity, Severity]
    ignores: Sequence[Ignore]

    @property
    def name(self) -> str:
        return self.rule.name

    @property
    def command(self) -> str:
        return self.rule.command

    def findings(self, evidence: Any) -> list[Finding]:
        with np.errstate(all="ignore"):  # data may hold infinities, and NumPy's warnings mean nothing to a user
            found = list(self.rule.check(evidence, **self.options))
        return [replace(each, rule=self.name, severity=self.levels.get(each.severity, each.severity)) for each in found]


def selected(choice: Choice, *commands: str) -> list[Rule]:
    wanted = (rules_meant(choice.select) if choice.select else set(rules_for(commands))) - rules_meant(choice.skip)
    return [rule for rule in in_order(map(rule_named, wanted)) if rule.command in commands]


def choose(choice: Choice, *commands: str) -> list[ChosenRule]:
    """The selected rules of these commands, with their options set. Call it first: a typo then fails at once."""
    options, levels, ignored = thresholds(choice.threshold), severities(choice.severity), list(ignores(choice.ignore))
    if choice.update_baseline and choice.baseline is None:
        raise InputError("--update-baseline needs --baseline FILE, or `baseline` in the configuration")
    chosen = [
        ChosenRule(
            rule,
            options=options.get(rule.name, {}),
            levels=levels.get(rule.name, {}),
            ignores=[each for each in ignored if rule.name in each.rules],
        )
        for rule in selected(choice, *commands)
    ]
    if not chosen:
        raise InputError(f"--select and --skip leave no rule of `leakcheck {commands[-1]}`; see `leakcheck rules`")
    return chosen


def judge(rules: Sequence[ChosenRule], evidence: Any) -> Judgements:
    """Run every rule, even after one crashes. Bad input stops them all."""
    findings: list[Finding] = []
    passed, skipped = [], []
    for position, rule in enumerate(rules, 1):
        announce(f"Checking {rule.name} ({position}/{len(rules)})")
        try:
            found = rule.findings(evidence)
        except NotChecked as lack:
            skipped.append(Skipped(rule.name, str(lack)))
        except (InputError, OSError):
            raise
        except (Exception, PanicException) as error:
            reason = without_secrets(f"crashed: {type(error).__name__}: {error}")
            skipped.append(Skipped(rule.name, reason, crashed=True))
        else:
            findings += found
            if not found:
                passed.append(rule.name)
    ignored = dict.fromkeys(each for rule in rules for each in rule.ignores)
    return _without_ignored(
        list(ignored), Judgements(sorted(findings, key=lambda each: each.severity.rank), passed, skipped)
    )


def _without_ignored(ignored: Sequence[Ignore], judgements: Judgements) -> Judgements:
    """Move the ignored findings to the accepted ones."""
    standing, accepted = [], []
    for finding in judgements.findings:
        if ignore := next((each for each in ignored if each.covers(finding)), None):
            accepted.append(Accepted(finding, ignore.reason))
        else:
            standing.append(finding)
    idle = [each for each in ignored if not any(map(each.covers, judgements.findings))]
    remarks = [f"The ignore of {each} matches no finding here." for each in idle]
    return replace(judgements, findings=standing, accepted=accepted, remarks=remarks)
