"""The options of `leakcheck logs`."""

from dataclasses import dataclass
from typing import Any

from leakcheck.errors import InputError
from leakcheck.settings import Choice, option


@dataclass(frozen=True, kw_only=True)
class LogSettings(Choice):
    test_metric: tuple[str, ...] = option("NAME", "A metric that is a test score; * matches anything. Repeatable.", ())
    validation_metric: tuple[str, ...] = option("NAME", "A metric that is a validation score. Repeatable.", ())
    budget: Any = option("N", "Fail when a test set scored more than N configurations and checkpoints.")

    def __post_init__(self) -> None:
        if self.budget is not None and not str(self.budget).isdecimal():
            raise InputError(f"--budget takes a whole number such as 3, not {self.budget!r}")
