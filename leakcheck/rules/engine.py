"""Chooses rules and runs them on evidence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from leakcheck.errors import InputError, NotChecked, unknown
from leakcheck.progress import announce
from leakcheck.results.finding import Finding, Severity
from leakcheck.results.outcome import Accepted, Judgements, Skipped
from leakcheck.rules.definition import Rule
from leakcheck.rules.policy import Ignore, ignores, rules_meant, severities
from leakcheck.rules.registry import in_order, rule_named, rules_for
from leakcheck.settings import Choice


@dataclass(frozen=True)
class ChosenRule(Rule):
    levels: Mapping[Severity, Severity]
    ignores: Sequence[Ignore]


def selected(choice: Choice, *commands: str) -> list[Rule]:
    wanted = (rules_meant(choice.select) if choice.select else set(rules_for(commands))) - rules_meant(choice.skip)
    return [rule for rule in in_order(map(rule_named, wanted)) if rule.command in commands]


def choose(choice: Choice, *commands: str) -> list[Rule]:
    """The selected rules of these commands, with their options set. Call it first: a typo then fails at once."""
    options, levels, ignored = _options(choice.threshold), severities(choice.severity), list(ignores(choice.ignore))
    if choice.update_baseline and choice.baseline is None:
        raise InputError("--update-baseline needs --baseline FILE, or `baseline` in the configuration")
    chosen: list[Rule] = [
        ChosenRule(
            **vars(replace(rule, check=partial(rule.check, **options.get(rule.name, {})))),
            levels=levels.get(rule.name, {}),
            ignores=[each for each in ignored if rule.name in each.rules],
        )
        for rule in selected(choice, *commands)
    ]
    if not chosen:
        raise InputError(f"--select and --skip leave no rule of `leakcheck {commands[-1]}`; see `leakcheck rules`")
    return chosen


def judge(rules: Sequence[Rule], evidence: Any) -> Judgements:
    """Run every rule, even after one crashes. Bad input stops them all."""
    findings: list[Finding] = []
    passed, skipped = [], []
    for position, rule in enumerate(rules, 1):
        announce(f"Checking {rule.name} ({position}/{len(rules)})")
        try:
            with np.errstate(all="ignore"):  # data may hold infinities, and NumPy's warnings mean nothing to a user
                found = [_graded(finding, rule) for finding in rule.check(evidence)]
        except NotChecked as reason:
            skipped.append(Skipped(rule.name, str(reason)))
        except (InputError, OSError):
            raise
        except Exception as error:
            skipped.append(Skipped(rule.name, f"crashed: {type(error).__name__}: {error}", crashed=True))
        else:
            findings += found
            if not found:
                passed.append(rule.name)
    ignored = dict.fromkeys(each for rule in rules if isinstance(rule, ChosenRule) for each in rule.ignores)
    return _less(list(ignored), Judgements(sorted(findings, key=lambda each: each.severity.rank), passed, skipped))


def _graded(finding: Finding, rule: Rule) -> Finding:
    levels = rule.levels if isinstance(rule, ChosenRule) else {}
    return replace(finding, rule=rule.name, severity=levels.get(finding.severity, finding.severity))


def _less(ignored: Sequence[Ignore], judgements: Judgements) -> Judgements:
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


def _options(thresholds: Iterable[str]) -> dict[str, dict[str, Any]]:
    options: dict[str, dict[str, Any]] = {}
    for threshold in thresholds:
        key, _, value = threshold.partition("=")
        name, _, option = key.strip().replace("_", "-").partition(".")
        defaults = rule_named(name).options
        if option not in defaults:
            raise unknown("option", option, defaults, f"rule {name}")
        try:
            options.setdefault(name, {})[option.replace("-", "_")] = type(defaults[option])(value)
        except ValueError:
            raise InputError(f"{key} takes a value like {defaults[option]}, not {value!r}") from None
    return options
