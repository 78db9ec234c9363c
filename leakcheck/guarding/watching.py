"""Decides which calls to look at, makes them, and keeps a fault of ours from reaching the watched code."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator
from multiprocessing.process import BaseProcess
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from leakcheck.guarding.budget import Budget
from leakcheck.guarding.callers import Caller, caller_of, runs_folds
from leakcheck.guarding.calls import Call
from leakcheck.guarding.estimators import LABEL_ENCODERS, is_search, state_of
from leakcheck.guarding.observations import Gap, Line, Observations
from leakcheck.guarding.patching import FITS, Patches

if TYPE_CHECKING:
    from leakcheck.guarding.recording import Recorder

Result = TypeVar("Result")
PARAMETER_CHECKS = "sklearn.utils._param_validation"
SPLITTERS = "sklearn.model_selection._split"


class Stack(threading.local):
    def __init__(self) -> None:
        self.calls: list[Call] = []


class Watcher:
    """Watches from `start` to `stop`. Watchers may be nested, and each sees every call."""

    def __init__(self) -> None:
        self._observations = Observations()
        self._patches = Patches(self._on_call)
        self._budget = Budget()
        self._stack = Stack()
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._recorder: Recorder | None = None
        self._closed_calls = 0
        self._watches_metrics = False

    def start(self) -> None:
        self._patches.apply()
        self._patches.before(BaseProcess, "start", self._on_worker)
        if multiprocessing.active_children():  # joblib keeps its workers, and would use them without a start
            self._on_worker()

    def stop(self) -> Observations:
        self._patches.restore()
        if self._recorder:
            self._recorder.finish()
        return self._observations

    def _on_call(self, name: str, method: Any, owner: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        calls = self._stack.calls
        if (calls and calls[-1].owner is owner) or os.getpid() != self._process:
            return method(*args, **kwargs)
        call = Call(name, method, owner, args, kwargs)
        if name == "split":
            return self._split(call)
        if calls and calls[-1].is_closed:
            return self._inner(call) if name in FITS else method(*args, **kwargs)
        caller = caller_of(sys._getframe(1))
        is_helper_thread = not caller.route and self._closed_calls
        if caller.is_internal or is_helper_thread or call.owner_name in LABEL_ENCODERS:
            return self._inner(call)
        return self._outer(call, caller)

    def _outer(self, call: Call, caller: Caller) -> Any:
        __tracebackhide__ = True
        for enclosing in self._stack.calls:
            enclosing.has_watched_inside = True
        call.is_watched = self._budget.allows((call.name, call.owner_name, caller.route))
        batch = self._safely(caller.line, lambda recorder: recorder.before(call, caller.line))
        self._closed_calls += 1
        try:
            result = self._make(call)
        finally:
            self._closed_calls -= 1
        if batch is not None:
            self._safely(caller.line, lambda recorder: recorder.after(call, caller.line, batch, result))
            self._watch_metrics()
        return result

    def _inner(self, call: Call) -> Any:
        __tracebackhide__ = True
        if call.name not in FITS or self._recorder is None:
            return self._make(call)
        call.before = state_of(call.owner)
        result = self._make(call)
        try:
            learning = self._recorder.inner_fit(call)
        except Exception as error:
            self._fault(caller_of(sys._getframe()).line, error)
        else:
            if self._stack.calls:
                self._stack.calls[-1].parts.append(learning)
        return result

    def _make(self, call: Call) -> Any:
        __tracebackhide__ = True
        self._stack.calls.append(call)
        try:
            return call.method(*call.args, **call.kwargs)
        finally:
            self._stack.calls.pop()

    def _split(self, call: Call) -> Any:
        __tracebackhide__ = True
        direct = sys._getframe()
        while direct.f_back and direct.f_globals.get("__package__") == __package__:
            direct = direct.f_back
        folds = self._make(call)
        closed = [each for each in self._stack.calls if each.is_closed]
        in_search = len(closed) == 1 and closed[0].is_watched and is_search(closed[0].owner)
        is_run = runs_folds(direct.f_code.co_filename)
        is_delegated = direct.f_globals.get("__name__") == SPLITTERS and direct.f_code.co_name != "train_test_split"
        if is_delegated or (closed and not (in_search and is_run)) or not isinstance(folds, Iterator):
            return folds
        caller = caller_of(direct)
        if not self._budget.allows(("split", caller.route)):
            if is_run:
                self._observations.miss(Gap.REPEATS, caller.line)
            return folds
        rows = self._safely(caller.line, lambda recorder: recorder.to_split(call, caller.line, is_run))
        return folds if rows is None else self._folds(folds, rows, caller.line, is_run, in_search)

    def _folds(self, folds: Iterator[Any], rows: Any, line: Line, is_run: bool, in_search: bool) -> Iterator[Any]:
        """`is_run` says that scikit-learn fits and scores each fold itself, perhaps in other processes."""
        site = object()
        for fold in folds:
            if is_run:
                self._safely(line, lambda _, fold=fold: rows.hold_out(fold[1]))
            elif self._budget.allows(site):
                self._safely(line, lambda recorder, fold=fold: recorder.ledger.split(rows.rows, *fold))
            yield fold
        if is_run:
            self._safely(line, lambda recorder: recorder.cross_validated(rows, line, in_search))

    def _safely(self, line: Line, record: Callable[..., Result]) -> Result | None:
        if self._patches.listener is None:
            return None
        with self._lock:
            if self._recorder is None:
                from leakcheck.guarding.recording import Recorder  # imports NumPy

                self._recorder = Recorder(self._observations)
            start = perf_counter()
            try:
                return record(self._recorder)
            except Exception as error:
                self._fault(line, error)
                return None
            finally:
                self._budget.spent += perf_counter() - start

    def _fault(self, line: Line, error: Exception) -> None:
        if os.environ.get("LEAKCHECK_DEBUG"):
            raise error
        self._observations.miss(Gap.FAULT, line, type(error).__name__)

    def _watch_metrics(self) -> None:
        """Every metric has its parameters checked by one function, under whatever name it was imported."""
        checks = sys.modules.get(PARAMETER_CHECKS)
        if not self._watches_metrics and hasattr(checks, "validate_parameter_constraints"):
            self._watches_metrics = True
            self._patches.before(checks, "validate_parameter_constraints", self._on_parameters)

    def _on_parameters(self, _constraints: Any = None, params: Any = (), *_: Any, **__: Any) -> None:
        if self._recorder and not self._stack.calls and "y_true" in params:
            self._recorder.scorings.on_metric(params["y_true"])

    def _on_worker(self, *_: Any) -> None:
        self._observations.miss(Gap.WORKERS, caller_of(sys._getframe()).line)
