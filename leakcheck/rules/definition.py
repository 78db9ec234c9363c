"""How a rule is declared. Its function is the one source of its name, text and options."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from leakcheck.results.finding import Finding

Check = Callable[..., Iterable[Finding]]
REQUIRED_SECTIONS = ("Why it matters", "Example", "How to fix it")


@dataclass(frozen=True)
class Rule:
    name: str
    family: str
    command: str
    summary: str
    sections: dict[str, str]
    options: dict[str, Any]
    check: Check


def rule(family: str, *, command: str = "audit") -> Callable[[Check], Rule]:
    """Make a rule of a function that takes the evidence of `command` and yields findings.

    The docstring is a summary, then `## ` sections. Keyword-only parameters are the rule's options.
    """

    def declare(check: Check) -> Rule:
        name = check.__name__.replace("_", "-")
        summary, *rest = re.split(r"^## (.+)\n", inspect.getdoc(check) or "", flags=re.MULTILINE)
        sections = {title: body.strip() for title, body in zip(rest[::2], rest[1::2], strict=True)}
        if check.__doc__ and (missing := [title for title in REQUIRED_SECTIONS if title not in sections]):
            raise TypeError(f"the docstring of rule {name} lacks the section '## {missing[0]}'")
        options = {key.replace("_", "-"): value for key, value in (check.__kwdefaults__ or {}).items()}
        return Rule(name, family, command, " ".join(summary.split()), sections, options, check)

    return declare
