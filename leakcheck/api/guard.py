"""`leakcheck.guard()`."""

import sys
import warnings
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from leakcheck.guarding.observations import Line
from leakcheck.guarding.watching import Watcher
from leakcheck.rules.engine import choose
from leakcheck.settings import Choice

if TYPE_CHECKING:
    from leakcheck.report import Report


class LeakError(AssertionError):
    """The guarded code fitted on rows that it scored as held out."""

    def __init__(self, report: "Report") -> None:
        super().__init__(report)
        self.report = report


class LeakWarning(UserWarning):
    """The guarded code leaked or may have, or some of it could not be checked."""


class Guard:
    def __init__(self, raises: bool, choice: Choice) -> None:
        self._raises, self._choice = raises, choice
        self._rules = choose(choice, "run")
        self._watcher: Watcher | None = None
        self._report: Report | None = None

    @property
    def report(self) -> "Report":
        if self._report is None:
            raise RuntimeError("the report is made when the `with leakcheck.guard()` block ends; read it after that")
        return self._report

    def __enter__(self) -> Self:
        if self._watcher is not None:
            raise RuntimeError("this guard is already open; call leakcheck.guard() again for another")
        caller = sys._getframe(1)
        self._line = Line(caller.f_code.co_filename, caller.f_lineno)
        self._report, self._watcher = None, Watcher()
        self._watcher.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        __tracebackhide__ = True
        assert self._watcher is not None
        observations, self._watcher = self._watcher.stop(), None
        from leakcheck.api.run_report import report_on_run

        has_failed = error is not None and not (isinstance(error, SystemExit) and not error.code)
        failure = f"the block raised {type(error).__name__}" if has_failed else ""
        report = self._report = report_on_run(
            observations, self._rules, self._choice, f"guard at {self._line}", failure
        )
        if report.exit_code == 1 and self._raises and not has_failed:
            raise LeakError(report)
        is_doubtful = any(finding.severity != "note" for finding in report.findings)
        if isinstance(error, Exception):
            if is_doubtful:
                error.add_note(str(report))
        elif is_doubtful or (not has_failed and (not report.ok or observations.is_partly_blind)):
            warnings.warn(str(report), LeakWarning, stacklevel=2)


def guard(*, raises: bool = True, **options: Any) -> Guard:
    """Watch the fits and scores in a `with` block. Afterwards, the guard's `report` holds the result.

    A leak raises LeakError when the block ends; with `raises=False` it gives a LeakWarning instead.
    The options are the flags of `leakcheck run` that judge findings, such as `fail_on`, `ignore` and `baseline`.
    """
    return Guard(raises, Choice.of(options))
