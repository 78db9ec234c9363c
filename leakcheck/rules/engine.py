"""Chooses rules and runs them on evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from leakcheck.errors import InputError, NotChecked, unknown
from leakcheck.progress import announce
from leakcheck.results.finding import Finding
from leakcheck.results.outcome import Judgements, Skipped
from leakcheck.rules.definition import Rule
from leakcheck.rules.registry import all_rules, rule_named
from leakcheck.settings import Choice


def choose(choice: Choice, *commands: str) -> list[Rule]:
    """The selected rules of these commands, with their options set. Call it first: a typo then fails at once."""
    wanted = (_expand(choice.select) if choice.select else set(all_rules())) - _expand(choice.skip)
    options = _options(choice.threshold)
    chosen = [
        replace(rule, check=partial(rule.check, **options.get(name, {})))
        for name, rule in all_rules().items()
        if name in wanted and rule.command in commands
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
            found = [replace(finding, rule=rule.name) for finding in rule.check(evidence)]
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
    return Judgements(sorted(findings, key=lambda finding: finding.severity.rank), passed, skipped)


def _expand(selectors: Iterable[str]) -> set[str]:
    rules = all_rules().values()
    names = set()
    for selector in filter(None, (part.strip() for each in selectors for part in each.split(","))):
        meant = {rule.name for rule in rules if selector.lower() in (rule.name, rule.family)}
        if not meant:
            raise unknown("rule or family", selector, [*all_rules(), *(rule.family for rule in rules)])
        names |= meant
    return names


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
