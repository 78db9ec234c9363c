"""The `leakcheck` fixture."""

from functools import wraps
from typing import Any

import pytest

import leakcheck
from leakcheck.errors import InputError, without_values
from leakcheck.report import Report

CHECKS = ("audit", "audit_cv", "audit_logs", "verify")


class Asserting:
    """Stands in for the module, whose name it hides within a test."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def __getattr__(self, name: str) -> Any:
        original = getattr(leakcheck, name)
        if name not in CHECKS:
            return original

        @wraps(original)
        def asserting(*arguments: Any, **options: Any) -> Report:
            __tracebackhide__ = True
            try:
                report: Report = original(*arguments, **options)
            except InputError as error:
                if not self._config.getoption("leakcheck_redact"):
                    raise
                raise pytest.fail.Exception(without_values(str(error)), pytrace=False) from None
            require_ok(report, self._config)
            return report

        return asserting


def require_ok(report: Report, config: pytest.Config) -> None:
    """Fail with the report alone: a traceback would bury it, and print the data among its arguments."""
    __tracebackhide__ = True
    if not report.ok:
        pytest.fail(shown(report, config), pytrace=False)


def shown(report: Report, config: pytest.Config) -> str:
    report = report.redacted() if config.getoption("leakcheck_redact") else report
    text = str(report)
    return f"{text}\nCould not check: {report.obstacle}" if report.obstacle and report.findings else text
