"""Finds the built-in rules, and those that other packages add through the `leakcheck.rules` entry point.

Importing every rule takes as long as a small audit, so a run imports only those that it may need.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from leakcheck.discovery import instances_in
from leakcheck.errors import InputError, unknown
from leakcheck.rules.definition import Rule

DATA_FAMILIES = ("splits", "duplicates", "groups", "time", "graph", "target", "shift")
FAMILIES = (*DATA_FAMILIES, "logs", "run")  # the last two are named for their commands


def all_rules() -> dict[str, Rule]:
    """Every rule by name, in the order of the families."""
    return _rules_in(FAMILIES)


def rules_for(commands: Iterable[str]) -> dict[str, Rule]:
    """At least the rules that these commands run."""
    return _rules_in(tuple(family for each in commands for family in ((each,) if each in FAMILIES else DATA_FAMILIES)))


def rule_named(name: str) -> Rule:
    if rule := built_in(name) or all_rules().get(name):
        return rule
    raise unknown("rule", name, all_rules())


@cache
def built_in(name: str) -> Rule | None:
    """A built-in rule lives in a file of its own name."""
    module = name.replace("-", "_")
    for family in FAMILIES if module.isidentifier() else ():
        if Path(__file__).with_name(family).joinpath(f"{module}.py").is_file():
            rules = instances_in(f"leakcheck.rules.{family}.{module}", Rule)
            return next((rule for rule in rules if rule.name == name), None)
    return None


def in_order(rules: Iterable[Rule]) -> list[Rule]:
    order = {family: position for position, family in enumerate(FAMILIES)}
    return sorted(rules, key=lambda rule: (order.get(rule.family, len(order)), rule.name))


@cache
def _rules_in(families: tuple[str, ...]) -> dict[str, Rule]:
    """The built-in rules of these families, and all added ones."""
    from importlib.metadata import entry_points

    found = {rule.name: rule for family in families for rule in instances_in(f"leakcheck.rules.{family}", Rule)}
    for entry in entry_points(group="leakcheck.rules"):
        try:
            added = list(instances_in(entry.module, Rule))
        except Exception as error:
            raise InputError(f"the rule plugin {entry.name!r} failed to load: {error}") from error
        for rule in added:
            if found.setdefault(rule.name, built_in(rule.name) or rule) is not rule:
                raise InputError(f"the rule plugin {entry.name!r} defines {rule.name!r}, which already exists")
    return {rule.name: rule for rule in in_order(found.values())}
