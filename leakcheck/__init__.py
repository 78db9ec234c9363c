"""A linter for machine-learning evaluation.

Names load on first use, so that importing the package costs no data library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from leakcheck.version import __version__ as __version__

if TYPE_CHECKING:
    from leakcheck.api.guard import LeakError as LeakError
    from leakcheck.api.guard import LeakWarning as LeakWarning
    from leakcheck.api.guard import guard as guard
    from leakcheck.api.logs import audit_logs as audit_logs
    from leakcheck.api.split import split as split
    from leakcheck.api.splitters import LeakFreeKFold as LeakFreeKFold
    from leakcheck.api.splitters import LeakFreeShuffleSplit as LeakFreeShuffleSplit
    from leakcheck.api.splitters import PurgedTimeSplit as PurgedTimeSplit
    from leakcheck.api.verify import verify as verify
    from leakcheck.auditing import audit as audit
    from leakcheck.auditing import audit_cv as audit_cv
    from leakcheck.errors import InputError as InputError
    from leakcheck.errors import NotChecked as NotChecked
    from leakcheck.report import Report as Report
    from leakcheck.results.finding import Finding as Finding
    from leakcheck.results.finding import Severity as Severity
    from leakcheck.rules.definition import rule as rule

_HOMES = {
    "Finding": "results.finding",
    "InputError": "errors",
    "LeakError": "api.guard",
    "LeakWarning": "api.guard",
    "NotChecked": "errors",
    "Report": "report",
    "Severity": "results.finding",
    "audit": "auditing",
    "audit_cv": "auditing",
    "audit_logs": "api.logs",
    "guard": "api.guard",
    "LeakFreeKFold": "api.splitters",
    "LeakFreeShuffleSplit": "api.splitters",
    "PurgedTimeSplit": "api.splitters",
    "split": "api.split",
    "verify": "api.verify",
    "rule": "rules.definition",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'leakcheck' has no attribute {name!r}")
    return getattr(import_module(f"leakcheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
