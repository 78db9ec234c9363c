"""A linter for machine-learning evaluation.

Names load on first use, so that importing the package costs no data library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from leakcheck.version import __version__ as __version__

if TYPE_CHECKING:
    from leakcheck.auditing import audit as audit
    from leakcheck.auditing import audit_cv as audit_cv
    from leakcheck.errors import InputError as InputError
    from leakcheck.errors import NotChecked as NotChecked
    from leakcheck.guarding.session import LeakError as LeakError
    from leakcheck.guarding.session import LeakWarning as LeakWarning
    from leakcheck.guarding.session import guard as guard
    from leakcheck.logs.auditing import audit_logs as audit_logs
    from leakcheck.report import Report as Report
    from leakcheck.results.finding import Finding as Finding
    from leakcheck.results.finding import Severity as Severity
    from leakcheck.rules.definition import rule as rule
    from leakcheck.splitting.api import split as split
    from leakcheck.splitting.splitters import LeakFreeKFold as LeakFreeKFold
    from leakcheck.splitting.splitters import LeakFreeShuffleSplit as LeakFreeShuffleSplit
    from leakcheck.splitting.splitters import PurgedTimeSplit as PurgedTimeSplit
    from leakcheck.verifying import verify as verify

_HOMES = {
    "Finding": "results.finding",
    "InputError": "errors",
    "LeakError": "guarding.session",
    "LeakWarning": "guarding.session",
    "NotChecked": "errors",
    "Report": "report",
    "Severity": "results.finding",
    "audit": "auditing",
    "audit_cv": "auditing",
    "audit_logs": "logs.auditing",
    "guard": "guarding.session",
    "LeakFreeKFold": "splitting.splitters",
    "LeakFreeShuffleSplit": "splitting.splitters",
    "PurgedTimeSplit": "splitting.splitters",
    "split": "splitting.api",
    "verify": "verifying",
    "rule": "rules.definition",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'leakcheck' has no attribute {name!r}")
    return getattr(import_module(f"leakcheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
