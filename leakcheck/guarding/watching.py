"""Decides which calls to look at, and makes them."""

import multiprocessing
import sys
import threading
from collections.abc import Iterator
from multiprocessing.process import BaseProcess
from types import FrameType
from typing import Any

from leakcheck.guarding.budget import Budget
from leakcheck.guarding.callers import caller_of, direct_caller, route_of, runs_folds
from leakcheck.guarding.calls import Call
from leakcheck.guarding.estimators import LABEL_ENCODERS, is_search, state_of
from leakcheck.guarding.fits import Fits
from leakcheck.guarding.observations import Gap, Kind, Line, Observations
from leakcheck.guarding.patching import FITS, Patches
from leakcheck.guarding.shield import Shield

PARAMETER_CHECKS = "sklearn.utils._param_validation"
SPLITTERS = "sklearn.model_selection._split"


class Stack(threading.local):
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.is_passing_over = False


class Watcher:
    """Watches from `start` to `stop`. Watchers may be nested, and each sees every call."""

    def __init__(self) -> None:
        self._observations = Observations()
        self._fits = Fits()
        self._budget = Budget()
        self._shield = Shield(self._observations, self._fits, self._budget)
        self._patches = Patches(self._on_call)
        self._stack = Stack()
        self._open_calls: set[int] = set()  # in any thread
        self._watches_metrics = False

    def start(self) -> None:
        self._patches.apply()
        self._patches.before(BaseProcess, "start", self._on_worker)
        if multiprocessing.active_children():  # joblib keeps its workers, and would use them without a start
            self._on_worker()

    def stop(self) -> Observations:
        self._patches.restore()
        self._shield.close()
        return self._observations

    def _on_call(self, name: str, method: Any, owner: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        stack = self._stack
        if stack.is_passing_over:
            if name in FITS:
                self._fits.pass_over(owner, is_fit=True)
            return method(*args, **kwargs)
        if stack.calls and stack.calls[-1].owner is owner:
            return method(*args, **kwargs)
        if name == "split":
            return self._split(Call(name, method, owner, args, kwargs))
        if stack.calls and stack.calls[-1].is_closed:
            return self._inner(Call(name, method, owner, args, kwargs)) if name in FITS else method(*args, **kwargs)
        frame = sys._getframe(2)
        site = (name, type(owner), route_of(frame))
        if not self._budget.still_refuses(site):
            call = Call(name, method, owner, args, kwargs)
            caller = caller_of(frame)
            is_helper_thread = not caller.is_users and self._open_calls
            if caller.is_internal or is_helper_thread or call.owner_name in LABEL_ENCODERS:
                return self._inner(call)
            if self._budget.allows(site):
                return self._outer(call, caller.line)
            self._observations.miss(Gap.REPEATS, caller.line)
        self._fits.pass_over(owner, is_fit=name in FITS)
        stack.is_passing_over = True
        try:
            return method(*args, **kwargs)
        finally:
            stack.is_passing_over = False

    def _outer(self, call: Call, line: Line) -> Any:
        __tracebackhide__ = True
        for enclosing in self._stack.calls:
            enclosing.has_watched_inside = True
        batch = self._shield.record(line, lambda recorder: recorder.before(call, line))
        call.is_watched = batch is not None
        result = self._make(call)
        if batch is not None:
            self._shield.record(line, lambda recorder: recorder.after(call, line, batch, result))
            self._watch_metrics()
        return result

    def _inner(self, call: Call) -> Any:
        __tracebackhide__ = True
        if call.name not in FITS:
            return self._make(call)
        call.before = state_of(call.owner)
        result = self._make(call)
        try:
            learning = self._fits.inner_fit(call)
        except Exception as error:
            self._shield.fault(caller_of(sys._getframe()).line, error)
        else:
            if self._stack.calls:
                self._stack.calls[-1].parts.append(learning)
        return result

    def _make(self, call: Call) -> Any:
        __tracebackhide__ = True
        self._stack.calls.append(call)
        self._open_calls.add(id(call))
        try:
            return call.method(*call.args, **call.kwargs)
        finally:
            self._open_calls.discard(id(call))
            self._stack.calls.pop()

    def _split(self, call: Call) -> Any:
        __tracebackhide__ = True
        folds, frame = self._make(call), direct_caller(sys._getframe())
        closed = [each for each in self._stack.calls if each.is_closed]
        is_run = runs_folds(frame.f_code.co_filename)
        in_search = is_run and len(closed) == 1 and closed[0].is_watched and is_search(closed[0].owner)
        if _is_delegated(frame) or (closed and not in_search) or not isinstance(folds, Iterator):
            return folds
        line = caller_of(frame).line
        if not self._budget.allows(("split", route_of(frame))):
            self._observations.miss(Gap.REPEATS, line)
            return folds
        if is_run:
            return self._shield.folds_run(call, folds, line, Kind.BEFORE_SEARCH if in_search else Kind.BEFORE_FOLDS)
        return self._shield.folds_given(call, folds, line)

    def _watch_metrics(self) -> None:
        """Every metric has its parameters checked by one function, under whatever name it was imported."""
        checks = sys.modules.get(PARAMETER_CHECKS)
        if not self._watches_metrics and self._patches.listener and hasattr(checks, "validate_parameter_constraints"):
            self._watches_metrics = True
            self._patches.before(checks, "validate_parameter_constraints", self._on_parameters)

    def _on_parameters(self, _constraints: Any = None, params: Any = (), *_: Any, **__: Any) -> None:
        if "y_true" in params and not self._stack.is_passing_over and not self._stack.calls:
            self._shield.on_metric(params["y_true"])

    def _on_worker(self, *_: Any) -> None:
        self._observations.miss(Gap.WORKERS, caller_of(sys._getframe()).line)


def _is_delegated(frame: FrameType) -> bool:
    """Whether one splitter is working for another."""
    return frame.f_globals.get("__name__") == SPLITTERS and frame.f_code.co_name != "train_test_split"
