"""What a team has decided about the rules: which run, with what options, how grave they are, what is accepted."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from leakcheck.errors import InputError, unknown
from leakcheck.results.finding import Finding, Severity
from leakcheck.rules.registry import all_rules, built_in, rule_named

IGNORE_KEYS = ("rule", "column", "split", "reason")


def rules_meant(selectors: Iterable[str]) -> set[str]:
    """The rules that these names of rules and families stand for."""
    names = set()
    for selector in filter(None, (part.strip() for each in selectors for part in each.split(","))):
        if built_in(selector):
            names.add(selector)
            continue
        rules = all_rules().values()
        meant = {rule.name for rule in rules if selector.lower() in (rule.name, rule.family)}
        if not meant:
            raise unknown("rule or family", selector, [*all_rules(), *(rule.family for rule in rules)])
        names |= meant
    return names


def thresholds(changes: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Each rule's keyword arguments, from changes such as `test-reuse.looks=5`."""
    options: dict[str, dict[str, Any]] = {}
    for change in changes:
        key, _, text = change.partition("=")
        name, _, option = key.strip().replace("_", "-").partition(".")
        defaults = rule_named(name).options
        if option not in defaults:
            raise unknown("option", option, defaults, f"rule {name}")
        options.setdefault(name, {})[option.replace("-", "_")] = _like(defaults[option], text, key)
    return options


def _like(default: Any, text: str, key: str) -> Any:
    """The text as the default's type. NaN is refused: no comparison with it is true, so the rule would always pass."""
    with suppress(ValueError):
        value = type(default)(text)
        if not (isinstance(value, float) and math.isnan(value)):
            return value
    raise InputError(f"{key} takes a value like {default}, not {text!r}")


def severities(changes: Iterable[str]) -> dict[str, dict[Severity, Severity]]:
    """What each rule's levels become. `RULE=LEVEL` changes all of them, and `RULE.warning=LEVEL` one."""
    changed: dict[str, dict[Severity, Severity]] = {}
    for change in changes:
        key, _, level = change.partition("=")
        selector, _, only = key.partition(".")
        levels = dict.fromkeys([_level(only, change)] if only else Severity, _level(level, change))
        for name in rules_meant([selector]):
            changed.setdefault(name, {}).update(levels)
    return changed


def _level(word: str, change: str) -> Severity:
    try:
        return Severity(word.strip().lower())
    except ValueError:
        raise unknown("severity", word, map(str, Severity), repr(change)) from None


@dataclass(frozen=True)
class Ignore:
    selector: str
    rules: frozenset[str]
    columns: tuple[str, ...]
    split: str | None
    reason: str

    def covers(self, finding: Finding) -> bool:
        """A finding about several columns is covered only if all of them are named."""
        has_columns = not self.columns or (bool(finding.columns) and set(finding.columns) <= set(self.columns))
        return finding.rule in self.rules and has_columns and self.split in (None, *finding.splits[-1:])

    def __str__(self) -> str:
        return " ".join(filter(None, [self.selector, ", ".join(self.columns), self.split and f"in {self.split}"]))


def ignores(given: Iterable[Any]) -> Iterator[Ignore]:
    """Each is a table of `IGNORE_KEYS`, or text such as `feature-shift:season=The test year is hotter`."""
    for each in given:
        yield _ignore(each if isinstance(each, Mapping) else _as_table(str(each)))


def _as_table(text: str) -> dict[str, Any]:
    key, _, reason = text.partition("=")
    rule, _, column = key.partition(":")
    return {"rule": rule, "column": column or [], "reason": reason}


def _ignore(table: Mapping[str, Any]) -> Ignore:
    for key in table:
        if key not in IGNORE_KEYS:
            raise unknown("key", key, IGNORE_KEYS, "an ignore")
    selector, reason, column = table.get("rule"), table.get("reason"), table.get("column", [])
    if not isinstance(selector, str) or not selector.strip():
        raise InputError("an ignore must name one rule or family, such as feature-shift")
    rules = frozenset(rules_meant([selector]))
    if not isinstance(reason, str) or not reason.strip():
        raise InputError(
            f"the ignore of {selector} has no reason. Add the key reason, or type --ignore {selector}=REASON."
        )
    if not isinstance(split := table.get("split"), str | None):
        raise InputError(f'the ignore of {selector} takes one split, such as "test". Write an ignore for each.')
    columns = tuple(map(str, column if isinstance(column, list | tuple) else [column]))
    return Ignore(selector, rules, columns, split, reason.strip())
