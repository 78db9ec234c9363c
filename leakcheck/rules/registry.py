"""Finds the built-in rules, and those that other packages add through the `leakcheck.rules` entry point."""

from functools import cache
from importlib.metadata import entry_points

from leakcheck.discovery import instances_in
from leakcheck.errors import InputError, unknown
from leakcheck.rules.definition import Rule

FAMILIES = ("splits", "duplicates", "groups", "time", "graph", "target", "shift", "logs", "run")


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule by name, in the order of the families."""
    found = {rule.name: rule for rule in instances_in("leakcheck.rules", Rule)}
    for entry in entry_points(group="leakcheck.rules"):
        try:
            added = list(instances_in(entry.module, Rule))
        except Exception as error:
            raise InputError(f"the rule plugin {entry.name!r} failed to load: {error}") from error
        for rule in added:
            if found.setdefault(rule.name, rule) is not rule:
                raise InputError(f"the rule plugin {entry.name!r} defines {rule.name!r}, which already exists")
    order = {family: position for position, family in enumerate(FAMILIES)}
    return dict(sorted(found.items(), key=lambda item: (order.get(item[1].family, len(order)), item[0])))


def rule_named(name: str) -> Rule:
    if name not in all_rules():
        raise unknown("rule", name, all_rules())
    return all_rules()[name]
