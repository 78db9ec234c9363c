"""`pytest --leakcheck`: each configured audit as a test."""

from collections.abc import Generator, Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import pytest

from leakcheck.errors import InputError
from leakcheck.project import planning, running
from leakcheck.project.check import KINDS, Check
from leakcheck.project.configuration import find
from leakcheck.project.testing.fixture import require_ok, shown

COULD_NOT_CHECK = ("leakcheck", "could not check")
COULD_NOT_CHECK_STATUS = 2


class ConfiguredAudits:
    def __init__(self) -> None:
        self._is_incomplete = False

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, pytest.CollectReport, Any]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result.append(Audits.from_parent(collector, name="leakcheck", nodeid="leakcheck"))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # The report is all that comes back from a worker of pytest-xdist.
        self._is_incomplete |= COULD_NOT_CHECK in map(tuple, report.user_properties)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._is_incomplete and session.exitstatus == pytest.ExitCode.TESTS_FAILED:
            session.exitstatus = COULD_NOT_CHECK_STATUS


class Audits(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        given = self.config.getoption("leakcheck_config")
        try:
            with chdir(self.config.invocation_params.dir):
                configuration = find(given) or find(start=self.config.rootpath)
                checks = running.with_rules(planning.configured(configuration, KINDS, {}))
        except (InputError, OSError) as error:
            raise self.CollectError(f"leakcheck: {error}") from error
        return (Audit.from_parent(self, name=check.title, check=check) for check in checks)


class Audit(pytest.Item):
    def __init__(self, *, check: Check, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.check = check

    def runtest(self) -> None:
        with chdir(self.config.invocation_params.dir):  # an earlier test may have left it
            report = running.run_unattended(self.check)
        report = report.redacted() if self.check.outputs.redact else report
        if report.obstacle:
            self.user_properties.append(COULD_NOT_CHECK)
        require_ok(report, self.config)
        self.add_report_section("call", "leakcheck", shown(report, self.config))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"leakcheck: {self.name}"
