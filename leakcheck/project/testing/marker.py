"""`@pytest.mark.leakcheck`: a test under the fit guard."""

import warnings
from collections.abc import Generator
from dataclasses import replace

import pytest

from leakcheck.api.guard import Guard, LeakWarning, guard
from leakcheck.project.testing.fixture import require_ok, shown
from leakcheck.report import Report
from leakcheck.results.finding import Severity


class GuardedTests:
    """The guard opens before the test's fixtures, since they often do the fitting."""

    def __init__(self, marker: str) -> None:
        self._marker = marker
        self._open: dict[pytest.Item, Guard] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        if marker := item.get_closest_marker(self._marker):
            self._open[item] = guard(*marker.args, raises=False, **marker.kwargs).__enter__()
        yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        yield
        if report := self._close(item):
            require_ok(report, item.config)
            if report.assumptions or any(each.severity is not Severity.NOTE for each in report.findings):
                item.warn(LeakWarning(shown(report, item.config)))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        self._close(item)  # still open if the test was skipped, or failed by itself
        yield

    def _close(self, item: pytest.Item) -> Report | None:
        if (opened := self._open.pop(item, None)) is None:
            return None
        with warnings.catch_warnings(action="ignore", category=LeakWarning):
            opened.__exit__(None, None, None)
        return replace(opened.report, subject=item.nodeid)
