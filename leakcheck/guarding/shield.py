"""Runs the recorder one thread at a time, counts its time, and keeps its faults from the watched code."""

import os
import threading
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from leakcheck.guarding.budget import Budget
from leakcheck.guarding.calls import Call
from leakcheck.guarding.fits import Fits
from leakcheck.guarding.observations import Gap, Kind, Line, Observations

if TYPE_CHECKING:
    from leakcheck.guarding.recording import Recorder

Result = TypeVar("Result")


class Shield:
    def __init__(self, observations: Observations, fits: Fits, budget: Budget) -> None:
        self._observations, self._fits, self._budget = observations, fits, budget
        self._lock = threading.RLock()
        self._process: int | None = os.getpid()  # a fork records nothing, and nor does a closed shield
        self._recorder: Recorder | None = None

    def record(self, line: Line, step: Callable[["Recorder"], Result]) -> Result | None:
        if os.getpid() != self._process:
            return None
        with self._lock:
            if self._recorder is None:
                from leakcheck.guarding.recording import Recorder  # imports NumPy

                self._recorder = Recorder(self._observations, self._fits)
            start = perf_counter()
            try:
                return step(self._recorder)
            except Exception as error:
                self.fault(line, error)
                return None
            finally:
                self._budget.spent += perf_counter() - start

    def folds_given(self, call: Call, folds: Iterator[Any], line: Line) -> Iterator[Any]:
        """The folds of a splitter that the user loops over."""
        folded = self.record(line, lambda recorder: recorder.to_split(call, line, is_needed=False))
        for fold in folds:
            if folded and not self._budget.still_refuses(folded) and self._budget.allows(folded):
                self._on_fold(line, folded.give, fold)
            yield fold

    def folds_run(self, call: Call, folds: Iterator[Any], line: Line, kind: Kind) -> Iterator[Any]:
        """The folds that scikit-learn fits and scores itself, perhaps in other processes."""
        folded = self.record(line, lambda recorder: recorder.to_split(call, line, is_needed=True))
        for fold in folds:
            if folded:
                self._on_fold(line, folded.hold_out, fold)
            yield fold
        if folded:
            self.record(line, lambda recorder: recorder.cross_validated(folded, line, kind))

    def on_metric(self, truth: object) -> None:
        if self._recorder:
            self._recorder.scorings.on_metric(truth)

    def fault(self, line: Line, error: Exception) -> None:
        if os.environ.get("LEAKCHECK_DEBUG"):
            raise error
        self._observations.miss(Gap.FAULT, line, type(error).__name__)

    def close(self) -> None:
        with self._lock:
            self._process = None
            if self._recorder:
                self._recorder.finish()

    def _on_fold(self, line: Line, step: Callable[[Any, Any], None], fold: Any) -> None:
        self.record(line, lambda _: step(*fold))
